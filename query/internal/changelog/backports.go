package changelog

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// Backported returns the commits that the release at position to adds, and that the one at from has through backports.
func Backported(ctx context.Context, ix *index.Index, from, to int) (map[string]bool, error) {
	engine := fix.New(ix, fix.TracksOf(ix, ""))
	repos, _, err := engine.ChangesOnlyIn(ctx, to, from)
	if err != nil {
		return nil, err
	}
	linked := slices.DeleteFunc(slices.Concat(repos...), func(c *index.Change) bool { return len(c.Links) == 0 })
	inFrom, err := parallel.Map(ctx, linked, func(change *index.Change) (bool, error) {
		f, err := engine.Commit(change.Node)
		return err == nil && f.Status(from) == fix.Present, err
	})
	if err != nil {
		return nil, err
	}
	had := map[string]bool{}
	for i, change := range linked {
		had[change.Commit.String()] = inFrom[i]
	}
	return had, nil
}

// Count returns how many changes one release adds to another. It passes over a
// repository that the other has no history of, all of whose past would count.
func Count(ix *index.Index, from, to int) (changes int, err error) {
	repos, err := ix.Only(to, from)
	for _, nodes := range repos {
		reach, err := ix.Reach(nodes[len(nodes)-1])
		if err != nil {
			return 0, err
		}
		if reach.In[from] == index.Absent {
			changes += len(nodes)
		}
	}
	return changes, err
}
