// Package dag holds a repository's commit graph as two arrays. Commits are
// numbered so that parents come before their children.
package dag

import (
	"iter"
	"slices"

	"github.com/reldex/reldex/index/internal/wire"
)

// None stands for no commit.
const None int32 = -1

// Graph is a commit graph. The zero value is empty.
type Graph struct {
	counts []int32 // per commit, its number of parents
	backs  []int32 // per parent, how far before its child it stands
	starts []int32 // per commit, where its parents start in backs
}

// Fields describes a Graph to a codec.
func Fields(c *wire.Codec, g *Graph) {
	wire.Ints(c, &g.counts)
	wire.Ints(c, &g.backs)
	if len(g.starts) != len(g.counts) {
		g.starts = make([]int32, len(g.counts))
		for n := 1; n < len(g.counts); n++ {
			g.starts[n] = g.starts[n-1] + g.counts[n-1]
		}
	}
}

// Add appends a commit, given how far before it each of its parents stands.
func (g *Graph) Add(backs []int32) {
	g.starts = append(g.starts, int32(len(g.backs)))
	g.counts = append(g.counts, int32(len(backs)))
	g.backs = append(g.backs, backs...)
}

// Len returns the number of commits.
func (g *Graph) Len() int32 { return int32(len(g.counts)) }

func (g *Graph) backsOf(n int32) []int32 { return g.backs[g.starts[n]:][:g.counts[n]] }

// FirstParent returns a commit's first parent, or None.
func (g *Graph) FirstParent(n int32) int32 {
	if g.counts[n] == 0 {
		return None
	}
	return n - g.backs[g.starts[n]]
}

// Descendants marks a commit and all that descend from it, in one scan.
func (g *Graph) Descendants(of int32) []bool {
	marks := make([]bool, g.Len())
	marks[of] = true
	for n := of + 1; n < g.Len(); n++ {
		for _, back := range g.backsOf(n) {
			if marks[n-back] {
				marks[n] = true
			}
		}
	}
	return marks
}

// Ancestors marks some commits and all that they descend from, in one scan.
func (g *Graph) Ancestors(of ...int32) []bool {
	marks := make([]bool, g.Len())
	for _, n := range of {
		marks[n] = true
	}
	for n := g.Len() - 1; n >= 0; n-- {
		if marks[n] {
			for _, back := range g.backsOf(n) {
				marks[n-back] = true
			}
		}
	}
	return marks
}

// Heads returns those of the first so many commits that are not the parent of
// another of them, in order.
func (g *Graph) Heads(count int32) (heads []int32) {
	isParent := make([]bool, count)
	for n := count - 1; n >= 0; n-- {
		if !isParent[n] {
			heads = append(heads, n)
		}
		for _, back := range g.backsOf(n) {
			isParent[n-back] = true
		}
	}
	slices.Reverse(heads)
	return heads
}

// Parents yields a commit's parents, in order.
func (g *Graph) Parents(n int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, back := range g.backsOf(n) {
			if !yield(n - back) {
				return
			}
		}
	}
}

// FirstParents marks some commits and those on the first-parent lines behind them.
func (g *Graph) FirstParents(of ...int32) []bool {
	marks := make([]bool, g.Len())
	for _, n := range of {
		for ; n != None && !marks[n]; n = g.FirstParent(n) {
			marks[n] = true
		}
	}
	return marks
}
