// Package indexed gives tests real indexes, and checks each when its test ends.
package indexed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/testdata/rig"
)

// Write runs work with a writer on the index in dir, and publishes what it staged.
func Write(t testing.TB, dir string, work func(*index.Writer) error) {
	t.Helper()
	w, err := index.OpenWriter(t.Context(), dir, index.WriterOptions{})
	rig.Must(t, err)
	defer w.Close()
	rig.Must(t, work(w))
	rig.Must(t, w.Publish(t.Context()))
}

// Ingest adds sources to the index in dir, offline, with the clones in gitDir.
func Ingest(t testing.TB, dir, gitDir string, sources ...string) (report *ingest.Report) {
	t.Helper()
	Write(t, dir, func(w *index.Writer) (err error) {
		report, err = ingest.Sources(t.Context(), w, sources, ingest.Options{Offline: true, GitDir: gitDir})
		return err
	})
	if len(report.Failures) > 0 {
		t.Fatal(report.Failures)
	}
	return report
}

// Payloads ingests payloads into a new index, and opens it.
func Payloads(t testing.TB, gitDir string, payloads ...rig.Payload) *index.Index {
	t.Helper()
	dir, releases := t.TempDir(), t.TempDir()
	for i, payload := range payloads {
		payload.WriteDir(filepath.Join(releases, fmt.Sprint(i)))
	}
	Ingest(t, dir, gitDir, releases)
	return Open(t, dir)
}

// Open opens the index in dir until the test ends, and then checks it.
func Open(t testing.TB, dir string) *index.Index {
	t.Helper()
	ix, err := index.Open(dir)
	rig.Must(t, err)
	t.Cleanup(func() {
		rig.Must(t, ix.Close())
		faults, err := index.Check(context.Background(), dir)
		rig.Must(t, err)
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	return ix
}

// Export returns the bundle of the index in dir.
func Export(t testing.TB, dir string, o index.ExportOptions) []byte {
	t.Helper()
	ix, err := index.Open(dir)
	rig.Must(t, err)
	defer ix.Close()
	var bundle bytes.Buffer
	_, err = ix.Export(t.Context(), &bundle, o)
	rig.Must(t, err)
	return bundle.Bytes()
}

// Answers asks an index of the sample every kind of question, and returns all
// the answers as one text.
func Answers(ctx context.Context, dir string) (string, error) {
	ix, err := index.Open(dir)
	if err != nil {
		return "", err
	}
	defer ix.Close()
	var text bytes.Buffer
	listing, err := query.List(ix, query.ListOptions{})
	if err = add(&text, listing, err); err != nil {
		return "", err
	}
	var errs []error
	for i := 1; i < len(listing.Releases); i++ {
		from, to := listing.Releases[i-1].Name, listing.Releases[i].Name
		log, err := query.Changelog(ctx, ix, from, to, query.ChangelogOptions{Complete: true})
		if err == nil {
			err = render.Markdown(&text, log, render.Links{})
		}
		losses, missingErr := query.Missing(ctx, ix, from, to, query.MissingOptions{})
		errs = append(errs, err, add(&text, losses, missingErr))
	}
	for _, subject := range []string{"OCPBUGS-101", "OCPBUGS-121", "OCPBUGS-160", "CVE-2025-1111", "2001001", "example/network-operator#15", "OCPBUGS-999"} {
		answer, err := query.Which(ctx, ix, subject, query.WhichOptions{})
		errs = append(errs, add(&text, answer, err))
	}
	results, err := query.Search(ctx, ix, "memory leak detach theme", query.SearchOptions{})
	errs = append(errs, add(&text, results, err))
	results, err = query.Search(ctx, ix, "memory leak", query.SearchOptions{})
	errs = append(errs, add(&text, results, err))
	return text.String(), errors.Join(errs...)
}

func add[T any](text *bytes.Buffer, answer T, err error) error {
	if err != nil {
		return err
	}
	return json.NewEncoder(text).Encode(answer)
}

// MustAnswer is Answers for an index that must be sound.
func MustAnswer(t testing.TB, dir string) string {
	t.Helper()
	answers, err := Answers(t.Context(), dir)
	rig.Must(t, err)
	return answers
}
