package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

func newList(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the indexed releases",
		Example: "  reldex list --versions 4.17",
		Args:    cobra.NoArgs,
	}
	var o query.ListOptions
	output, versions := addOutputFlag(cmd, "text", "name", "json"), addVersionsFlag(cmd)
	cmd.Flags().StringVar(&o.Stream, "stream", "", "only this `STREAM`, such as 4.17, okd-4.19 or 4.17-nightly")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(_ context.Context, ix *index.Index, _ []string) error {
		o.Versions = versions.Versions
		listing, err := query.List(ix, o)
		if err != nil {
			return err
		}
		if output.value != "name" {
			return show(a, output, listing, a.out.Listing)
		}
		for _, release := range listing.Releases {
			a.out.Lines(release.Name)
		}
		return nil
	})
	return cmd
}
