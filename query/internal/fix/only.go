package fix

import (
	"context"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/parallel"
)

// onlyIn is the changes of one repository that one release has by ancestry, and another has not.
type onlyIn struct {
	changes []*index.Change // oldest first
	// unused is the repository's name if the other release has no image from it. There are
	// then no changes, for they would be its whole past. Nor are there any behind a gap.
	unused string
}

// ChangesOnlyIn returns the changes that a release has by ancestry and another has not, by
// repository and oldest first. It also names the repositories that the other has no image from.
func (e Engine) ChangesOnlyIn(ctx context.Context, release, other int) (changes [][]*index.Change, unused []string, err error) {
	nodes, err := e.ix.Only(release, other)
	if err != nil {
		return nil, nil, err
	}
	repos, err := parallel.Map(ctx, nodes, func(nodes []index.Node) (onlyIn, error) { return readOnlyIn(e.ix, nodes, other) })
	for _, repo := range repos {
		if repo.unused != "" {
			unused = append(unused, repo.unused)
		}
		changes = append(changes, repo.changes)
	}
	return changes, unused, err
}

func readOnlyIn(ix *index.Index, nodes []index.Node, other int) (repo onlyIn, err error) {
	oldest, err := ix.Reach(nodes[0])
	if err != nil || oldest.In[other] == index.Unknown {
		return onlyIn{}, err
	}
	for _, node := range nodes {
		change, err := ix.Change(node)
		if err != nil {
			return onlyIn{}, err
		}
		if oldest.In[other] == index.Unused {
			return onlyIn{unused: change.Repo}, nil
		}
		repo.changes = append(repo.changes, change)
	}
	return repo, nil
}
