package query_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// An invented graph has, for each edge, the names of its risks.
type inventedGraph struct {
	versions []string // oldest first
	edges    map[[2]string][]string
}

// inventGraph writes payloads and graph data for three streams, and ingests them.
func inventGraph(t *testing.T, random *rand.Rand) (*inventedGraph, *index.Index) {
	g, files, dir := &inventedGraph{edges: map[[2]string][]string{}}, t.TempDir(), t.TempDir()
	write := func(name, text string) {
		rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(files, name)), 0o755))
		rig.Must(t, os.WriteFile(filepath.Join(files, name), []byte(text), 0o644))
	}
	for i := range 12 {
		to := fmt.Sprintf("4.%d.%d", 10+i/4, 8+i%4) // 4.10.9 and 4.10.10 sort wrongly as text
		payload := rig.Payload{Version: to}
		for j, from := range g.versions {
			if i/4-j/4 > 1 || random.IntN(3) == 0 {
				continue
			}
			payload.Previous = append(payload.Previous, from)
			block := fmt.Sprintf("to: %s\nfrom: ^%s[+]amd64$\n", to, from)
			if random.IntN(6) == 0 {
				write("data/blocked-edges/"+from+to+".yaml", block)
				continue
			}
			g.edges[[2]string{from, to}] = nil
			for _, risk := range []string{"One", "Two"}[:random.IntN(3)] {
				write("data/blocked-edges/"+from+to+risk+".yaml", block+"name: "+risk+"\nmatchingRules: [{type: Always}]\n")
				g.edges[[2]string{from, to}] = append(g.edges[[2]string{from, to}], risk)
			}
			write("data/blocked-edges/"+from+to+"-arm.yaml", fmt.Sprintf("to: %s+arm64\nfrom: .*\n", to))
		}
		payload.WriteDir(filepath.Join(files, to))
		g.versions = append(g.versions, to)
	}
	write("data/version", "1.1.0")
	write("data/channels/stable-4.12.yaml", "name: stable-4.12\nversions: ["+strings.Join(g.versions, ", ")+"]\n")
	indexed.Ingest(t, dir, "", files)
	return g, indexed.Open(t, dir)
}

// A walk is a route as numbers: its hops, its risks, and then its stops, newest least.
type walk []int

// walks lists every route between two of the versions, by brute force.
func (g *inventedGraph) walks(from, to int) (all []walk) {
	if from == to {
		return []walk{{0, 0}}
	}
	for next := from + 1; next <= to; next++ {
		if risks, ok := g.edges[[2]string{g.versions[from], g.versions[next]}]; ok {
			for _, rest := range g.walks(next, to) {
				all = append(all, append(walk{rest[0] + 1, rest[1] + len(risks), -next}, rest[2:]...))
			}
		}
	}
	return all
}

func (g *inventedGraph) walkOf(t *testing.T, hops []query.Hop) walk {
	w := walk{len(hops), 0}
	for _, hop := range hops {
		if want, ok := g.edges[[2]string{hop.From, hop.To}]; !ok || !slices.Equal(riskNames(hop), want) {
			t.Errorf("%+v: want the risks %v of an edge (%v)", hop, want, ok)
		}
		w[1] += len(hop.Risks)
		w = append(w, -slices.Index(g.versions, hop.To))
	}
	return w
}

func riskNames(hop query.Hop) (names []string) {
	for _, risk := range hop.Risks {
		names = append(names, risk.Name)
	}
	return names
}

func fewerRisks(a, b walk) int { return a[1] - b[1] }

func TestRoutesAreTheBestOfAllWalks(t *testing.T) {
	for seed := range uint64(3) {
		g, ix := inventGraph(t, rand.New(rand.NewPCG(seed, 17)))
		plan := func(from int, to string) *query.Upgrade {
			u, err := query.Plan(t.Context(), ix, g.versions[from], to, query.PlanOptions{})
			rig.Must(t, err)
			return u
		}
		for from := range 8 {
			target, fewest := "", 0
			for to := from + 1; to < len(g.versions); to++ {
				all, u := g.walks(from, to), plan(from, g.versions[to])
				if (len(all) == 0) != (u.NoRoute != nil) {
					t.Fatalf("seed %d: %d walks, and %+v", seed, len(all), u)
				}
				if len(all) == 0 {
					continue
				}
				best, safest := slices.MinFunc(all, slices.Compare), slices.MinFunc(all, fewerRisks)
				if got := g.walkOf(t, u.Hops); !slices.Equal(got, best) {
					t.Errorf("seed %d, %s to %s: got %v, want %v", seed, u.From, u.To, got, best)
				}
				isOffered := u.Safer != nil && g.walkOf(t, u.Safer)[1] == safest[1]
				if isOffered != (safest[1] < best[1]) {
					t.Errorf("seed %d, %s to %s: the safer route is %v, want %v", seed, u.From, u.To, u.Safer, safest)
				}
				isBetter := target == "" || safest[1] <= fewest
				if to >= 8 && isBetter {
					target, fewest = g.versions[to], safest[1]
				}
			}
			if u := plan(from, "4.12"); u.To != target {
				t.Errorf("seed %d: from %s the target is %q, want %q", seed, u.From, u.To, target)
			}
		}
	}
}
