package query_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// searchIngest adds sources to the index in dir, and opens what results.
func searchIngest(t testing.TB, dir, gitDir string, sources ...string) *index.Index {
	t.Helper()
	return searchWrite(t, dir, func(w *index.Writer) error {
		_, err := ingest.Sources(t.Context(), w, sources, ingest.Options{Offline: true, GitDir: gitDir})
		return err
	})
}

func searchWrite(t testing.TB, dir string, write func(*index.Writer) error) *index.Index {
	t.Helper()
	w, err := index.OpenWriter(t.Context(), dir, index.WriterOptions{})
	rig.Must(t, err)
	defer w.Close()
	rig.Must(t, write(w))
	rig.Must(t, w.Publish(t.Context()))
	ix, err := index.Open(dir)
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, ix.Close()) })
	return ix
}

// searchHistory invents two repositories and three releases below dir. It calls
// released with each release's directory, before it writes what came later.
func searchHistory(dir string, released func(string)) (gitDir string) {
	gitDir = filepath.Join(dir, "git")
	net, disk := rig.NewRepo(gitDir+"/github.com/example/net"), rig.NewRepo(gitDir+"/github.com/example/disk")
	release := func(version, branch string) {
		released(rig.Payload{Version: version, Images: []rig.Component{
			{Name: "tunnel-agent", Source: "https://github.com/example/net", Commit: net.Tip(branch)},
			{Name: "snapshotter", Source: "https://github.com/example/disk", Commit: disk.Tip(branch)},
		}}.WriteDir(filepath.Join(dir, version)))
	}
	says := func(message string) rig.Object { return rig.Object{Message: message + "\n"} }
	for _, repo := range []*rig.Repo{net, disk} {
		repo.Commit("main", "Start "+filepath.Base(repo.Dir))
	}
	net.Merge("main", 1, "a/one", "Log each retry")
	net.Set("release-4.1", net.Tip("main"))
	disk.Set("release-4.1", disk.Tip("main"))
	release("4.1.0", "release-4.1")

	leak := rig.Object{Authored: net.Clock, Message: "Close the sockets\n\nThe node ran out of memory within a week.\n"}
	net.Merge("main", 2, "a/close-sockets-after-each-sync", "OCPBUGS-56568: Fix a memory leak", leak)
	net.Merge("release-4.1", 3, "openshift-cherrypick-robot/cherry-pick-2-to-release-4.1", "[release-4.1] OCPBUGS-61207: Fix a memory leak", leak)
	disk.Merge("release-4.1", 50, "a/two", "Wait longer before a retry of a detach that the cloud has throttled")
	release("4.1.1", "release-4.1")

	net.Merge("main", 4, "a/three", "Leak less memory in tests")
	net.Merge("main", 5, "a/four", "Follow up", says("Add a test\n\nThis is related to OCPBUGS-56568, but no fix of it."))
	net.Merge("main", 6, "a/CVE-2025-1111", "Escape the header")
	net.Merge("main", 7, "a/five", "CVE-2025-2222: Bound the parser")
	net.Merge("main", 8, "a/six", "Tidy the routes", says("Sort routes\n\n"+strings.Repeat("Many words come first.\n", 99)+"\nFixes: OCPBUGS-70001"))
	net.Merge("main", 9, "a/seven", "Bug 2001001: Report a peer that is not up")
	net.Merge("main", 10, "a/eight", "Speed up, do not sleep")
	net.Merge("main", 11, "a/nine", "NET-40: Retry, retry, retry")
	disk.Merge("main", 51, "a/ten", "OCPBUGS-80001: Recreate the secret if it is not found")
	disk.Merge("main", 52, "a/eleven", "Stop yamlkit from hanging on documents that have very many anchors")
	for i := range 30 {
		disk.Merge("main", 100+i, fmt.Sprint("dependabot/dependabot/yamlkit-1.", i), fmt.Sprint("Bump yamlkit to 1.", i))
	}
	var upstream []rig.Object
	for i := range 50 {
		upstream = append(upstream, says(fmt.Sprintf("Polish widget %d (#%d)", i, 900+i)))
	}
	upstream[20], upstream[30] = says("Honour fsGroup on block volumes (#920)"), says("UPSTREAM: <carry>: OCPBUGS-90001: Trim labels")
	disk.Clock = disk.Clock.AddDate(1, 0, 0)
	disk.Merge("main", 53, "a/rebase", "Rebase on 1.30", upstream...)
	release("4.2.0", "main")
	return gitDir
}

// searchIndex returns an index of all of searchHistory.
func searchIndex(t *testing.T) *index.Index {
	var releases []string
	gitDir := searchHistory(t.TempDir(), func(dir string) { releases = append(releases, dir) })
	return searchIngest(t, t.TempDir(), gitDir, releases...)
}

func searchFor(t testing.TB, ix *index.Index, text string, o query.SearchOptions) *query.Results {
	t.Helper()
	results, err := query.Search(t.Context(), ix, text, o)
	if err != nil {
		t.Fatalf("search for %.80q: %v", text, err)
	}
	return results
}

// searchLabels returns the hits' pull requests, as in "#2 #4".
func searchLabels(results *query.Results) string {
	var labels []string
	for _, hit := range results.Hits {
		labels = append(labels, hit.Label())
	}
	return strings.Join(labels, " ")
}

// searchMarks returns a line with braces around what matches.
func searchMarks(line []query.Text) (text string) {
	for _, piece := range line {
		if piece.Match {
			piece.Text = "{" + piece.Text + "}"
		}
		text += piece.Text
	}
	return text
}
