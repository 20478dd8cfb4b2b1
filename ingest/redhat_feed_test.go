package ingest_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// redHatCopy returns a copy of the feed with some errata, and the VEX file of CVE-2026-0001 in vexDir.
func redHatCopy(vexDir string, errata ...rig.CSAF) map[string][]byte {
	files := map[string][]byte{}
	for _, e := range errata {
		files["advisories/"+e.Path()] = e.JSON()
		files["advisories/changes.csv"] = append(files["advisories/changes.csv"], rowOf(e)...)
	}
	if vexDir != "" {
		vex := vexOf(1, 1)
		files[vexDir+"/"+vex.Path()], files[vexDir+"/changes.csv"] = vex.JSON(), rowOf(vex)
	}
	return files
}

func TestNoRowOfRedHatsIsSkipped(t *testing.T) {
	t.Parallel()
	s, dir := serveFeed(t), t.TempDir()
	follow := func(files map[string][]byte, gaps string, want ...string) {
		t.Helper()
		s.follow(t, dir, ingest.Feed{Name: fact.FeedRedHat}, files, -1)
		if got, gotGaps := errataIn(t, dir), gapsIn(t, dir); !slices.Equal(got, want) || gotGaps != gaps {
			t.Errorf("it has %q, and the gaps %q", got, gotGaps)
		}
	}
	future := kernelErratum(3, 1)
	future.Updated = time.Now().AddDate(50, 0, 0)
	withoutVEX := redHatCopy("", kernelErratum(1, 9))
	follow(withoutVEX, "redhat VEX", "1: day 9")
	follow(redHatCopy("vex", kernelErratum(1, 9)), "", "1: day 9")

	// A row from the future, and then a row that comes late.
	errata := []string{"1: day 9", "3: day 1"}
	follow(redHatCopy("vex", kernelErratum(1, 9), future), "", errata...)
	errata = []string{"1: day 9", "2: day 2", "3: day 4"}
	follow(redHatCopy("vex", kernelErratum(1, 9), kernelErratum(2, 2), kernelErratum(3, 4)), "", errata...)

	// A mirror has the new list, but for a while the old file.
	current := redHatCopy("vex", kernelErratum(1, 9), kernelErratum(2, 5), kernelErratum(3, 4))
	lagging := maps.Clone(current)
	lagging["advisories/"+kernelErratum(2, 2).Path()] = kernelErratum(2, 2).JSON()
	follow(lagging, "redhat errata", errata...)
	follow(current, "", "1: day 9", "2: day 5", "3: day 4")
}

func TestAListThatIsCutOffIsAGap(t *testing.T) {
	t.Parallel()
	dir, files := t.TempDir(), redHatCopy("vex-feed", kernelErratum(1, 1))
	files["vex-feed/changes.csv"] = files["vex-feed/changes.csv"][:30]
	ingestAny(t, dir, onDisk(t, files, time.Now()))
	if got := gapsIn(t, dir); got != "redhat VEX" {
		t.Errorf("the gaps are %q", got)
	}
}

func TestADeletionMayComeBeforeItsFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "deletions.csv", rowOf(kernelErratum(1, 5))))
	indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "all.tar.zst", archiveOf(t, kernelErratum(1, 1), kernelErratum(2, 1))))
	if got := errataIn(t, dir); !slices.Equal(got, []string{"2: day 1"}) {
		t.Error(got)
	}
}

func TestAFileOfVEXFeedReplacesALaterOneOfVEX(t *testing.T) {
	t.Parallel()
	s, dir, later := serveFeed(t), t.TempDir(), vexOf(1, 9)
	indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "old.json", later.JSON()))
	s.follow(t, dir, ingest.Feed{Name: fact.FeedRedHat}, redHatCopy("vex-feed", kernelErratum(1, 1)), -1)
	if b, err := indexed.Open(t, dir).Bulletin(later.ID); err != nil || b.Updated.Day() != 1 {
		t.Errorf("got %+v, %v", b, err)
	}
}

func TestAnArchiveThatIsCutOffIsAGapUntilItComesWhole(t *testing.T) {
	t.Parallel()
	dir, whole := t.TempDir(), tarOf(t, 1, map[string][]byte{"1.json": kernelErratum(1, 1).JSON(), "2.json": kernelErratum(2, 1).JSON()})
	for _, step := range []struct {
		content []byte
		gaps    string
	}{{whole[:len(whole)-2000], "redhat errata"}, {whole, ""}} {
		ingestAny(t, dir, saved(t, t.TempDir(), "all", step.content))
		if got := gapsIn(t, dir); got != step.gaps {
			t.Errorf("the gaps are %q, want %q", got, step.gaps)
		}
	}
}

func TestWhatIsDiscardedAsDamagedIsAGapAndComesBack(t *testing.T) {
	t.Parallel()
	s := serveFeed(t)
	for _, p := range []publisher{goPublisher, redHatPublisher} {
		files := p.files(t, 2)
		files["all.tar"] = tarOf(t, 1, files)
		for victim := range 3 { // the feed's records, where they came from, and the record of the copies
			dir, feed := t.TempDir(), ingest.Feed{Name: p.feed, URL: p.url}
			s.follow(t, dir, feed, files, -1)
			want, _ := p.knownTo(t, dir)
			sets, err := filepath.Glob(filepath.Join(dir, "data", "facts-*"))
			rig.Must(t, err)
			rig.Must(t, errors.Join(os.Remove(sets[victim]), os.WriteFile(sets[victim], []byte("damaged"), 0o644)))
			indexed.Write(t, dir, func(w *index.Writer) error {
				_, err := w.Reindex(t.Context(), index.ReindexOptions{DiscardDamaged: true})
				return err
			})
			if !strings.HasPrefix(gapsIn(t, dir), p.feed) {
				t.Errorf("%s, file %d: there is no gap", p.feed, victim)
			}
			s.follow(t, dir, feed, files, -1)
			if got, isWary := p.knownTo(t, dir); isWary || !slices.Equal(got, want) {
				t.Errorf("%s, file %d: it has %v, and the gaps %q", p.feed, victim, got, gapsIn(t, dir))
			}
		}
	}
}
