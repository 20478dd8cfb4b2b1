package query_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// A searchQuestion is a line of a file of questions in testdata.
type searchQuestion struct {
	set, repo string
	pr        int
	text      string
}

func searchQuestions(t testing.TB, name string) (questions []searchQuestion) {
	content, err := os.ReadFile("testdata/" + name + ".tsv")
	rig.Must(t, err)
	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 4 {
			t.Fatalf("%q has not four fields", line)
		}
		pr, err := strconv.Atoi(fields[2])
		rig.Must(t, err)
		questions = append(questions, searchQuestion{name + ", " + fields[0], fields[1], pr, fields[3]})
	}
	return questions
}

// answered reports whether the pull request is among the matches of the top hits.
func (q searchQuestion) answered(t testing.TB, ix *index.Index, top int) bool {
	return slices.ContainsFunc(searchFor(t, ix, q.text, query.SearchOptions{Limit: top}).Hits, func(hit query.Hit) bool {
		return slices.ContainsFunc(hit.Matches, func(m query.Match) bool { return m.PR == q.pr && m.Repo == "https://github.com/"+q.repo })
	})
}

func searchCorpus(t testing.TB) *index.Index {
	_, unpacked := rig.Corpus(t)
	return searchIngest(t, t.TempDir(), unpacked+"/git", unpacked+"/images/v2/series")
}

func TestSearchCorpus(t *testing.T) {
	ix := searchCorpus(t)
	for _, q := range []searchQuestion{
		{repo: "openshift/cluster-monitoring-operator", pr: 2729, text: "ksm deny list typo"},
		{repo: "openshift/cluster-api-provider-libvirt", pr: 205, text: "libvirt memory leak"},
	} {
		if !q.answered(t, ix, 3) {
			t.Errorf("%q does not have %s#%d in the top three", q.text, q.repo, q.pr)
		}
	}

	asked, answered := map[string]int{}, map[string]int{}
	for _, q := range append(searchQuestions(t, "questions"), searchQuestions(t, "symptoms")...) {
		if asked[q.set]++; q.answered(t, ix, 5) {
			answered[q.set]++
		} else {
			t.Logf("%s: %q misses %s#%d", q.set, q.text, q.repo, q.pr)
		}
	}
	for set, reached := range map[string]int{"questions, tune": 59, "questions, held-out": 56, "symptoms, tune": 80, "symptoms, held-out": 72} {
		t.Logf("%s: %d of %d in the top five", set, answered[set], asked[set])
		if answered[set] < reached {
			t.Errorf("%s: %d questions are answered, and %d have been", set, answered[set], reached)
		}
	}
}

func BenchmarkSearchCorpus(b *testing.B) {
	ix := searchCorpus(b)
	for _, c := range []struct{ name, text string }{
		{"words", "ksm deny list typo"},
		{"common", "cluster operator pod update"},
		{"typo", "libvirt memroy leak"},
		{"pasted", `E0412 10:11:12.123456 1 reflector.go:138] Failed to watch *v1.Pod: failed to list *v1.Pod: pods is forbidden: ` +
			`User "system:serviceaccount:openshift-monitoring:prometheus-k8s" cannot list resource "pods" in API group "" in the namespace "shop"`},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				searchFor(b, ix, c.text, query.SearchOptions{})
			}
		})
	}
}
