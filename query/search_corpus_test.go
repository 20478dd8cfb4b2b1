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

// rowsOf returns the lines of a file of questions in testdata, each cut into some fields.
func rowsOf(t testing.TB, name string, fields int) (rows [][]string) {
	content, err := os.ReadFile("testdata/" + name + ".tsv")
	rig.Must(t, err)
	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		row := strings.Split(strings.TrimSpace(line), "\t")
		if len(row) != fields {
			t.Fatalf("%q has not %d fields", line, fields)
		}
		rows = append(rows, row)
	}
	return rows
}

func searchQuestions(t testing.TB, name string) (questions []searchQuestion) {
	for _, row := range rowsOf(t, name, 3) {
		pr, err := strconv.Atoi(row[1])
		rig.Must(t, err)
		questions = append(questions, searchQuestion{row[0], pr, row[2]})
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

	// These are the set to tune on, so they only guard against a loss. See [BenchmarkUnseenDescriptions].
	for name, percent := range map[string]int{"questions": 90, "symptoms": 74} {
		questions, answered := searchQuestions(t, name), 0
		for _, q := range questions {
			if q.answered(t, ix, 5) {
				answered++
			}
		}
		t.Logf("%s: %d of %d in the top five", name, answered, len(questions))
		if answered*100 < percent*len(questions) {
			t.Errorf("%s: want %d%%", name, percent)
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
func fixedNotes(t testing.TB, ix, notes *index.Index) (fixed []query.Note) {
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

// symptomOf returns what Red Hat's writers say of a bug before they tell of its cure, or "".
func symptomOf(note query.Note) string {
	symptom, _, hasCure := strings.Cut(strings.ReplaceAll(note.Text, "With this update", "With this release"), "With this release")
	if !hasCure {
		return ""
	}
	return symptom
}

// askBySymptom searches for each bug that a commit names, and counts how often its fix is in the top five.
func askBySymptom(t testing.TB, ix *index.Index, fixed []query.Note) (answered, asked, weak int) {
	for _, note := range fixed {
		answer, err := query.Which(t.Context(), ix, note.Bugs[0], query.WhichOptions{})
		rig.Must(t, err)
		if symptomOf(note) == "" || len(answer.Matches) == 0 {
			continue
		}
		asked++
		results := searchFor(t, ix, symptomOf(note), query.SearchOptions{Limit: 5})
		if slices.ContainsFunc(results.Hits, func(hit query.Hit) bool { return slices.Contains(hit.Issues, note.Bugs[0]) }) {
			answered++
		}
		if results.Weak {
			weak++
		}
	}
	t.Logf("%d of %d in the top five, and %d weak", answered, asked, weak)
	return answered, asked, weak
}

func testDescriptions(t *testing.T, ix *index.Index, fixed []query.Note) {
	answered, asked, weak := askBySymptom(t, ix, fixed)
	if asked < 500 || answered*100 < asked*72 || weak*100 > asked {
		t.Errorf("want 72%% of at least 500 in the top five, and no more than 1%% weak")
	}
}

// BenchmarkUnseenDescriptions gives the figure to report. RELDEX_UNSEEN_NOTES names a directory
// with the release notes of other streams than the corpus has. Never tune on those.
func BenchmarkUnseenDescriptions(b *testing.B) {
	dir := os.Getenv("RELDEX_UNSEEN_NOTES")
	if dir == "" {
		b.Skip("RELDEX_UNSEEN_NOTES is not set")
	}
	ix := corpusIndex(b)
	_, unpacked := rig.Corpus(b)
	isSeen := map[string]bool{} // a backport's note may repeat one of another stream
	for _, note := range fixedNotes(b, ix, searchIngest(b, b.TempDir(), "", unpacked+"/notes")) {
		isSeen[symptomOf(note)] = true
	}
	unseen := slices.DeleteFunc(fixedNotes(b, ix, searchIngest(b, b.TempDir(), "", dir)), func(n query.Note) bool { return isSeen[symptomOf(n)] })
	for b.Loop() {
		answered, asked, _ := askBySymptom(b, ix, unseen)
		b.ReportMetric(100*float64(answered)/float64(asked), "%-in-top-five")
	}
}

func TestSearchCorpusFindsRisks(t *testing.T) {
	ix, rows, found := corpusIndex(t, "graph-data"), rowsOf(t, "risks", 2), 0
	for _, row := range rows {
		isTheRisk := func(risk query.RiskHit) bool { return risk.Name == row[0] }
		if slices.ContainsFunc(searchFor(t, ix, row[1], query.SearchOptions{Limit: 1}).Risks, isTheRisk) {
			found++
		}
	}
	t.Logf("%d of %d in the top three", found, len(rows))
	if len(rows) < 50 || found*10 < len(rows)*8 {
		t.Error("want eight in ten of at least 50")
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
