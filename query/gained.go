package query

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// Gain is a bug that an upgrade fixes, with the first change that names it.
type Gain struct {
	ID        string `json:"id"`
	Component string `json:"component"` // the last part of the repository's name
	Ref
}

// gains lists the bugs of which [Which] says that one release has the fix and an
// earlier one has not. It also counts those that both have, by different changes.
func gains(ctx context.Context, ix *index.Index, from, to int) (gained []Gain, already int, err error) {
	named, err := bugsOnlyIn(ix, to, from)
	if err != nil {
		return nil, 0, err
	}
	engine := fix.New(ix, fix.TracksOf(ix, ""))
	had, has := make([]fix.Status, len(named)), make([]fix.Status, len(named))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, bug := range named {
		group.Go(func() error {
			f, err := engine.Issue(bug.ID)
			if err == nil {
				had[i], has[i] = f.Status(from), f.Status(to)
			}
			return cmp.Or(err, ctx.Err())
		})
	}
	if err := group.Wait(); err != nil {
		return nil, 0, err
	}
	gained = []Gain{}
	for i, bug := range named {
		switch {
		case has[i] != fix.Present:
		case had[i] == fix.Present:
			already++
		default:
			gained = append(gained, bug)
		}
	}
	slices.SortStableFunc(gained, func(a, b Gain) int { return strings.Compare(a.Component, b.Component) })
	return gained, already, nil
}

// bugsOnlyIn lists the bugs that the changes which only one release has say they fix.
// A repository that the other has no image from would bring its whole past, and is left out.
func bugsOnlyIn(ix *index.Index, release, other int) (bugs []Gain, err error) {
	repos, err := ix.Only(release, other)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, nodes := range repos {
		oldest, err := ix.Reach(nodes[0])
		if err != nil {
			return nil, err
		}
		if oldest.In[other] == index.Unknown || oldest.In[other] == index.Unused {
			continue
		}
		for _, node := range nodes {
			change, err := ix.Change(node)
			if err != nil {
				return nil, err
			}
			for _, id := range issuesOf(change) {
				if isBug(id) && !seen[id] {
					seen[id], bugs = true, append(bugs, Gain{id, path.Base(change.Repo), refOf(change)})
				}
			}
		}
	}
	return bugs, nil
}
