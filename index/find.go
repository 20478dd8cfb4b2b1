package index

import (
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// Naming returns the changes that name an id, as a fix or in passing, in the
// order of their nodes.
func (ix *Index) Naming(id string) (changes []*Change, err error) {
	repos, err := ix.catalog.Naming(id)
	if err != nil {
		return nil, err
	}
	namesID := func(c *Change) bool {
		return slices.ContainsFunc(c.Mentions, func(m Mention) bool { return m.ID == id })
	}
	for _, repo := range repos {
		candidates, err := ix.repos[repo].Naming(id)
		if err != nil {
			return nil, err
		}
		found, err := ix.changesAmong(ix.repos[repo], candidates, namesID)
		if err != nil {
			return nil, err
		}
		changes = append(changes, found...)
	}
	return changes, nil
}

// PullRequest returns a repository's changes that were merged under a number. A fork
// can have several, for its history holds its upstream's pull requests too. The fork
// counts from 1 again, so its own is the latest. The others have no PR, so that only
// their commits name them.
func (ix *Index) PullRequest(repo string, number int) ([]*Change, error) {
	h := ix.historyNamed(repo)
	if h == nil {
		return nil, nil
	}
	candidates, err := h.Numbered(number)
	if err != nil {
		return nil, err
	}
	var numbered []int
	for _, n := range candidates {
		stored, err := h.Change(int32(n))
		if err != nil {
			return nil, err
		}
		if stored.PR == number {
			numbered = append(numbered, n)
		}
	}
	return ix.changesAmong(h, numbered, func(*Change) bool { return true })
}

func (ix *Index) changesAmong(h *history, candidates []int, matches func(*Change) bool) (changes []*Change, err error) {
	for _, n := range candidates {
		change, err := ix.Change(h.node(int32(n)))
		if err != nil {
			return nil, err
		}
		if matches(change) {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// Commits returns the commits whose hashes start with some hexadecimal digits.
// One that several repositories hold is returned for each.
func (ix *Index) Commits(prefix string) (nodes []Node, err error) {
	rest := max(0, 2*len(git.Hash{})-len(prefix))
	low, ok := git.ParseHash(prefix + strings.Repeat("0", rest))
	high, _ := git.ParseHash(prefix + strings.Repeat("f", rest))
	if !ok {
		return nil, nil
	}
	for _, h := range ix.repos {
		found, err := h.Between(low, high)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, h.nodes(slices.DeleteFunc(found, h.IsStandIn))...)
	}
	return nodes, nil
}

// Owners returns the changes that brought a commit onto a branch: the commit
// itself, if it is a change, and each merge that did so for another branch.
func (ix *Index) Owners(node Node) (owners []Node, err error) {
	h, err := ix.historyOf(node)
	if err != nil {
		return nil, err
	}
	if h.IsStandIn(node.n) {
		return []Node{node}, nil
	}
	l, err := h.landmarks()
	if err != nil {
		return nil, err
	}
	if l.graph.IsChange(node.n) {
		owners = []Node{node}
	}
	merges := l.trunkThrough(node.n).Merging(node.n)
	return append(owners, h.nodes(slices.DeleteFunc(merges, h.IsStandIn))...), nil
}

// Only returns the changes that one release has and another is not known to,
// by repository and oldest first. For all that it has, notIn may be -1.
func (ix *Index) Only(in, notIn int) (repos [][]Node, err error) {
	repos = make([][]Node, len(ix.repos))
	var group errgroup.Group
	for i, h := range ix.repos {
		group.Go(func() (err error) {
			repos[i], err = h.only(in, notIn)
			return err
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(repos, func(nodes []Node) bool { return nodes == nil }), err
}

func (h *history) only(in, notIn int) ([]Node, error) {
	pins, err := h.pins()
	have, lack := nodesOf(pins, in), nodesOf(pins, notIn)
	if len(have) == 0 || slices.Equal(have, lack) {
		return nil, err
	}
	changes, err := h.ChangesOnlyBehind(have, lack)
	return h.nodes(changes), err
}

func nodesOf(pins []streamfile.Pin, release int) (nodes []int32) {
	for _, p := range pins {
		if p.Node != dag.None && slices.Contains(p.Releases, int32(release)) {
			nodes = append(nodes, p.Node)
		}
	}
	return nodes
}
