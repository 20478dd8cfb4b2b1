package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

const notesOf41 = `# Red Hat OpenShift Container Platform 4.1 release notes

# Known issues

* Tunnels wobble under moonlight. As a workaround, draw the curtains. (OCPBUGS-40001)

# Asynchronous errata updates

## RHBA-2025:1001 - Red Hat OpenShift Container Platform 4.1.1 bug fix update

Issued: 5 March 2025

### Bug fixes

* Previously, workers grew sluggish. With this release, they stay brisk. (OCPBUGS-61207)
* Previously, the kernel sang. With this release, it is quiet. (OCPBUGS-40002)
* Previously, the clock yawned. With this release, it is awake.
`

const advisoryOfYamlkit = `{"schema_version": "1.3.1", "id": "GO-2025-0001", "modified": "2025-03-01T00:00:00Z", "summary": "Quadratic parsing of aliases",
	"affected": [{"package": {"name": "example.test/yamlkit", "ecosystem": "Go"}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}]}]}`

// notesIndex is searchIndex with release notes and an advisory.
func notesIndex(t *testing.T) *index.Index {
	facts := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(facts, "saved.txt"), []byte(notesOf41), 0o644))
	rig.Must(t, os.WriteFile(filepath.Join(facts, "advisory.json"), []byte(advisoryOfYamlkit), 0o644))
	sources := []string{facts}
	gitDir := searchHistory(t.TempDir(), func(dir string) { sources = append(sources, dir) })
	return searchIngest(t, t.TempDir(), gitDir, sources...)
}

func firstReleases(verdicts []query.Verdict) (firsts []string) {
	for _, v := range verdicts {
		firsts = append(firsts, v.First)
	}
	return firsts
}

func TestNotesAreSearched(t *testing.T) {
	ix := notesIndex(t)
	for _, c := range []struct {
		text string
		o    query.SearchOptions
		want string
	}{
		{"sluggish workers", query.SearchOptions{}, "OCPBUGS-61207 [4.1.1 4.2.0]"},
		{"sluggish workers", query.SearchOptions{Repo: "disk"}, ""},
		{`"kernel sang"`, query.SearchOptions{}, "OCPBUGS-40002 [4.1.1]"},
		{"OCPBUGS-40002", query.SearchOptions{FixedAfter: "4.1.0"}, "OCPBUGS-40002 [4.1.1]"},
		{"clock yawned", query.SearchOptions{}, " [4.1.1]"},
		{"moonlight", query.SearchOptions{Stream: "4.1"}, "OCPBUGS-40001 []"},
		{"moonlight", query.SearchOptions{To: "4.1.1"}, ""},
		{"quadratic aliases", query.SearchOptions{}, "lead GO-2025-0001"},
	} {
		results := searchFor(t, ix, c.text, c.o)
		var got []string
		for _, hit := range results.Hits {
			got = append(got, fmt.Sprint(hit.Subject, " ", firstReleases(hit.Streams)))
		}
		for _, lead := range results.Leads {
			got = append(got, "lead "+lead.Subject)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%q with %+v finds %q, want %q", c.text, c.o, got, c.want)
		}
	}
}

func TestNotesDescribeAndPlaceBugs(t *testing.T) {
	ix := notesIndex(t)
	for _, c := range []struct {
		bug, in, summary, workaround string
		want                         query.Standing
	}{
		{"OCPBUGS-56568", "4.2.0", "Workers grew sluggish.", "", query.Present},
		{"OCPBUGS-40002", "4.1.1", "The kernel sang.", "", query.Present},
		{"OCPBUGS-40002", "4.1.0", "The kernel sang.", "", query.Absent},
		{"OCPBUGS-40001", "4.1.1", "Tunnels wobble under moonlight.", "As a workaround, draw the curtains.", query.Absent},
	} {
		answer, err := query.Which(t.Context(), ix, c.bug, query.WhichOptions{In: c.in})
		rig.Must(t, err)
		if answer.In.Status != c.want || len(answer.Notes) != 1 || answer.Notes[0].Summary != c.summary || answer.Notes[0].Workaround != c.workaround {
			t.Errorf("%s in %s is %s with the notes %+v, want %+v", c.bug, c.in, answer.In.Status, answer.Notes, c)
		}
	}
	answer, err := query.Which(t.Context(), ix, "RHBA-2025:1001", query.WhichOptions{})
	rig.Must(t, err)
	if len(answer.Streams) != 1 || answer.Streams[0].First != "4.1.1" || !strings.HasSuffix(answer.Streams[0].Errata, "/RHBA-2025:1001") {
		t.Errorf("the erratum of a heading gives %+v", answer.Streams)
	}
}
