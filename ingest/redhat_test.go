package ingest_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// kernelErratum fixes CVE-2026-000N, and was updated on a day of March.
func kernelErratum(n, day int) rig.CSAF {
	return rig.CSAF{
		ID: fmt.Sprint("RHSA-2026:000", n), Title: fmt.Sprint("day ", day), Updated: time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC),
		Rows: []rig.CSAFRow{{CVE: fmt.Sprint("CVE-2026-000", n), Status: "fixed", Product: rig.EUS("9.4"), PURLs: rig.RPMs("5.14.0-9.el9_4", "kernel", "kernel-core")}},
	}
}

func errataIn(t *testing.T, dir string) (titles []string) {
	ix := indexed.Open(t, dir)
	for n := range 9 {
		b, err := ix.Bulletin(fmt.Sprint("RHSA-2026:000", n))
		rig.Must(t, err)
		flaw, err := ix.Flaw(fmt.Sprint("CVE-2026-000", n))
		rig.Must(t, err)
		if (b == nil) != (flaw == nil) {
			t.Errorf("erratum %d is %v, and its CVE %v", n, b, flaw)
		} else if b != nil {
			titles = append(titles, fmt.Sprint(n, ": ", b.Title))
		}
	}
	return titles
}

func archiveOf(t *testing.T, documents ...rig.CSAF) []byte {
	var packed bytes.Buffer
	compressor, err := zstd.NewWriter(&packed)
	rig.Must(t, err)
	archive := tar.NewWriter(compressor)
	for _, d := range documents {
		rig.Must(t, archive.WriteHeader(&tar.Header{Name: d.Path(), Size: int64(len(d.JSON())), Mode: 0o644}))
		_, err := archive.Write(d.JSON())
		rig.Must(t, err)
	}
	rig.Must(t, archive.Close())
	rig.Must(t, compressor.Close())
	return packed.Bytes()
}

func TestBadCSAFIsNamedAndLosesNothing(t *testing.T) {
	files, dir, later := t.TempDir(), t.TempDir(), string(kernelErratum(1, 9).JSON())
	indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "all.tar.zst", archiveOf(t, kernelErratum(1, 2), kernelErratum(1, 1))))
	saved(t, files, "good.json", kernelErratum(2, 1).JSON())
	want := map[string]string{
		saved(t, files, "cut.json", []byte(later[:len(later)-9])):                                 "cut off",
		saved(t, files, "rhsa-2026_0001.json", []byte(later[:9])):                                 "cut off",
		saved(t, files, "next.json", []byte(strings.Replace(later, `"2.0"`, `"3.0"`, 1))):         `CSAF "3.0"`,
		saved(t, files, "other.json", []byte(strings.Replace(later, "www.redhat", "example", 1))): "only Red Hat's",
	}
	report := ingestAny(t, dir, files)
	for _, failure := range report.Failures {
		if !strings.Contains(failure.Cause, want[failure.Name]) {
			t.Errorf("%v, want %q", failure, want[failure.Name])
		}
	}
	if got := errataIn(t, dir); len(report.Failures) != len(want) || !slices.Equal(got, []string{"1: day 2", "2: day 1"}) {
		t.Errorf("the index has %q, after %v", got, report.Failures)
	}
}

func TestRedHatsFeedIsTakenOnceAndThenFollowed(t *testing.T) {
	site, dir, traffic := t.TempDir(), t.TempDir(), new(rig.Traffic)
	advisories := filepath.Join(site, "advisories")
	rig.Must(t, os.MkdirAll(filepath.Join(advisories, "2026"), 0o755))
	edits := 0
	publish := func(list string, documents ...rig.CSAF) {
		rows := ""
		for _, d := range documents {
			saved(t, advisories, d.Path(), d.JSON())
			rows += fmt.Sprintf("%q,%q\n", d.Path(), d.Date().Format(time.RFC3339))
		}
		edits++
		rig.Must(t, os.Chtimes(saved(t, advisories, list, []byte(rows)), time.Time{}, time.Unix(int64(edits), 0)))
	}
	rig.Must(t, os.Mkdir(filepath.Join(site, "vex-feed"), 0o755))
	saved(t, site, "vex-feed/changes.csv", nil)
	url := rig.Serve(t, traffic.Watch(http.FileServer(http.Dir(site))))
	follow := func(failures int, downloads string, want ...string) {
		t.Helper()
		indexed.Write(t, dir, func(w *index.Writer) error {
			report, err := ingest.Backfill(t.Context(), w, nil, ingest.Options{Feeds: []ingest.Feed{{Name: "redhat", URL: url}}})
			if len(report.Failures) != failures {
				t.Errorf("failures: %v", report.Failures)
			}
			return err
		})
		var got []string
		for _, request := range traffic.Take() {
			if strings.HasSuffix(request, ".json") || strings.HasSuffix(request, ".zst") {
				got = append(got, filepath.Base(request))
			}
		}
		slices.Sort(got)
		if held := errataIn(t, dir); strings.Join(got, " ") != downloads || !slices.Equal(held, want) {
			t.Errorf("it downloaded %q, and has %q", got, held)
		}
	}
	other := kernelErratum(8, 1)
	other.Rows[0].Product.CPE = "cpe:/a:redhat:satellite:6.14::el8"
	saved(t, advisories, "archive_latest.txt", []byte("all.tar.zst\n"))
	saved(t, advisories, "all.tar.zst", archiveOf(t, kernelErratum(1, 1), kernelErratum(2, 1), other))

	publish("changes.csv", kernelErratum(3, 2), kernelErratum(1, 1), kernelErratum(2, 1), other)
	follow(0, "all.tar.zst rhsa-2026_0003.json", "1: day 1", "2: day 1", "3: day 2")
	follow(0, "", "1: day 1", "2: day 1", "3: day 2")

	publish("changes.csv", kernelErratum(1, 5), kernelErratum(4, 3), kernelErratum(3, 2), other)
	publish("deletions.csv", kernelErratum(2, 4))
	saved(t, advisories, kernelErratum(4, 3).Path(), []byte("{"))
	follow(2, "rhsa-2026_0001.json rhsa-2026_0004.json", "1: day 5", "3: day 2") // the file, and the copy

	saved(t, advisories, kernelErratum(4, 3).Path(), kernelErratum(4, 3).JSON())
	follow(0, "rhsa-2026_0004.json", "1: day 5", "3: day 2", "4: day 3")

	indexed.Ingest(t, dir, "", filepath.Join(advisories, "all.tar.zst")) // brings nothing back
	follow(0, "", "1: day 5", "3: day 2", "4: day 3")
}
