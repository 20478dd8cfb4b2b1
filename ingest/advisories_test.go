package ingest_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

// osvEntry is an advisory for example.test/net, which is fixed in 1.2.0.
func osvEntry(id string, day int, more string) string {
	return fmt.Sprintf(`{"schema_version": "1.3.1", "id": %q, "modified": "2025-03-%02dT00:00:00Z", "summary": "Day %[2]d", %s
		"affected": [{"package": {"name": "example.test/net", "ecosystem": "Go"},
		"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "1.2.0"}]}]}]}`, id, day, more)
}

// zipOf packs files, given as name and content in turn.
func zipOf(t *testing.T, files ...string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		w, err := archive.Create(file[0])
		rig.Must(t, err)
		_, err = io.WriteString(w, file[1])
		rig.Must(t, err)
	}
	rig.Must(t, archive.Close())
	return packed.Bytes()
}

// databaseOf returns the files of a whole copy of Go's database, as name and content in turn.
func databaseOf(t *testing.T, day int, entries ...string) []string {
	var files, listed []string
	for _, entry := range entries {
		var head struct{ ID, Modified string }
		rig.Must(t, json.Unmarshal([]byte(entry), &head))
		files, listed = append(files, "ID/"+head.ID+".json", entry), append(listed, fmt.Sprintf(`{"id": %q, "modified": %q}`, head.ID, head.Modified))
	}
	date := fmt.Sprintf(`{"modified": "2025-03-%02dT00:00:00Z"}`, day)
	return append([]string{"index/db.json", date, "index/vulns.json", "[" + strings.Join(listed, ",") + "]"}, files...)
}

func saved(t *testing.T, dir, name string, content []byte) string {
	path := filepath.Join(dir, name)
	rig.Must(t, os.WriteFile(path, content, 0o644))
	return path
}

func advisoriesIn(t *testing.T, dir string) string {
	all, err := indexed.Open(t, dir).Advisories("example.test/net")
	rig.Must(t, err)
	var lines []string
	for _, a := range all {
		lines = append(lines, a.ID+" "+a.Summary)
	}
	return strings.Join(lines, ", ")
}

func ingestAny(t *testing.T, dir string, sources ...string) (report *ingest.Report) {
	indexed.Write(t, dir, func(w *index.Writer) (err error) {
		report, err = ingest.Sources(t.Context(), w, sources, ingest.Options{Offline: true})
		return err
	})
	return report
}

func TestTheLaterCopyOfAdvisoriesWinsInAnyOrder(t *testing.T) {
	files := t.TempDir()
	sources := []string{
		saved(t, files, "old.zip", zipOf(t, databaseOf(t, 1,
			osvEntry("GO-2025-0001", 1, ""), osvEntry("GO-2025-0002", 1, ""), osvEntry("GO-2025-0003", 1, ""))...)),
		saved(t, files, "new.zip", zipOf(t, databaseOf(t, 5,
			osvEntry("GO-2025-0001", 5, ""), osvEntry("GO-2025-0002", 1, `"withdrawn": "2025-03-04T00:00:00Z",`))...)),
		saved(t, files, "own.json", []byte("\ufeff"+osvEntry("GO-2025-0009", 2, ""))),
	}
	for range sources {
		sources = append(sources[1:], sources[0])
		dir := t.TempDir()
		for _, source := range sources {
			indexed.Ingest(t, dir, "", source)
		}
		if got := advisoriesIn(t, dir); got != "GO-2025-0001 Day 5, GO-2025-0009 Day 2" {
			t.Errorf("from %v: %s", sources, got)
		}
	}
}

func TestADirectoryMayHoldReleasesAndAdvisories(t *testing.T) {
	s, dir := sample.Write(t.TempDir()), t.TempDir()
	saved(t, s.ReleaseDir, "one.json", []byte(osvEntry("GO-2025-0001", 1, "")))
	saved(t, s.ReleaseDir, "all.zip", zipOf(t, "2.json", osvEntry("GO-2025-0002", 2, ""), "3.json", strings.Replace(osvEntry("PYSEC-2025-3", 3, ""), `"Go"`, `"PyPI"`, 1)))
	report := indexed.Ingest(t, dir, s.GitDir, s.ReleaseDir)
	if want := []ingest.FactCount{{Kind: "Go advisories", Read: 2, Changed: 2, PassedOver: 1}}; !slices.Equal(report.Facts, want) || len(report.Added) != len(s.Payloads) {
		t.Errorf("got %+v", report)
	}
}

func TestABadFileCostsOnlyItself(t *testing.T) {
	good := osvEntry("GO-2025-0001", 1, "")
	var tarball bytes.Buffer
	packer := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(packer)
	rig.Must(t, archive.AddFS(fstest.MapFS{"1.json": {Data: []byte(good)}, "2.txt": {Data: make([]byte, 200<<20)}}))
	rig.Must(t, errors.Join(archive.Close(), packer.Close()))
	whole := zipOf(t, "1.json", good)
	for cause, content := range map[string][]byte{
		"is no whole OSV entry":     zipOf(t, "2.json", good[:150], "1.json", good),
		"version 2.0 of the OSV":    zipOf(t, "2.json", strings.Replace(good, "1.3.1", "2.0", 1), "1.json", good),
		"larger than the limit":     zipOf(t, "2.json", good+strings.Repeat(" ", 17<<20), "1.json", good),
		"cut off or damaged: zip":   whole[:len(whole)-30],
		"cut off or damaged: unexp": tarball.Bytes()[:2000],
		"unpacks past the limits":   tarball.Bytes(),
		"500 times its size":        zipOf(t, "2.json", strings.Repeat(" ", 200<<20)),
	} {
		dir, files := t.TempDir(), t.TempDir()
		report := ingestAny(t, dir, saved(t, files, "feed", content), saved(t, files, "good.json", []byte(good)))
		if len(report.Failures) != 1 || !strings.Contains(report.Failures[0].Cause, cause) || advisoriesIn(t, dir) != "GO-2025-0001 Day 1" {
			t.Errorf("want %q, got %+v", cause, report)
		}
	}
}

func TestAFeedIsDownloadedOnlyIfItHasChanged(t *testing.T) {
	var content []byte
	var failures int
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if failures > 0 {
			failures--
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}))
	defer server.Close()
	dir := t.TempDir()
	follow := func() (report *ingest.Report) {
		indexed.Write(t, dir, func(w *index.Writer) (err error) {
			report, err = ingest.Backfill(t.Context(), w, nil, ingest.Options{Feeds: []ingest.Feed{{Name: "go", URL: server.URL + "/all.zip?token=secret"}}})
			return err
		})
		return report
	}
	content, failures = zipOf(t, databaseOf(t, 1, osvEntry("GO-2025-0001", 1, ""), osvEntry("GO-2025-0002", 1, ""))...), 1
	follow()
	ix := indexed.Open(t, dir)
	if report := follow(); report.Bytes != 0 || len(report.Failures) > 0 || ix.Replaced() {
		t.Errorf("with nothing new: %+v", report)
	}
	content = []byte("<html>Please log in</html>")
	if report := follow(); len(report.Failures) != 1 || ix.Replaced() {
		t.Errorf("from a proxy's page: %+v", report)
	}
	content = zipOf(t, databaseOf(t, 3, osvEntry("GO-2025-0001", 3, ""))...)
	follow()
	feeds, err := indexed.Open(t, dir).Feeds()
	if got := advisoriesIn(t, dir); err != nil || got != "GO-2025-0001 Day 3" || feeds[0].Source != server.URL+"/all.zip" || feeds[0].Date.Day() != 3 {
		t.Errorf("got %s from %+v, %v", got, feeds, err)
	}
}
