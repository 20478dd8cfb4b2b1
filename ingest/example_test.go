package ingest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/sample"
)

func ExampleSources() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "sample")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	s := sample.Write(dir) // some extracted payloads, and clones of their repositories

	w, err := index.OpenWriter(ctx, filepath.Join(dir, "index"), index.WriterOptions{})
	if err != nil {
		log.Panic(err)
	}
	defer w.Close()
	report, err := ingest.Sources(ctx, w, []string{s.ReleaseDir}, ingest.Options{Offline: true, GitDir: s.GitDir})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(len(report.Added), "added,", len(report.Failures), "failed,", len(report.Gaps), "gaps")
	// Output: 9 added, 0 failed, 0 gaps
}
