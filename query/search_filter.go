package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// A filter is the options of a search that narrow it.
type filter struct {
	repos    []string // if not nil, the names to keep
	year     int
	stream   tracks // if not nil, a fix must be present on one of them
	from, to int    // releases, or -1
	after    int    // a release that must lack a fix which a later one has, or -1
	// candidates, if not nil, are the only changes that can belong to a fix which comes between from and to.
	candidates map[index.Node]bool
}

func newFilter(ix *index.Index, all tracks, o SearchOptions) (f *filter, err error) {
	f = &filter{year: o.Year}
	if o.Repo != "" {
		if f.repos, err = findRepos(ix, o.Repo); err != nil {
			return nil, err
		}
		if len(f.repos) == 0 {
			return nil, fmt.Errorf("repository %q is %w", o.Repo, ErrNotIndexed)
		}
	}
	if o.Image != "" {
		if err := f.narrowToImages(ix, strings.Split(o.Image, ",")); err != nil {
			return nil, err
		}
	}
	if o.Stream != "" {
		if f.stream, err = all.only(o.Stream); err != nil {
			return nil, err
		}
	}
	if f.to, err = findOptional(ix, o.To, o.Arch); err != nil {
		return nil, err
	}
	if f.from, err = findOptional(ix, o.From, o.Arch); err != nil {
		return nil, err
	}
	if f.after, err = findOptional(ix, o.FixedAfter, o.Arch); err != nil {
		return nil, err
	}
	if f.from >= 0 && f.to >= 0 {
		f.candidates, err = candidatesBetween(ix, f.from, f.to)
	}
	return f, err
}

// candidatesBetween returns the changes that only TO has, with all that links or bugs
// join to them. It spares a search of a narrow range from judging every match in
// the index. For a wide one, where hits come soon, it returns nil.
func candidatesBetween(ix *index.Index, from, to int) (map[index.Node]bool, error) {
	const wide = 2000
	repos, err := ix.Only(to, from)
	queue := slices.Concat(repos...)
	if err != nil || len(queue) > wide {
		return nil, err
	}
	found := map[index.Node]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if found[queue[0]] {
			continue
		}
		found[queue[0]] = true
		change, err := ix.Change(queue[0])
		if err != nil {
			return nil, err
		}
		for _, link := range change.Links {
			queue = append(queue, link.By, link.Of)
		}
		for _, id := range slices.DeleteFunc(change.Fixes(), func(id string) bool { return !isBug(id) }) {
			others, err := ix.Naming(id)
			if err != nil {
				return nil, err
			}
			for _, other := range others {
				queue = append(queue, other.Node)
			}
		}
	}
	return found, nil
}

func (f *filter) mayKeep(change index.Node) bool { return f.candidates == nil || f.candidates[change] }

func (f *filter) narrowToImages(ix *index.Index, patterns []string) error {
	isChosen, err := indexedImages(ix, patterns)
	if err != nil {
		return err
	}
	repos, err := ix.Repos()
	kept := []string{}
	for _, r := range repos {
		if slices.ContainsFunc(r.Images, isChosen) && f.repo(r) {
			kept = append(kept, r.Name)
		}
	}
	f.repos = kept
	return err
}

func (f *filter) repo(r index.Repo) bool { return f.repos == nil || slices.Contains(f.repos, r.Name) }

// keepsHit is keeps for what may be a note, which no repository holds and which may have no fix.
func (f *filter) keepsHit(g *group) bool {
	note := g.found.Note
	if note == nil {
		return f.keeps(g.fix)
	}
	isOfKeptRepo := func(p *fix.Part) bool { return slices.Contains(f.repos, p.Repo()) }
	if f.repos != nil && !slices.ContainsFunc(g.fix.Parts, isOfKeptRepo) {
		return false
	}
	onlyByStream := f.year == 0 && f.to < 0 && f.after < 0 && f.from < 0
	isOfStream := slices.ContainsFunc(f.stream, func(t *fix.Track) bool { return t.Stream == index.StreamOf(note.Release) })
	isStreamsIssue := note.Known && onlyByStream && isOfStream
	return isStreamsIssue || f.keeps(g.fix)
}

// keeps judges a fix as [Which] does, so a filter never contradicts a hit's verdicts.
func (f *filter) keeps(found *fix.Fix) bool {
	switch {
	case f.year != 0 && !slices.Contains(yearsOf(found), f.year),
		f.to >= 0 && found.Status(f.to) != fix.Present,
		f.from >= 0 && found.Status(f.from) == fix.Present,
		f.after >= 0 && found.Take(f.after) < 0:
		return false
	}
	return f.stream == nil || slices.ContainsFunc(f.stream, func(t *fix.Track) bool { return found.On(t).Status == fix.Present })
}

// yearsOf returns the years in which a fix, or a backport of all of it, was merged.
func yearsOf(found *fix.Fix) (years []int) {
	for _, e := range found.Effects() {
		year := e.Change.Merged.Year()
		if !e.Undoes && !e.Partial && !e.Change.Merged.IsZero() && !slices.Contains(years, year) {
			years = append(years, year)
		}
	}
	return years
}
