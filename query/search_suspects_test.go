package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// troubledIndex has an update, from 4.1.0 to 4.1.1, that brings much trouble with mounts. 4.1.2 and 4.1.3 mend some.
func troubledIndex(t *testing.T) *index.Index {
	dir, gitDir := t.TempDir(), t.TempDir()
	disk := rig.NewRepo(gitDir + "/github.com/example/disk")
	var versions []string
	release := func(version, nfsVersion, gateState string) {
		gates := "kind: FeatureGate\nmetadata: {name: cluster, annotations: {include.release.openshift.io/self-managed-high-availability: \"true\"}}\n" +
			"status: {featureGates: [{" + gateState + ": [{name: LazyMount}, {name: DarkTheme}]}]}\n"
		rig.Payload{
			Version: version, Previous: versions, Extra: map[string][]byte{"0000_50_cluster-config-api_featureGate-SelfManagedHA-Default.yaml": []byte(gates)},
			Images: []rig.Component{{Name: "disk", Source: "https://github.com/example/disk", Commit: disk.Tip("main")}},
		}.WriteDir(filepath.Join(dir, version))
		versions = append(versions, version)
		rpms := fmt.Sprintf("kernel-5.14.0-1.el9.x86_64\nnfs-utils-%s-1.el9.x86_64\nvim-minimal-%[1]s-1.el9.x86_64\n", nfsVersion)
		rig.Must(t, os.WriteFile(filepath.Join(dir, version+".txt"), []byte(rpms), 0o644))
	}
	ship := func(version string) {
		disk.SetFiles(map[string]string{"go.mod": "module example.com/disk\ngo 1.22\nrequire (\n\tk8s.io/mount-utils " + version + "\n\tgopkg.in/yaml.v1 " + version + "\n)\n"})
	}
	ship("v1.0.0")
	disk.Commit("main", "Start")
	disk.Merge("main", 1, "a/one", "OCPBUGS-1: Retry the nfs mount")
	release("4.1.0", "2.5", "disabled")

	ship("v1.1.0")
	cached := disk.Merge("main", 2, "a/two", "Cache each nfs mount")
	disk.Merge("main", 3, "a/three", "Mount nfs in parallel")
	disk.Merge("main", 4, "a/four", "OCPBUGS-4: Log the nfs mount")
	undone := disk.Merge("main", 5, "a/five", "Skip the nfs mount")
	disk.Merge("main", 6, "a/revert-5-five", `Revert "Skip the nfs mount"`, rig.Object{Message: "Undo it\n\nThis reverts commit " + undone + ".\n"})
	release("4.1.1", "2.6", "enabled")

	disk.Merge("main", 7, "a/revert-2-two", `Revert "Cache each nfs mount"`, rig.Object{Message: "Drop the cache\n\nThis reverts commit " + cached + ".\n"})
	disk.Merge("main", 8, "a/eight", "OCPBUGS-4: Log the rest too", rig.Object{Message: "Say more\n\nThis is a follow-up to #4.\n"})
	release("4.1.2", "2.6", "enabled")
	disk.Merge("main", 9, "a/nine", "OCPBUGS-9: Take a lock", rig.Object{
		Message: "Lock the table\n\nTwo workers wrote it at once. This fixes a race that was first seen\nin the spring, and was introduced by #3. Sorry.\n",
	})
	release("4.1.3", "2.6", "enabled")

	files := map[string]string{"graph/version": "1.1.0", "graph/channels/stable-4.1.yaml": "name: stable-4.1\nversions: [4.1.0, 4.1.1, 4.1.2, 4.1.3]\n"}
	for name, rest := range map[string]string{
		"StuckShares": "to: 4.1.1\nfixedIn: 4.1.2\nmessage: Shared NFS volumes cannot be mounted.",
		"SlowShares":  "to: 4.1.3\nmessage: To mount an NFS export may take minutes.",
		"LostClock":   "to: 4.1.1\nmessage: Nodes may lose their time.",
	} {
		files["graph/blocked-edges/"+name+".yaml"] = "name: " + name + "\nfrom: .*\nurl: https://example.com/\nmatchingRules: [{type: Always}]\n" + rest
	}
	for name, text := range files {
		rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		rig.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return searchIngest(t, t.TempDir(), gitDir, dir)
}

func TestSearchListsSuspects(t *testing.T) {
	t.Parallel()
	results := searchFor(t, troubledIndex(t), "nfs mount", query.SearchOptions{From: "4.1.0", To: "4.1.1"})
	var got []string
	for _, hit := range results.Hits {
		line := hit.Label()
		for _, m := range hit.Mends {
			line += fmt.Sprintf(", %s in %s %t %q", m.Label(), m.Release, m.Reverts, m.Blame)
		}
		got = append(got, line)
	}
	slices.Sort(got)
	for _, p := range results.Packages {
		got = append(got, fmt.Sprint(p.Kind, " ", p.Name, " ", p.From, " ", p.To))
	}
	for _, gate := range results.FeatureGates {
		got = append(got, gate.Name+" "+strings.Join(gate.Changes, "; "))
	}
	for _, risk := range results.Risks {
		got = append(got, risk.Name+" "+risk.In.Take)
	}
	// #1 was there before, and #5 is reverted within the update. #4 counts, though its bug needs #8 too.
	want := []string{
		`#2, #7 in 4.1.2 true ""`,
		`#3, #9 in 4.1.3 false "This fixes a race that was first seen in the spring, and was introduced by #3."`,
		"#4", "#6",
		"rpm nfs-utils 2.5-1.el9 2.6-1.el9", "module k8s.io/mount-utils v1.0.0 v1.1.0",
		"LazyMount Default, SelfManagedHA: Enabled (Changed)",
		"StuckShares 4.1.2",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestSearchFindsRisks(t *testing.T) {
	t.Parallel()
	ix := troubledIndex(t)
	for _, c := range []struct {
		text string
		o    query.SearchOptions
		want string
	}{
		{"nfs disk cannot mount", query.SearchOptions{}, "StuckShares [4.1.1] 4.1.2; SlowShares [4.1.3] "},
		{"nfs mount 4.1.2", query.SearchOptions{}, "StuckShares [4.1.1] 4.1.2 present; SlowShares [4.1.3]  unknown"},
		{"nfs mount", query.SearchOptions{FixedAfter: "4.1.3"}, "SlowShares [4.1.3]  absent"},
		{"nfs mount", query.SearchOptions{Repo: "disk"}, ""},
		{"node lost time", query.SearchOptions{}, "LostClock [4.1.1] "}, // which no commit tells of
	} {
		results := searchFor(t, ix, c.text, c.o)
		var got []string
		for _, risk := range results.Risks {
			line := fmt.Sprint(risk.Name, " ", risk.Streams[0].Releases, " ", risk.Streams[0].FixedIn)
			if risk.In != nil {
				line += " " + string(risk.In.Status)
			}
			got = append(got, line)
		}
		if strings.Join(got, "; ") != c.want || !results.Found() {
			t.Errorf("%q with %+v finds %q, want %q", c.text, c.o, got, c.want)
		}
	}
}

func TestWeakHitsGiveNoAdvice(t *testing.T) {
	t.Parallel()
	ix := searchIndex(t)
	for text, isWeak := range map[string]bool{"memory leak 4.1.0": false, "coffee pot leaks 4.1.0": true} {
		results := searchFor(t, ix, text, query.SearchOptions{})
		hit := results.Hits[0]
		if results.Weak != isWeak || results.Found() == isWeak || hit.Weak != isWeak || (hit.In.Take == "") != isWeak {
			t.Errorf("%q: weak %t, found %t, with %+v", text, results.Weak, results.Found(), hit.In)
		}
	}
	var log strings.Builder
	for i := range 500 {
		fmt.Fprintf(&log, "I0102 handled %c%cword\n", 'a'+i/26, 'a'+i%26)
	}
	results := searchFor(t, ix, log.String()+"E0102 the cloud has throttled a retry of the detach\n", query.SearchOptions{Limit: 1})
	if searchLabels(results) != "#50" || results.Weak {
		t.Errorf("a long log finds %q, weak: %t", searchLabels(results), results.Weak)
	}
}

func TestAFilterThatLeavesNothingCountsWhatItHides(t *testing.T) {
	t.Parallel()
	ix := searchIndex(t)
	if got := searchFor(t, ix, "retry", query.SearchOptions{Year: 1999}); got.Found() || got.Unfiltered == nil || got.Unfiltered.Hits != 3 {
		t.Errorf("got %+v", got)
	}
	if got := searchFor(t, ix, "xqzzy", query.SearchOptions{Year: 1999}); got.Unfiltered != nil {
		t.Errorf("nonsense has %+v without its filter", got.Unfiltered)
	}
}

// checkFacets chooses some values of each facet, and counts what that gives.
func checkFacets(t *testing.T, ix *index.Index, text string, base query.SearchOptions, each int) {
	t.Helper()
	base.Facets, base.Limit = true, 1
	facets := searchFor(t, ix, text, base).Facets
	if facets.Partial || len(facets.Repos) == 0 {
		t.Fatalf("%q has the facets %+v", text, facets)
	}
	base.Facets, base.Limit = false, 1000
	check := func(counts []query.Count, choose func(o *query.SearchOptions, value string)) {
		for _, count := range counts[:min(len(counts), each)] {
			chosen := base
			choose(&chosen, count.Value)
			if got := len(searchFor(t, ix, text, chosen).Hits); got != count.Hits {
				t.Errorf("%q offers %d hits with %+v, and gives %d", text, count.Hits, chosen, got)
			}
		}
	}
	check(facets.Streams, func(o *query.SearchOptions, value string) { o.Stream = value })
	check(facets.Repos, func(o *query.SearchOptions, value string) { o.Repo = value })
	check(facets.Years, func(o *query.SearchOptions, value string) { o.Year, _ = strconv.Atoi(value) })
}

func TestAFacetCountsWhatChoosingItGives(t *testing.T) {
	t.Parallel()
	ix := notesIndex(t)
	for _, text := range []string{"retry", "memory leak", "yamlkit", "snapshotter"} {
		for _, o := range []query.SearchOptions{{}, {Stream: "4.2"}, {Repo: "net"}, {Year: 2025}, {From: "4.1.0", To: "4.2.0"}} {
			checkFacets(t, ix, text, o, 9)
		}
	}
}
