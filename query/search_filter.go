package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// A filter is the options of a search that narrow it.
type filter struct {
	repos   []string // if not nil, the names to keep
	year    int
	within  []map[index.Node]bool // a fix must have a change in each
	without map[index.Node]bool   // and none in this
}

func newFilter(ix *index.Index, all tracks, o SearchOptions) (*filter, error) {
	f := &filter{year: o.Year}
	if err := f.narrowRepos(ix, o.Repo, strings.ToLower(strings.TrimSpace(o.Image))); err != nil {
		return nil, err
	}
	var ends [][]int
	if o.Stream != "" {
		tracks, err := all.only(o.Stream)
		if err != nil {
			return nil, err
		}
		ends = make([][]int, 1)
		for _, t := range tracks {
			ends[0] = append(ends[0], t.releases[len(t.releases)-1])
		}
	}
	if o.To != "" {
		to, err := Find(ix, o.To, o.Arch)
		if err != nil {
			return nil, err
		}
		ends = append(ends, []int{to})
	}
	for _, releases := range ends {
		changes, err := changesIn(ix, releases...)
		if err != nil {
			return nil, err
		}
		f.within = append(f.within, changes)
	}
	if o.From == "" {
		return f, nil
	}
	from, err := Find(ix, o.From, o.Arch)
	if err == nil {
		f.without, err = changesIn(ix, from)
	}
	return f, err
}

func (f *filter) narrowRepos(ix *index.Index, repo, image string) (err error) {
	if repo != "" {
		if f.repos, err = findRepos(ix, repo); err == nil && len(f.repos) == 0 {
			err = fmt.Errorf("repository %q is %w", repo, ErrNotIndexed)
		}
	}
	if image == "" || err != nil {
		return err
	}
	repos, err := ix.Repos()
	var similar []string
	kept, known := []string{}, false
	for _, r := range repos {
		for _, name := range r.Images {
			if known = known || name == image; name == image && f.repo(r) {
				kept = append(kept, r.Name)
			} else if strings.Contains(name, image) {
				similar = append(similar, name)
			}
		}
	}
	if f.repos = kept; err == nil && !known {
		err = fmt.Errorf("image %q is %w%s", image, ErrNotIndexed, suggest(similar))
	}
	return err
}

func changesIn(ix *index.Index, releases ...int) (map[index.Node]bool, error) {
	changes := map[index.Node]bool{}
	for _, release := range releases {
		repos, err := ix.Only(release, -1)
		if err != nil {
			return nil, err
		}
		for _, nodes := range repos {
			for _, node := range nodes {
				changes[node] = true
			}
		}
	}
	return changes, nil
}

func (f *filter) repo(r index.Repo) bool { return f.repos == nil || slices.Contains(f.repos, r.Name) }

func (f *filter) fix(parts fix) bool {
	has := func(test func(*index.Change) bool) bool {
		return slices.ContainsFunc(parts, func(p *part) bool {
			return slices.ContainsFunc(p.events, func(e *event) bool { return !e.undoes && !e.partial && test(e.change) })
		})
	}
	for _, changes := range f.within {
		if !has(func(c *index.Change) bool { return changes[c.Node] }) {
			return false
		}
	}
	return !has(func(c *index.Change) bool { return f.without[c.Node] }) &&
		(f.year == 0 || has(func(c *index.Change) bool { return c.Merged.Year() == f.year }))
}
