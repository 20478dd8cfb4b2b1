package ingest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/indexed"
	"github.com/reldex/reldex/testdata/rig"
)

// notesText is the notes of 4.7 on some day of March, when they say that a version fixes OCPBUGS-1.
func notesText(day int, version string) string {
	return fmt.Sprintf(`# Red Hat OpenShift Container Platform 4.7 release notes
## RHBA-2025:0009 - Red Hat OpenShift Container Platform 4.7.9 bug fix update
Issued: %d March 2025
## RHBA-2025:0002 - Red Hat OpenShift Container Platform %s bug fix update
### Bug fixes
* It broke. (OCPBUGS-1)
`, day, version)
}

func fixedIn(t *testing.T, dir string) string {
	notes, err := indexed.Open(t, dir).Notes("OCPBUGS-1")
	rig.Must(t, err)
	var versions []string
	for _, note := range notes {
		versions = append(versions, note.Release)
	}
	return strings.Join(versions, " ")
}

func TestTheLaterCopyOfNotesWinsInAnyOrder(t *testing.T) {
	files := t.TempDir()
	mistyped, mended := saved(t, files, "old.txt", []byte(notesText(1, "4.7.1"))), saved(t, files, "new.txt", []byte(notesText(2, "4.7.2")))
	for _, order := range [][]string{{mistyped, mended}, {mended, mistyped}} {
		dir := t.TempDir()
		for _, file := range order {
			ingestAny(t, dir, file)
		}
		if got := fixedIn(t, dir); got != "4.7.2" {
			t.Errorf("after %q, it is fixed in %q", order, got)
		}
	}
}

func TestNotesOfACheckout(t *testing.T) {
	release := func(z string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("= RHBA-2025:000" + z + " - {product-title} {product-version}." + z + " update\n\n== Fixed issues\n\n* It broke. (OCPBUGS-1)\n")}
	}
	checkout, dir := t.TempDir(), t.TempDir()
	rig.Must(t, os.CopyFS(checkout, fstest.MapFS{
		"release_notes/ocp-4-7-release-notes.adoc": {Data: []byte("include::modules/zstream-4-7-2.adoc[leveloffset=+2]\n// include::modules/zstream-4-7-3.adoc[]\n")},
		"modules/zstream-4-7-2.adoc":               release("2"),
		"modules/zstream-4-7-3.adoc":               release("3"),
		"_topic_maps/_topic_map.yaml":              {Data: []byte("Name: About\n")},
	}))
	if report := ingestAny(t, dir, checkout); len(report.Failures)+len(report.Warnings) > 0 || fixedIn(t, dir) != "4.7.2" {
		t.Errorf("it is fixed in %q, with the report %+v", fixedIn(t, dir), report)
	}
}

func TestTheFeedOfNotesDownloadsOnlyWhatChanged(t *testing.T) {
	var day, downloads atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/4.7/release_notes/ocp-4-7-release-notes.txt" {
			http.NotFound(w, r)
			return
		}
		etag := fmt.Sprintf(`"%d"`, day.Load())
		if r.Header.Get("If-None-Match") != etag {
			downloads.Add(1)
		}
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(notesText(int(day.Load()), fmt.Sprint("4.7.", day.Load()))))
	}))
	defer server.Close()
	dir := t.TempDir()
	for _, today := range []int64{1, 1, 2} {
		day.Store(today)
		indexed.Write(t, dir, func(w *index.Writer) error {
			report, err := ingest.Backfill(t.Context(), w, nil, ingest.Options{Feeds: []ingest.Feed{{Name: "notes", URL: server.URL}}})
			if err == nil && len(report.Failures) > 0 {
				t.Errorf("failures: %v", report.Failures)
			}
			return err
		})
		if got := fixedIn(t, dir); got != fmt.Sprint("4.7.", today) || downloads.Load() != today {
			t.Errorf("on day %d it is fixed in %q, after %d downloads", today, got, downloads.Load())
		}
	}
}

func docsOf(stream string, lastRelease int) map[string]string {
	dashed := strings.ReplaceAll(stream, ".", "-")
	files := map[string]string{
		"_attributes/common-attributes.adoc": ":Cloud-First: pass:quotes[Example{nbsp}Cloud (`EC`)]\n",
		"modules/unrelated.adoc":             strings.Repeat(stream, 1000),
	}
	assembly := "include::_attributes/common-attributes.adoc[]\n"
	for z := lastRelease; z > 0; z-- {
		module := fmt.Sprintf("modules/zstream-%s-%d.adoc", dashed, z)
		assembly += "include::" + module + "[leveloffset=+2]\n"
		files[module] = fmt.Sprintf("= RHBA-2025:%d%d - {product-title} {product-version}.%[2]d update\n\n== Fixed issues\n\n"+
			"* On {cloud-first}, &gt; 3 nodes at ?a=1&region=2 broke. (OCPBUGS-1)\n", 100+len(stream), z)
	}
	files["release_notes/ocp-"+dashed+"-release-notes.adoc"] = assembly
	return files
}

func TestNotesComeFromTheBranchesOfTheDocumentation(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"version=2", ""} {
		root, dir := t.TempDir(), t.TempDir()
		docs := rig.NewRepo(filepath.Join(root, "openshift", "openshift-docs"))
		for range 300 {
			docs.Commit("enterprise-4.7", "Older history, which is not wanted")
		}
		publish := func(stream string, lastRelease int) {
			docs.SetFiles(docsOf(stream, lastRelease))
			docs.Commit("enterprise-"+stream, "Add notes")
		}
		publish("4.7", 1)
		publish("4.10", 1)
		docs.Commit("enterprise-4.11", "Branch, with no notes of its own yet")
		git := rig.GitHandler(t, root, "uploadpack.allowFilter=true", "uploadpack.allowAnySHA1InWant=true")
		url := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Header.Set("Git-Protocol", protocol)
			git.ServeHTTP(w, r)
		}))
		follow := func(o ingest.Options, wantRead int, wantFixedIn string) {
			t.Helper()
			indexed.Write(t, dir, func(w *index.Writer) error {
				report, err := ingest.Backfill(t.Context(), w, nil, o)
				if err != nil || len(report.Failures) > 0 || report.Facts[0].Read != wantRead || report.Bytes > 10_000 {
					t.Fatalf("%q: %+v, %v", protocol, report, err)
				}
				return nil
			})
			if got := fixedIn(t, dir); got != wantFixedIn {
				t.Errorf("%q: it is fixed in %q", protocol, got)
			}
		}
		rewritten := ingest.Options{Feeds: []ingest.Feed{{Name: "notes"}}, GitRewrites: []ingest.Rewrite{{From: "https://github.com/", To: url + "/"}}}
		follow(rewritten, 2, "4.7.1 4.10.1")
		follow(rewritten, 0, "4.7.1 4.10.1")
		publish("4.7", 2)
		follow(rewritten, 2, "4.7.1 4.7.2 4.10.1")
		follow(ingest.Options{Feeds: []ingest.Feed{{Name: "notes", URL: url + "/openshift/openshift-docs"}}}, 3, "4.7.1 4.7.2 4.10.1")

		notes, err := indexed.Open(t, dir).Notes("OCPBUGS-1")
		if want := "On Example Cloud (EC), > 3 nodes at ?a=1&region=2 broke."; err != nil || notes[0].Text != want {
			t.Errorf("got %q, want %q", notes[0].Text, want)
		}
	}
}

func TestNotesThatAreCutOffReplaceNothing(t *testing.T) {
	t.Parallel()
	dir, whole := t.TempDir(), notesText(9, "4.7.2")+"## RHBA-2025:0001 - Red Hat OpenShift Container Platform 4.7.1 bug fix update\nIssued: 1 March 2025\n"
	indexed.Ingest(t, dir, "", saved(t, t.TempDir(), "whole.txt", []byte(whole)))
	newer := strings.Replace(whole, "9 March", "10 March", 1)
	cut, _, _ := strings.Cut(newer, "* It broke")
	ingestAny(t, dir, saved(t, t.TempDir(), "cut.txt", []byte(cut)))
	if fixed, gaps := fixedIn(t, dir), gapsIn(t, dir); fixed != "4.7.2" || gaps != "notes 4.7" {
		t.Errorf("it is fixed in %q, with the gaps %q", fixed, gaps)
	}
}
