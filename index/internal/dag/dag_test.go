package dag

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomGraph returns a graph with several roots and merges, and each commit's
// ancestors, itself included, found without the package's help.
func randomGraph(r *rand.Rand) (g *Graph, parents [][]int32, ancestors []map[int32]bool) {
	var b Builder
	for n := range 1 + r.Int32N(40) {
		var backs, own []int32
		all := map[int32]bool{n: true}
		for range min(int(n), []int{0, 1, 1, 1, 1, 2, 2, 3}[r.IntN(8)]) {
			back := 1 + r.Int32N(min(n, 8))
			backs, own = append(backs, back), append(own, n-back)
			for ancestor := range ancestors[n-back] {
				all[ancestor] = true
			}
		}
		b.Add(backs)
		parents, ancestors = append(parents, own), append(ancestors, all)
	}
	return b.Graph(), parents, ancestors
}

func TestReachAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		g, _, ancestors := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		for a := range g.Len() {
			down, up := g.Descendants(a), g.Ancestors(a)
			for b := range g.Len() {
				if down.Has(b) != ancestors[b][a] || up[b] != ancestors[a][b] {
					t.Fatalf("seed %d: of %d, commit %d is a descendant: %t, an ancestor: %t", seed, a, b, down.Has(b), up[b])
				}
			}
		}
	}
}

func TestLinesAgreeWithBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		g, parents, ancestors := randomGraph(r)
		tips := []int32{g.Len() - 1, r.Int32N(g.Len()), r.Int32N(g.Len()), r.Int32N(g.Len())}
		behind := func(n int32) (line []int32) {
			for len(parents[n]) > 0 {
				n = parents[n][0]
				line = append(line, n)
			}
			return line
		}
		lines := g.Lines(tips)
		for n := range g.Len() {
			line := int32(slices.IndexFunc(tips, func(tip int32) bool { return tip == n || slices.Contains(behind(tip), n) }))
			var brought []int32
			for other := range n {
				if line != None && ancestors[n][other] && !ancestors[parents[n][0]][other] {
					brought = append(brought, other)
				}
			}
			if lines.Line[n] != line || !slices.Equal(lines.Brought[n], brought) {
				t.Fatalf("seed %d: commit %d is on line %d and brought %v, want %d and %v", seed, n, lines.Line[n], lines.Brought[n], line, brought)
			}
			for other := range g.Len() {
				if want := slices.Contains(behind(n), other); line != None && lines.Line[other] != None && lines.Precedes(other, n) != want {
					t.Fatalf("seed %d: Precedes(%d, %d) = %t", seed, other, n, !want)
				}
			}
		}
	}
}

func TestParentsFarBack(t *testing.T) {
	var b Builder
	b.Add(nil)
	for range isFar - 2 {
		b.Add([]int32{1})
	}
	for _, backs := range [][]int32{{isFar - 1}, {isFar}, {1, isFar + 1}, {2, isFar - 1}} {
		n := b.Len()
		b.Add(backs)
		if got := slices.Collect(b.Graph().Parents(n)); !slices.EqualFunc(got, backs, func(parent, back int32) bool { return parent == n-back }) {
			t.Errorf("commit %d, with parents %v back, has %v", n, backs, got)
		}
	}
}

func TestTrunksAgreeWithBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		g, parents, ancestors := randomGraph(r)
		onLine := g.FirstParents(g.Len()-1, r.Int32N(g.Len()), r.Int32N(g.Len()))
		var all []int32
		for n := range g.Len() {
			all = append(all, n)
		}
		through := r.Int32N(g.Len())
		trunk := g.Trunk(through, r.Int32N(through+1), func(n int32) bool { return onLine[n] }, all)
		if !trunk.Holds(through) {
			t.Fatalf("seed %d: the trunk through %d lacks it", seed, through)
		}
		for _, held := range slices.DeleteFunc(slices.Clone(all), func(n int32) bool { return !trunk.Holds(n) }) {
			var merging []int32
			for n := range g.Len() {
				if descends := trunk.Reached[n] >= held; descends != ancestors[n][held] {
					t.Fatalf("seed %d: %d descends from %d: %t", seed, n, held, descends)
				}
				if n != held && onLine[n] && ancestors[n][held] && !ancestors[parents[n][0]][held] {
					merging = append(merging, n)
				}
			}
			if got := trunk.Merging(held); !slices.Equal(got, merging) {
				t.Fatalf("seed %d: %d is brought in by %v, want %v", seed, held, got, merging)
			}
		}
	}
}
