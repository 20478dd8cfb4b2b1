package index_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/reldex/reldex/index"
)

// A release is staged, published, and then exported as a bundle.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "index")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	w, err := index.OpenWriter(ctx, dir, index.WriterOptions{})
	if err != nil {
		log.Panic(err)
	}
	defer w.Close()
	if _, err := w.AddRelease(&index.Release{Summary: index.Summary{Version: "4.17.3", Arch: "amd64", Form: index.FormReferences}}); err != nil {
		log.Panic(err)
	}
	if err := w.Publish(ctx); err != nil {
		log.Panic(err)
	}

	ix, err := index.Open(dir)
	if err != nil {
		log.Panic(err)
	}
	defer ix.Close()
	bundle, err := ix.Export(ctx, new(bytes.Buffer), index.ExportOptions{})
	fmt.Println(ix.Releases()[0].Tag(), bundle.Releases, err)
	// Output: 4.17.3-x86_64 1 <nil>
}
