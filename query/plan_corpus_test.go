package query_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/internal/route"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

func readYAML[T any](t *testing.T, file string) (value T) {
	text, err := os.ReadFile(file)
	rig.Must(t, err)
	rig.Must(t, yaml.Unmarshal(text, &value))
	return value
}

func TestARealGraphComesOutAsItWentIn(t *testing.T) {
	source, _ := rig.Corpus(t)
	file, dir := source+"/cluster/graph-stable-4.13-amd64.json", t.TempDir()
	saved := readYAML[struct {
		Nodes            []struct{ Version string }
		Edges            [][2]int
		ConditionalEdges []struct {
			Edges []struct{ From, To string }
			Risks []struct{ Name, URL, Message string }
		}
	}](t, file)
	want := map[[2]string][]string{}
	for _, edge := range saved.Edges {
		want[[2]string{saved.Nodes[edge[0]].Version, saved.Nodes[edge[1]].Version}] = nil
	}
	for _, group := range saved.ConditionalEdges {
		for _, edge := range group.Edges {
			for _, risk := range group.Risks {
				want[[2]string{edge.From, edge.To}] = append(want[[2]string{edge.From, edge.To}], risk.Name+risk.URL+strings.TrimSpace(risk.Message))
			}
		}
	}

	indexed.Ingest(t, dir, "", file)
	g, err := route.Load(indexed.Open(t, dir), "amd64")
	rig.Must(t, err)
	into, _, err := g.Edges(g.Versions())
	rig.Must(t, err)
	edges, groups := 0, map[string]bool{}
	for _, version := range g.Versions() {
		for _, edge := range into[version] {
			var got []string
			for _, risk := range edge.Risks {
				got = append(got, risk.Name+risk.URL+risk.Message)
			}
			if risks, ok := want[[2]string{edge.From, edge.To}]; !ok || !edge.Known || !slices.Equal(got, slices.Sorted(slices.Values(risks))) {
				t.Errorf("%v: got %q, want %q", edge.Edge, got, risks)
			}
			edges, groups[strings.Join(got, "\n")] = edges+1, true
		}
	}
	delete(groups, "")
	if edges != len(want) || len(groups) != 37 {
		t.Errorf("got %d of %d edges, and %d groups of conditional ones", edges, len(want), len(groups))
	}
}

// declaredRisks reads the blocked edges anew, and names an edge's risks. A removed edge has the name "".
func declaredRisks(t *testing.T, data, from, to string) (names []string) {
	files, err := filepath.Glob(data + "/blocked-edges/" + to + "*")
	rig.Must(t, err)
	for _, file := range files {
		block := readYAML[struct {
			To, From, Name string
			MatchingRules  []json.RawMessage
		}](t, file)
		if block.MatchingRules == nil {
			block.Name = ""
		}
		if block.To == to && regexp.MustCompile(block.From).MatchString(from+"+amd64") {
			names = append(names, block.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestPlansOnTheCorpus(t *testing.T) {
	_, unpacked := rig.Corpus(t)
	planned{corpusIndex(t, "graph-data"), unpacked + "/graph-data"}.run(t)
}

type planned struct {
	ix   *index.Index
	data string
}

func (p planned) run(t *testing.T) {
	t.Run("hops", p.hops)
	t.Run("gains", p.gains)
}

func (p planned) hops(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 17))
	all := slices.DeleteFunc(slices.Clone(p.ix.Releases()), func(s index.Summary) bool { return !s.Stable() })
	hops, risky := 0, 0
	for range 80 {
		at := random.IntN(len(all) - 100)
		from, to := all[at], all[at+1+random.IntN(99)]
		if to.Created.Before(from.Created) {
			continue // no payload names a later release
		}
		u, err := query.Plan(t.Context(), p.ix, from.Version, to.Version, query.PlanOptions{Channel: "fast"})
		rig.Must(t, err)
		for _, hop := range slices.Concat(u.Hops, u.Safer) {
			position, err := query.Find(p.ix, hop.To, "")
			rig.Must(t, err)
			release, err := p.ix.Release(position)
			rig.Must(t, err)
			var metadata struct{ Previous []string }
			rig.Must(t, json.Unmarshal(release.Metadata, &metadata))
			channel := readYAML[struct{ Versions []string }](t, p.data+"/channels/"+hop.Channel+".yaml").Versions
			isListed := func(v string) bool { return slices.Contains(channel, v) || slices.Contains(channel, v+"+amd64") }
			if !slices.Contains(metadata.Previous, hop.From) || !isListed(hop.From) || !isListed(hop.To) {
				t.Errorf("%s to %s is no edge of %s", hop.From, hop.To, hop.Channel)
			}
			if want := declaredRisks(t, p.data, hop.From, hop.To); !slices.Equal(riskNames(hop), want) {
				t.Errorf("%s to %s: got %q, want %q", hop.From, hop.To, riskNames(hop), want)
			}
			hops, risky = hops+1, risky+min(1, len(hop.Risks))
		}
		var text strings.Builder
		rig.Must(t, report.Plan(u, render.Links{}).Markdown(&text, document.Options{}))
		if lines := strings.Count(text.String(), "\n"); lines >= 300 {
			t.Errorf("the plan from %s to %s has %d lines", u.From, u.To, lines)
		}
	}
	t.Logf("%d hops, of which %d have risks", hops, risky)
	if hops < 30 || risky < 10 {
		t.Error("the sample shows too little")
	}
}

// gains holds the bugs of a plan, most of which the engine never sees, against its verdicts.
func (p planned) gains(t *testing.T) {
	u, err := query.Plan(t.Context(), p.ix, "4.16.20", "4.18", query.PlanOptions{})
	rig.Must(t, err)
	j := newJudged(p.ix)
	for _, gain := range u.Gained {
		had, has := j.which(t, gain.ID, u.From).In, j.which(t, gain.ID, u.To).In
		if had.Status == query.Present || has.Status != query.Present {
			t.Errorf("%s is %s before, and %s after", gain.ID, had.Status, has.Status)
		}
	}
	if len(u.Gained) < 1000 || u.AlreadyFixed < 200 {
		t.Errorf("%d bugs are gained, and %d were fixed already", len(u.Gained), u.AlreadyFixed)
	}
}
