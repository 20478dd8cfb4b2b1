// Command library uses reldex from another module: it ingests a source into an
// index, and says which releases have a fix.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: library INDEX CLONES SOURCE ID")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3], os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir, clones, source, id string) error {
	w, err := index.OpenWriter(ctx, dir, index.WriterOptions{})
	if err != nil {
		return err
	}
	defer w.Close()
	if _, err := ingest.Sources(ctx, w, []string{source}, ingest.Options{Offline: true, GitDir: clones}); err != nil {
		return err
	}

	ix, err := index.Open(dir)
	if err != nil {
		return err
	}
	defer ix.Close()
	answer, err := query.Which(ctx, ix, id, query.WhichOptions{})
	if err != nil {
		return err
	}
	for _, verdict := range answer.Streams {
		fmt.Println(verdict.Stream, verdict.Status, verdict.First)
	}
	return nil
}
