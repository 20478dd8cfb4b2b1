package index_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

const format1 = "../testdata/formats/1"

// factsOf returns an index's facts. A bundle has nothing else, in a fixed order.
func factsOf(t *testing.T, dir string) string {
	return string(indexed.Export(t, dir, index.ExportOptions{}))
}

func formatOf(t *testing.T, dir string) int {
	ix, err := index.Open(dir)
	rig.Must(t, err)
	defer ix.Close()
	return ix.Stats().Format
}

func TestAKilledMigrationLosesNothing(t *testing.T) {
	start := copyOf(t, format1+"/index")
	facts := factsOf(t, start)
	if formatOf(t, start) != 1 {
		t.Fatal("reading it changed its format")
	}
	breakEachStep(t, start, 30, func(w *index.Writer) error { return w.Publish(t.Context()) }, func(dir string, failure error) {
		if factsOf(t, dir) != facts {
			t.Fatalf("facts were lost after %v", failure)
		}
		indexed.MustAnswer(t, dir)
		indexed.Write(t, dir, func(*index.Writer) error { return nil })
		ix := indexed.Open(t, dir)
		if stats := ix.Stats(); stats.Format != 3 || stats.Outdated || stats.Bytes != sizeOf(t, dir) || factsOf(t, dir) != facts {
			t.Fatalf("the next write after %v left %+v", failure, stats)
		}
	})
}

func TestABundleOfFormat1IsABase(t *testing.T) {
	old, err := os.ReadFile(format1 + "/bundle.reldex")
	rig.Must(t, err)
	source, site := copyOf(t, format1+"/index"), t.TempDir()
	indexed.Write(t, source, addRelease(&index.Release{Summary: index.Summary{Version: "4.3.2", Form: index.FormReferences}}))
	mustImport(t, site, old)
	if delta := mustImport(t, site, indexed.Export(t, source, since(old))); delta.Releases != 1 || delta.Commits != 0 {
		t.Errorf("the delta has more than what is new: %+v", delta)
	}
	if factsOf(t, site) != factsOf(t, source) {
		t.Error("the two do not add up to the whole")
	}
}

// The release of format 1 wrote with-hotfix, and filed 4.1.1-assembly.art1 before 4.1.1.
// It has the images of 4.1.0. The delta has the sample's other releases.
func TestAHotfixLeavesItsStream(t *testing.T) {
	dir := copyOf(t, format1+"/with-hotfix/index")
	for _, when := range []string{"as it stands", "migrated"} {
		ix := indexed.Open(t, dir)
		var got []string
		for position, summary := range ix.Releases() {
			r, err := ix.Release(position)
			rig.Must(t, err)
			withImage, err := ix.WithImage(r.Images[0].Digest())
			if err != nil || r.Summary != summary || !slices.Contains(withImage, position) {
				t.Errorf("%s: position %d has %v and %v, and its image is in %v: %v", when, position, summary, r.Summary, withImage, err)
			}
			got = append(got, summary.Version)
		}
		answer, err := query.Which(t.Context(), ix, "OCPBUGS-101", query.WhichOptions{})
		rig.Must(t, err)
		for _, stream := range ix.Streams() {
			got = append(got, fmt.Sprint(stream.Stream, "=", stream.Releases))
		}
		for _, verdict := range answer.Streams {
			if verdict.First != "" {
				got = append(got, "first="+verdict.First)
			}
		}
		if want := "4.1.0 4.1.1 4.1.2 4.1.1-assembly.art1 4.1=3 4.1-hotfix=1 first=4.1.1"; strings.Join(got, " ") != want {
			t.Errorf("%s: got %v", when, got)
		}
		indexed.Write(t, dir, func(*index.Writer) error { return nil })
	}
	delta, err := os.ReadFile(format1 + "/with-hotfix/delta.reldex")
	rig.Must(t, err)
	if imported := mustImport(t, dir, delta); imported.Base == "" || len(indexed.Open(t, dir).Releases()) != 10 {
		t.Errorf("a delta of format 1 gave %+v", imported)
	}
}
