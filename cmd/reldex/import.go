package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
)

// imported is the answer of import. It sums the bundles up, under the last one's digest.
type imported struct {
	index.Bundle
	Bundles []index.Bundle `json:"bundles"` // in the order in which they went in
}

func newImport(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import SOURCE...",
		Short: "Merge bundles into the index",
		Long: `Verify bundles that "reldex export" wrote, then merge them into the index, which is
created if need be. Each delta goes in after its base, in whatever order they are
named. If one fails, none goes in. To import a bundle again is harmless.

A SOURCE is a file, "-" for standard input, or an image in a registry.`,
		Example: `  reldex import all.reldex --sha256 "$(cat all.sha256)"
  reldex import all.reldex week-*.reldex`,
		Args: cobra.MinimumNArgs(1),
	}
	output, flags := addOutputFlag(cmd, "text", "json"), addRegistryFlags(cmd)
	digests := cmd.Flags().StringArray("sha256", nil, "refuse a bundle unless it has a `DIGEST` that export printed; give one for each")
	a.addWaitFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, sources []string) error {
		access, err := flags.options(a.config)
		if err != nil {
			return err
		}
		access.Warn = a.log.Note
		// An unset variable gives an empty value, which must not turn the check off.
		o := index.ImportOptions{SHA256: strings.TrimSpace(strings.Join(*digests, " "))}
		if cmd.Flags().Changed("sha256") && o.SHA256 == "" {
			return usagef("--sha256 is empty")
		}
		return a.write(cmd, false, func(ctx context.Context, w *index.Writer) error {
			setHeapGrowth(writingGrowth)
			bundles, err := a.importAll(ctx, w, sources, o, access)
			if err != nil {
				return fmt.Errorf("import %w", err)
			}
			if err := w.Publish(ctx); err != nil {
				return err
			}
			return show(a, output, sumUp(bundles), func(imported) {
				for _, b := range bundles {
					printBundle(a.out, "Imported", b, "")
				}
			})
		})
	})
	return cmd
}

func (a *app) importAll(ctx context.Context, w *index.Writer, sources []string, o index.ImportOptions, access ingest.Options) ([]index.Bundle, error) {
	var named []index.NamedBundle
	var pipes []*io.PipeWriter
	for _, source := range sources {
		in, out := io.Pipe()
		defer in.Close()
		defer context.AfterFunc(ctx, func() { out.CloseWithError(ctx.Err()) })()
		named, pipes = append(named, index.NamedBundle{Name: source, Reader: in}), append(pipes, out)
	}
	go func() { // one after another, so that no download waits for its turn with a connection open
		for i, out := range pipes {
			out.CloseWithError(a.copyBundle(ctx, out, sources[i], access))
		}
	}()
	return w.ImportAll(ctx, named, o)
}

func sumUp(bundles []index.Bundle) imported {
	last := bundles[len(bundles)-1]
	all := imported{index.Bundle{SHA256: last.SHA256, Base: last.Base}, bundles}
	for _, b := range bundles {
		all.Releases, all.Commits, all.Facts = all.Releases+b.Releases, all.Commits+b.Commits, all.Facts+b.Facts
	}
	return all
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
