package query_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/sample"
)

func Example() {
	ctx := context.Background()
	ix, done := sampleIndex(ctx) // or index.Open(dir)
	defer done()

	answer, err := query.Which(ctx, ix, "OCPBUGS-101", query.WhichOptions{})
	if err != nil {
		log.Panic(err)
	}
	for _, verdict := range answer.Streams {
		fmt.Println(verdict.Stream, verdict.Status, verdict.First)
	}

	losses, err := query.Missing(ctx, ix, "4.1.2", "4.2.0", query.MissingOptions{})
	if err != nil {
		log.Panic(err)
	}
	for _, fix := range losses.Fixes {
		fmt.Println(fix.Issues, "arrives in", fix.ArrivesIn)
	}
	// Output:
	// 4.1 present 4.1.1
	// 4.2 present 4.2.0-rc.0
	// 4.3 present 4.3.0
	// [OCPBUGS-152] arrives in 4.2.1
}

func sampleIndex(ctx context.Context) (ix *index.Index, done func()) {
	must := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "sample")
	must(err)
	s := sample.Write(dir)
	w, err := index.OpenWriter(ctx, dir+"/index", index.WriterOptions{})
	must(err)
	defer w.Close()
	_, err = ingest.Sources(ctx, w, []string{s.ReleaseDir}, ingest.Options{Offline: true, GitDir: s.GitDir})
	must(err)
	ix, err = w.Published()
	must(err)
	return ix, func() {
		ix.Close()
		os.RemoveAll(dir)
	}
}
