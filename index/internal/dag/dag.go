// Package dag holds a repository's commit graph in four bytes a commit. Commits
// are numbered so that parents come before their children.
package dag

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/reldex/reldex/index/internal/wire"
)

// None stands for no commit.
const None int32 = -1

// Graph is a commit graph. It is scanned as it is stored, for to unpack it would
// cost a query more than the scan. A [Builder] makes one.
type Graph struct {
	// cells has two little-endian 16-bit numbers per commit: how far before it its
	// first and second parents stand, or 0. If they do not fit, the first is isFar.
	cells string
	far   []farCommit // in order
}

const (
	cellSize = 4
	isFar    = math.MaxUint16
)

type farCommit struct {
	n     int32
	backs []int32
}

// Fields describes a Graph to a codec.
func Fields(c *wire.Codec, g *Graph) {
	wire.String(c, &g.cells)
	wire.List(c, &g.far, func(c *wire.Codec, f *farCommit) {
		wire.Int(c, &f.n)
		wire.Ints(c, &f.backs)
	})
}

// A Builder makes a graph. The zero value is empty.
type Builder struct {
	cells []byte
	far   []farCommit
}

// Add appends a commit, given how far before it each of its parents stands.
func (b *Builder) Add(backs []int32) {
	var cell [2]int32
	copy(cell[:], backs)
	if len(backs) > len(cell) || max(cell[0], cell[1]) >= isFar {
		cell, b.far = [2]int32{isFar}, append(b.far, farCommit{b.Len(), slices.Clone(backs)})
	}
	b.cells = binary.LittleEndian.AppendUint32(b.cells, uint32(cell[0])|uint32(cell[1])<<16)
}

// Len returns the number of commits.
func (b *Builder) Len() int32 { return int32(len(b.cells) / cellSize) }

// Graph returns the graph so far.
func (b *Builder) Graph() *Graph { return &Graph{string(b.cells), slices.Clip(b.far)} }

// Len returns the number of commits.
func (g *Graph) Len() int32 { return int32(len(g.cells) / cellSize) }

func (g *Graph) cell(n int32) (first, second int32) {
	cell := g.cells[cellSize*int(n):][:cellSize]
	return int32(cell[0]) | int32(cell[1])<<8, int32(cell[2]) | int32(cell[3])<<8
}

func (g *Graph) farBacks(n int32) []int32 {
	i, _ := slices.BinarySearchFunc(g.far, n, func(f farCommit, n int32) int { return cmp.Compare(f.n, n) })
	return g.far[i].backs
}

// Parents yields a commit's parents, in order.
func (g *Graph) Parents(n int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		first, second := g.cell(n)
		backs := []int32{first, second}
		if first == isFar {
			backs = g.farBacks(n)
		}
		for _, back := range backs {
			if back == 0 || !yield(n-back) {
				return
			}
		}
	}
}

// FirstParent returns a commit's first parent, or None.
func (g *Graph) FirstParent(n int32) int32 {
	for parent := range g.Parents(n) {
		return parent
	}
	return None
}

// Descendants is a commit and all that descend from it.
type Descendants struct {
	first int32
	bits  []uint64 // from first on
}

// Has reports whether a commit, which may be None, is among them.
func (d Descendants) Has(n int32) bool {
	n -= d.first
	return n >= 0 && d.bits[n>>6]>>(n&63)&1 == 1
}

// Descendants finds a commit's descendants, in one scan of those after it.
func (g *Graph) Descendants(of int32) Descendants {
	d := Descendants{of, make([]uint64, (g.Len()-of)/64+1)}
	d.bits[0] = 1
	for n := of + 1; n < g.Len(); n++ {
		// A parent that is 0 back is the commit itself, which is not marked yet.
		first, second := g.cell(n)
		var descends bool
		if first == isFar {
			descends = slices.ContainsFunc(g.farBacks(n), func(back int32) bool { return d.Has(n - back) })
		} else {
			descends = d.Has(n-first) || d.Has(n-second)
		}
		if descends {
			d.bits[(n-of)>>6] |= 1 << ((n - of) & 63)
		}
	}
	return d
}

// Ancestors marks some commits and all that they descend from, in one scan.
func (g *Graph) Ancestors(of ...int32) []bool {
	marks := make([]bool, g.Len())
	for _, n := range of {
		marks[n] = true
	}
	for n := g.Len() - 1; n >= 0; n-- {
		if marks[n] {
			for parent := range g.Parents(n) {
				marks[parent] = true
			}
		}
	}
	return marks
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

// Heads returns those of the first so many commits that are not the parent of
// another of them, in order.
func (g *Graph) Heads(count int32) (heads []int32) {
	isParent := make([]bool, count)
	for n := count - 1; n >= 0; n-- {
		if !isParent[n] {
			heads = append(heads, n)
		}
		for parent := range g.Parents(n) {
			isParent[parent] = true
		}
	}
	slices.Reverse(heads)
	return heads
}
