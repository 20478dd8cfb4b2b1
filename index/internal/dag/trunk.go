package dag

import (
	"github.com/bits-and-blooms/bitset"
)

// A Trunk is a stretch of a first-parent line. Whatever descends from one of its
// commits descends from all the earlier ones too. So one number for each other
// commit, the last of the trunk that it has, tells its descent from all of them.
type Trunk struct {
	// Reached has that number for each of the watched commits, or None.
	Reached []int32

	first  int32
	holds  *bitset.BitSet // from first on
	merges []merge
}

// A merge is a commit on another line that brought in the trunk's commits in (after, upTo].
type merge struct{ commit, after, upTo int32 }

// Trunk returns the trunk through a commit, in one scan. It starts no earlier than floor,
// and goes on through the commits that are on a line. A watched commit may be None.
func (g *Graph) Trunk(through, floor int32, onLine func(int32) bool, watched []int32) *Trunk {
	var behind []int32 // through and its first parents, newest first
	for n := through; n >= floor; n = g.FirstParent(n) {
		behind = append(behind, n)
	}
	t := &Trunk{first: behind[len(behind)-1]}
	size := int(g.Len() - t.first)
	t.holds = bitset.New(uint(size))
	for _, n := range behind {
		t.holds.Set(uint(n - t.first))
	}

	reached := make([]int32, size) // by commit, from first on
	at := func(n int32) int32 {
		if n < t.first {
			return None
		}
		return reached[n-t.first]
	}
	for n, last := t.first, through; n < g.Len(); n++ {
		parent, other := g.twoParents(n, at)
		if parent == last && onLine(n) {
			last = n
			t.holds.Set(uint(n - t.first))
		}
		before, now := at(parent), max(at(parent), at(other))
		if t.Holds(n) {
			now = n
		} else if now > before && onLine(n) {
			t.merges = append(t.merges, merge{n, before, now})
		}
		reached[n-t.first] = now
	}
	t.Reached = make([]int32, len(watched))
	for i, n := range watched {
		t.Reached[i] = at(n)
	}
	return t
}

// twoParents returns a commit's first parent, and the one of the others that ranks highest.
// Either may be None.
func (g *Graph) twoParents(n int32, rank func(int32) int32) (first, other int32) {
	switch back, otherBack := g.cell(n); {
	case back == 0:
		return None, None
	case back != isFar && otherBack == 0:
		return n - back, None
	case back != isFar:
		return n - back, n - otherBack
	}
	backs, other := g.farBacks(n), None
	for _, back := range backs[1:] {
		if rank(n-back) > rank(other) {
			other = n - back
		}
	}
	return n - backs[0], other
}

// Holds reports whether a commit is on the trunk.
func (t *Trunk) Holds(n int32) bool { return n >= t.first && t.holds.Test(uint(n-t.first)) }

// Merging returns, in order, the commits on other lines that brought in one of the trunk's.
func (t *Trunk) Merging(n int32) (commits []int32) {
	for _, m := range t.merges {
		if m.after < n && n <= m.upTo {
			commits = append(commits, m.commit)
		}
	}
	return commits
}
