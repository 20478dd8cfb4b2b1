package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// withFiles indexes the world together with some publishers' files, which are given by their paths.
func (w *world) withFiles(files map[string]string) {
	dir, sources := w.t.TempDir(), w.t.TempDir()
	for i, p := range w.payloads {
		p.WriteDir(filepath.Join(sources, fmt.Sprint(i)))
	}
	for path, content := range files {
		path = filepath.Join(sources, path)
		rig.Must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
		rig.Must(w.t, os.WriteFile(path, []byte(content), 0o644))
	}
	indexed.Ingest(w.t, dir, w.gitDir, sources)
	w.ix = indexed.Open(w.t, dir)
}

// expectStandings compares how some releases stand to a subject with words such as "present" and "disputed".
func (w *world) expectStandings(subject string, want map[string]string) {
	w.t.Helper()
	for release, standing := range want {
		answer := w.which(subject, release)
		got := string(answer.In.Status)
		switch {
		case answer.Disputed && answer.In.Status == query.Unknown:
			got = "disputed"
		case answer.NoEvidence:
			got = "no evidence"
		}
		if got != standing {
			w.t.Errorf("%s in %s is %q, want %q", subject, release, got, standing)
		}
	}
}

const disputedNotes = `# Red Hat OpenShift Container Platform 4.1 release notes

# Known issues

* Tunnels wobble under moonlight. (OCPBUGS-50005)

# Asynchronous errata updates

## RHBA-2025:1001 - Red Hat OpenShift Container Platform 4.1.1 bug fix update

Issued: 5 March 2025

### Bug fixes

* Previously, the door stuck. With this release, it opens. (OCPBUGS-50001)
* Previously, the tap dripped. With this release, it is dry. (OCPBUGS-50002)
* Previously, the kernel sang. With this release, it is quiet. (OCPBUGS#50003)
* Previously, the stairs creaked. With this release, they do not. (OCPBUGS-50006)

## RHBA-2025:1002 - Red Hat OpenShift Container Platform 4.1.2 bug fix update

Issued: 12 March 2025

### Known issues

* The lamp still flickers. (OCPBUGS-50004)
* The stairs creak after all. (OCPBUGS-50006)
`

// disputedWorld has release notes that history contradicts in each way.
func disputedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.a.Merge("main", 1, "fork/door", "OCPBUGS-50001: Oil the hinges", patch("Oil the hinges"))
	tap := w.a.Merge("release-4.1", 2, "fork/tap", "OCPBUGS-50002: Tighten the tap", patch("Tighten the tap"))
	w.a.Merge("release-4.1", 3, "fork/undo", "Take it out", undo(tap))
	w.release("4.1.1")
	w.b.Merge("release-4.1", 4, "fork/lamp", "OCPBUGS-50004: Change the bulb", patch("Change the bulb"))
	w.release("4.1.2")
	w.a.Merge("release-4.1", 5, "fork/door", "OCPBUGS-50011: Oil the hinges", patch("Oil the hinges"))
	w.release("4.1.3")
	w.withFiles(map[string]string{"notes.txt": disputedNotes})
	return w
}

func TestTheVendorsWordDoesNotOutweighHistory(t *testing.T) {
	t.Parallel()
	w := disputedWorld(t)
	for bug, want := range map[string]map[string]string{
		"OCPBUGS-50001": {"4.1.0": "absent", "4.1.1": "disputed", "4.1.2": "disputed", "4.1.3": "present", "4.2.0": "no evidence"},
		"OCPBUGS-50002": {"4.1.1": "disputed", "4.1.3": "disputed"},
		"OCPBUGS#50003": {"4.1.0": "absent", "4.1.1": "present", "4.2.0": "no evidence"},
		"OCPBUGS-50004": {"4.1.1": "absent", "4.1.2": "disputed", "4.1.3": "present"},
		"OCPBUGS-50005": {"4.1.0": "absent", "4.1.1": "no evidence"},
		"OCPBUGS-50006": {"4.1.1": "disputed", "4.1.3": "disputed"},
		"org/a#1":       {"4.1.2": "absent", "4.1.3": "present", "4.2.0": "absent"},
	} {
		w.expectStandings(bug, want)
	}
	w.expectIn("OCPBUGS-50001", "4.1.1", query.Unknown, "4.1.3")
	steps := []query.Step{{Release: "4.1.1", Status: query.Unknown, Disputed: true}, {Release: "4.1.3", Status: query.Present}}
	if v := w.expect("OCPBUGS-50001", "4.1.3").Streams[0]; !slices.Equal(v.History, steps) || v.GapBefore {
		t.Errorf("the stream's verdict is %+v", v)
	}
	if v := w.expect("OCPBUGS-50002", "4.1 unknown").Streams[0]; !v.Disputed || v.Vendor.History != query.Reverted {
		t.Errorf("the stream's verdict is %+v", v)
	}
	if note := w.which("OCPBUGS-50005", "4.1.3").In.KnownIssue; note == nil || note.Release != "4.1.0" {
		t.Errorf("the known issue is %+v", note)
	}
	hits := searchFor(t, w.ix, "door stuck", query.SearchOptions{To: "4.1.2"}).Hits
	if len(hits) > 0 {
		t.Errorf("a search finds it fixed in 4.1.2: %+v", hits)
	}
}

func TestBugsHasThoseThatOnlyTheNotesList(t *testing.T) {
	t.Parallel()
	w := disputedWorld(t)
	list, err := query.Bugs(t.Context(), w.ix, "4.1.0", "4.1.1", query.ChangelogOptions{})
	rig.Must(t, err)
	rig.Must(t, list.Describe(t.Context(), w.ix))
	if !slices.Equal(list.IDs, []string{"OCPBUGS-50002", "OCPBUGS-50003"}) || !list.Details[0].In.Disputed || list.Details[0].Title != "Tighten the tap" {
		t.Errorf("the bugs are %+v", list)
	}
	if len(list.Notes) != 1 || !strings.HasSuffix(list.Notes[0], "OCPBUGS-50001, OCPBUGS-50006.") {
		t.Errorf("the notes are %q", list.Notes)
	}
}

func TestATicketThatARiskLinksTo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.a.Merge("release-4.1", 1, "fork/x", "OCPBUGS-7: Keep the routes", patch("Keep the routes"))
	w.release("4.1.1")
	w.release("4.1.2")
	risk := func(name, ticket string) string {
		return fmt.Sprintf("to: 4.1.1\nfrom: .*\nfixedIn: 4.1.2\nurl: https://issues.example.com/browse/%s\nname: %s\nmessage: It breaks.\nmatchingRules:\n- type: Always\n", ticket, name)
	}
	w.withFiles(map[string]string{
		"data/version":                       "1.1.0\n",
		"data/channels/candidate-4.1.yaml":   "name: candidate-4.1\nversions:\n- 4.1.0\n- 4.1.1\n- 4.1.2\n",
		"data/blocked-edges/4.1.1-Lost.yaml": risk("LostPackets", "NET-61"),
		"data/blocked-edges/4.1.1-Gone.yaml": risk("GoneRoutes", "OCPBUGS-7"),
	})
	if answer := w.which("net-61", ""); answer.NoEvidence || answer.Risk == nil || answer.Risk.Name != "LostPackets" {
		t.Errorf("the ticket gives %+v", answer)
	}
	w.expectStandings("NET-61", map[string]string{"4.1.1": "absent", "4.1.2": "present", "4.2.0": "no evidence"})
	w.expectStandings("OCPBUGS-7", map[string]string{"4.1.1": "disputed", "4.1.2": "present"})
}
