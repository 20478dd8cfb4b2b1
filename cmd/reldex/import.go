package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
)

func newImport(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import SOURCE",
		Short: "Merge a bundle into the index",
		Long: `Verify a bundle that "reldex export" wrote, then merge it into the index, which is
created if need be. To import it again is harmless.

SOURCE is a file, "-" for standard input, or an image in a registry.`,
		Example: "  reldex import all.reldex --sha256 \"$(cat all.sha256)\"",
		Args:    cobra.ExactArgs(1),
	}
	var o index.ImportOptions
	output, flags := addOutputFlag(cmd, "text", "json"), addRegistryFlags(cmd)
	cmd.Flags().StringVar(&o.SHA256, "sha256", "", "refuse the bundle unless it has the `DIGEST` that export printed")
	a.addWaitFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, args []string) error {
		access, err := flags.options(a.config)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("sha256") && o.SHA256 == "" { // as from a variable that is not set
			return usagef("--sha256 is empty")
		}
		return a.write(cmd, false, func(ctx context.Context, w *index.Writer) error {
			tuneForWriting()
			in, out := io.Pipe()
			defer in.Close()
			go func() { out.CloseWithError(a.copyBundle(ctx, out, args[0], access)) }()
			defer context.AfterFunc(ctx, func() { out.CloseWithError(ctx.Err()) })()
			bundle, err := w.Import(ctx, in, o)
			if err == nil {
				err = w.Publish(ctx)
			}
			if err != nil {
				return fmt.Errorf("import %s: %w", args[0], err)
			}
			return show(a, output, transfer{Bundle: bundle}, func(t transfer) { a.out.Bundle("Imported", t.Bundle, "") })
		})
	})
	return cmd
}

// copyBundle writes out the bundle in a file, on standard input or in a registry.
func (a *app) copyBundle(ctx context.Context, w io.Writer, source string, access ingest.Options) error {
	if reference, isImage := imageReference(source); isImage {
		return ingest.PullBundle(ctx, w, reference, access)
	}
	in := a.stdin
	if source != "-" {
		f, err := os.Open(source)
		if err != nil {
			return err
		}
		defer f.Close()
		in = f
	}
	_, err := io.Copy(w, in)
	return err
}
