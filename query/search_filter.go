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
		if err := f.narrowToImage(ix, strings.ToLower(strings.TrimSpace(o.Image))); err != nil {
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
	f.from, err = findOptional(ix, o.From, o.Arch)
	return f, err
}

func (f *filter) narrowToImage(ix *index.Index, image string) error {
	repos, err := ix.Repos()
	if err != nil {
		return err
	}
	kept, names := []string{}, []string{}
	for _, r := range repos {
		names = append(names, r.Images...)
		if slices.Contains(r.Images, image) && f.repo(r) {
			kept = append(kept, r.Name)
		}
	}
	if !slices.Contains(names, image) {
		similar := slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, image) })
		return fmt.Errorf("image %q is %w%s", image, ErrNotIndexed, suggest(similar))
	}
	f.repos = kept
	return nil
}

func (f *filter) repo(r index.Repo) bool { return f.repos == nil || slices.Contains(f.repos, r.Name) }

// keeps judges a fix as [Which] does, so a filter never contradicts a hit's verdicts.
func (f *filter) keeps(found *fix.Fix) bool {
	mergedThen := func(e *fix.Effect) bool { return !e.Undoes && !e.Partial && e.Change.Merged.Year() == f.year }
	switch {
	case f.year != 0 && !slices.ContainsFunc(found.Effects(), mergedThen),
		f.to >= 0 && found.Status(f.to) != fix.Present,
		f.from >= 0 && found.Status(f.from) == fix.Present:
		return false
	}
	return f.stream == nil || slices.ContainsFunc(f.stream, func(t *fix.Track) bool { return found.On(t).Status == fix.Present })
}
