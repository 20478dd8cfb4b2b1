package graph

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/testdata/rig"
)

func TestBadFilesNameTheirCause(t *testing.T) {
	for _, c := range [][3]string{
		{"version", "one", `schema version "one" is not known`},
		{"channels/a.yaml", "versions: [4.1.0]", "has no name"},
		{"channels/a.yaml", "name: a\nversions: [4.10]", `"4.10", which is no version`},
		{"blocked-edges/a.yaml", "to: 4.1.0", `no "from"`},
		{"blocked-edges/a.yaml", "to: 4.1.0\nfrom: .*\nmatchingRules: [{type: Always}]", "the risk has no name"},
		{"raw/metadata.json", `{"4.1.0": {"io.openshift.upgrades.graph.previous.remove_regex": "("}}`, "no regular expression"},
	} {
		if err := NewCopy().Add(c[0], time.Time{}, []byte(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestWhatAClusterHasEvaluated(t *testing.T) {
	const risks = `"risks": [{"name": "A", "message": "A breaks."}, {"name": "B", "message": "B breaks."}]`
	for verdict, want := range map[string]map[string]bool{
		`"status": "True", "reason": "NotExposedToRisks"`:                                       {"A": false, "B": false},
		`"status": "True", "reason": "AllExposedRisksAccepted"`:                                 {},
		`"status": "Unknown", "reason": "EvaluationFailed"`:                                     {},
		`"status": "False", "reason": "B"`:                                                      {"B": true},
		`"status": "False", "message": "A breaks. B breaks."`:                                   {"A": true, "B": true},
		`"status": "False", "message": "A breaks. No result for update risk B (why) B breaks."`: {"A": true},
	} {
		var status Status
		rig.Must(t, json.Unmarshal([]byte(`{"conditionalUpdates": [{`+risks+`, "conditions": [{"type": "Recommended", `+verdict+`}]}]}`), &status))
		if got := status.Offer("4.1.0").Applies; !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", verdict, got, want)
		}
	}
}

func FuzzGraphFiles(f *testing.F) {
	f.Add(`{"nodes": [{"version": "4.1.0"}, {"version": "4.1.1"}], "edges": [[0, 1]]}`)
	f.Add("to: 4.1.0\nfrom: .*\nname: A\nmatchingRules: [{type: Always}]")
	f.Fuzz(func(t *testing.T, text string) {
		if reply, err := ParseReply([]byte(text)); err == nil && len(reply.Graph("", "").Edges) != len(reply.Edges) {
			t.Error("an edge was lost")
		}
		for _, name := range []string{"channels/a.yaml", "blocked-edges/a.yaml"} {
			if c := NewCopy(); c.Add(name, time.Time{}, []byte(text)) == nil && c.IsEmpty() {
				t.Errorf("%s was taken, and holds nothing", name)
			}
		}
	})
}
