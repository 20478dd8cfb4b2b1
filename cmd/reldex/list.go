package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

func newList(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the indexed releases",
		Example: "  reldex list --versions 4.17",
		Args:    cobra.NoArgs,
	}
	var o query.ListOptions
	output, versions := addReportFlag(cmd, "name"), addVersionsFlag(cmd)
	cmd.Flags().StringVar(&o.Stream, "stream", "", "only this `STREAM`, such as 4.17, okd-4.19 or 4.17-nightly")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(_ context.Context, ix *index.Index, _ []string) error {
		o.Versions = versions.Versions
		listing, err := query.List(ix, o)
		if err != nil {
			return err
		}
		if output.value != "name" {
			worded := report.List(listing)
			if cmp.Or(output.value, "text") == "text" {
				worded.Title = nil // a script may skip one line of headings
			}
			return printReport(a, output, listing, worded, unfolded)
		}
		for _, release := range listing.Releases {
			a.out.Lines(release.Name)
		}
		return nil
	})
	return cmd
}
