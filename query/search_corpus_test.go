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
	repo string
	pr   int
	text string
}

func searchQuestions(t testing.TB, name string) (questions []searchQuestion) {
	content, err := os.ReadFile("testdata/" + name + ".tsv")
	rig.Must(t, err)
	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			t.Fatalf("%q has not three fields", line)
		}
		pr, err := strconv.Atoi(fields[1])
		rig.Must(t, err)
		questions = append(questions, searchQuestion{fields[0], pr, fields[2]})
	}
	return questions
}

// answered reports whether the pull request is among the matches of the top hits.
func (q searchQuestion) answered(t testing.TB, ix *index.Index, top int) bool {
	return slices.ContainsFunc(searchFor(t, ix, q.text, query.SearchOptions{Limit: top}).Hits, func(hit query.Hit) bool {
		return slices.ContainsFunc(hit.Matches, func(m query.Match) bool { return m.PR == q.pr && m.Repo == "https://github.com/"+q.repo })
	})
}

func TestSearchCorpus(t *testing.T) {
	ix := corpusIndex(t)
	for _, q := range []searchQuestion{
		{repo: "openshift/cluster-monitoring-operator", pr: 2729, text: "ksm deny list typo"},
		{repo: "openshift/cluster-api-provider-libvirt", pr: 205, text: "libvirt memory leak"},
	} {
		if !q.answered(t, ix, 3) {
			t.Errorf("%q does not have %s#%d in the top three", q.text, q.repo, q.pr)
		}
	}

	// Ranking was tuned on all of these, so they only guard against a loss.
	for name, reached := range map[string]int{"questions": 115, "symptoms": 152} {
		questions, answered := searchQuestions(t, name), 0
		for _, q := range questions {
			if q.answered(t, ix, 5) {
				answered++
			}
		}
		t.Logf("%s: %d of %d in the top five", name, answered, len(questions))
		if answered < reached {
			t.Errorf("%s: %d are answered, and %d have been", name, answered, reached)
		}
	}

	_, unpacked := rig.Corpus(t)
	fixed := fixedNotes(t, ix, searchIngest(t, t.TempDir(), "", unpacked+"/notes"))
	t.Run("descriptions as questions", func(t *testing.T) { testDescriptions(t, ix, fixed) })
	t.Run("bugs that only the notes name", func(t *testing.T) {
		testPlacing(t, corpusIndex(t, "notes"), fixed)
	})
}

// fixedNotes returns what the notes in one index say is fixed in the releases of another, by bug.
func fixedNotes(t *testing.T, ix, notes *index.Index) (fixed []query.Note) {
	var versions []string
	for _, stream := range ix.Streams() {
		versions = append(versions, stream.String()+".0")
	}
	for _, release := range ix.Releases() {
		versions = append(versions, release.Version)
	}
	for _, version := range slices.Compact(slices.Sorted(slices.Values(versions))) {
		all, err := query.NotesOfRelease(notes, version)
		rig.Must(t, err)
		fixed = append(fixed, slices.DeleteFunc(all, func(n query.Note) bool { return n.KnownIssue || len(n.Bugs) == 0 })...)
	}
	return fixed
}

// testDescriptions asks for each bug that a commit names by the symptom that Red Hat's writers gave it.
func testDescriptions(t *testing.T, ix *index.Index, fixed []query.Note) {
	asked, answered := 0, 0
	for _, note := range fixed {
		symptom, _, hasCure := strings.Cut(strings.ReplaceAll(note.Text, "With this update", "With this release"), "With this release")
		answer, err := query.Which(t.Context(), ix, note.Bugs[0], query.WhichOptions{})
		rig.Must(t, err)
		if !hasCure || symptom == "" || len(answer.Matches) == 0 {
			continue
		}
		asked++
		isTheFix := func(hit query.Hit) bool { return slices.Contains(hit.Issues, note.Bugs[0]) }
		if slices.ContainsFunc(searchFor(t, ix, symptom, query.SearchOptions{Limit: 5}).Hits, isTheFix) {
			answered++
		}
	}
	t.Logf("%d of %d in the top five", answered, asked)
	if asked < 500 || answered*100 < asked*70 {
		t.Errorf("%d of %d are answered, want 70%% of at least 500", answered, asked)
	}
}

func testPlacing(t *testing.T, ix *index.Index, fixed []query.Note) {
	asked, placed := 0, 0
	for _, note := range fixed {
		answer, err := query.Which(t.Context(), ix, note.Bugs[0], query.WhichOptions{})
		rig.Must(t, err)
		if len(answer.Matches) > 0 {
			continue
		}
		asked++
		first := strings.Replace(note.Release, "4.18.0", "4.18.1", 1) // 4.18 was first published as 4.18.1
		if slices.ContainsFunc(answer.Streams, func(v query.Verdict) bool { return v.Status == query.Present && v.First == first }) {
			placed++
		}
	}
	t.Logf("%d of %d are placed in their release", placed, asked)
	if asked < 300 || placed*100 < asked*95 {
		t.Errorf("%d of %d are placed, want 95%% of at least 300", placed, asked)
	}
}

func BenchmarkSearchCorpus(b *testing.B) {
	ix := corpusIndex(b)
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
