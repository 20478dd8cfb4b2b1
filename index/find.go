package index

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/store"
)

// Naming returns the changes that name an id, as a fix or in passing, in the
// order of their nodes.
func (ix *Index) Naming(id string) (changes []*Change, err error) {
	repos, err := issuesLookup.Find(ix.catalog, store.Key(id))
	if err != nil {
		return nil, err
	}
	for _, repo := range repos {
		found, err := ix.changesByName(ix.repos[repo], store.Key(id), func(c *Change) bool {
			return slices.ContainsFunc(c.Mentions, func(m Mention) bool { return m.ID == id })
		})
		if err != nil {
			return nil, err
		}
		changes = append(changes, found...)
	}
	return changes, nil
}

// PullRequest returns a repository's changes that have a number. A fork can have
// several, for its history holds its upstream's pull requests too.
func (ix *Index) PullRequest(repo string, number int) ([]*Change, error) {
	i, known := ix.manifest.findRepo(repo)
	if !known {
		return nil, nil
	}
	return ix.changesByName(ix.repos[i], prKey(number), func(c *Change) bool { return c.PR == number })
}

func (ix *Index) changesByName(h *history, key uint32, matches func(*Change) bool) (changes []*Change, err error) {
	candidates, err := h.lookUp(namesLookup, key, key)
	if err != nil {
		return nil, err
	}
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
	rest := max(0, 2*len(Hash{})-len(prefix))
	low, ok := ParseHash(prefix + strings.Repeat("0", rest))
	high, _ := ParseHash(prefix + strings.Repeat("f", rest))
	for i := 0; ok && i < len(ix.repos); i++ {
		h := ix.repos[i]
		found, err := h.between(low, high)
		if err != nil {
			return nil, err
		}
		for _, n := range found {
			if !h.isStandIn(n) {
				nodes = append(nodes, h.node(n))
			}
		}
	}
	return nodes, nil
}

// Owners returns the changes that brought a commit onto a branch: the commit
// itself, if it is a change, and each merge that did so for another branch.
func (ix *Index) Owners(node Node) (owners []Node, err error) {
	h := ix.repos[node.repo-1]
	shape, err := h.shape()
	if err != nil {
		return nil, err
	}
	if h.isStandIn(node.n) {
		return []Node{node}, nil
	}
	descends := shape.graph.Descendants(node.n)
	for n := node.n; int(n) < h.commits; n++ {
		if descends.Has(n) && shape.onLine[n] != 0 && (n == node.n || !descends.Has(shape.graph.FirstParent(n))) {
			owners = append(owners, h.node(n))
		}
	}
	return owners, nil
}

// Only returns the changes that one release has and another is not known to,
// by repository and oldest first. For all that it has, notIn may be -1.
func (ix *Index) Only(in, notIn int) (repos [][]Node, err error) {
	for _, h := range ix.repos {
		pins, err := h.pins()
		if err != nil {
			return nil, err
		}
		have, lack := nodesOf(pins, in), nodesOf(pins, notIn)
		if len(have) == 0 || slices.Equal(have, lack) {
			continue
		}
		shape, err := h.shape()
		if err != nil {
			return nil, err
		}
		var nodes []Node
		had := shape.graph.Ancestors(lack...)
		for _, n := range shape.changesBehind(have, h) {
			if !had[n] {
				nodes = append(nodes, h.node(n))
			}
		}
		if len(nodes) > 0 {
			repos = append(repos, nodes)
		}
	}
	return repos, nil
}

func nodesOf(pins []pin, release int) (nodes []int32) {
	for _, p := range pins {
		if p.node >= 0 && slices.Contains(p.releases, int32(release)) {
			nodes = append(nodes, p.node)
		}
	}
	return nodes
}

// changesBehind returns the changes on the first-parent lines behind some
// commits, in order. Behind a stand-in, every parent counts.
func (s *shape) changesBehind(commits []int32, h *history) (changes []int32) {
	behind := make([]bool, s.graph.Len())
	for _, n := range commits {
		behind[n] = true
	}
	for n := s.graph.Len() - 1; n >= 0; n-- {
		if !behind[n] {
			continue
		}
		for parent := range s.graph.Parents(n) {
			if behind[parent] = true; !h.isStandIn(n) {
				break
			}
		}
		if s.onLine[n] != 0 {
			changes = append(changes, n)
		}
	}
	slices.Reverse(changes)
	return changes
}
