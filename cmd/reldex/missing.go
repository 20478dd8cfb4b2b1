package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

func newMissing(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "missing FROM TO",
		Short: "List the fixes that an upgrade would lose",
		Long: `List the fixes in FROM that TO lacks, each with the first later release that has it.
Changes that TO has reverted are counted apart, with the words of their reverts.
Further lists have the changes that TO may have in another form, those that may be
meant for FROM's branch alone, and housekeeping.

With --backports, list the fixes of bugs and vulnerabilities that the newer release
has, and the older one has not yet been given.

A list is a complete answer, so the exit code is 0 whether or not it is empty.`,
		Example: `  reldex missing 4.16.49 4.17.39
  reldex missing 4.16.49 4.17.39 -o html > upgrade.html
  reldex missing --backports 4.17 4.18 --image '*network*'`,
		Args: cobra.ExactArgs(2), ValidArgsFunction: a.completeReleases,
	}
	var o query.MissingOptions
	output, links := addReportFlag(cmd), a.addLinkFlags(cmd)
	layout := completeFlag(cmd, "complete", "show every entry of a long list")
	cmd.Flags().StringSliceVar(&o.Images, "image", nil, "only the images with this `NAME`, or that fit this pattern, such as '*network*'; repeatable")
	cmd.Flags().BoolVar(&o.Backports, "backports", false, "list the fixes that the newer release has, and the older has not been given")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		from, to, err := a.pair(ix, args)
		if err != nil {
			return err
		}
		losses, err := query.Missing(ctx, ix, from, to, o)
		if err != nil {
			return err
		}
		err = printReport(a, output, losses, report.Missing(losses, links()), *layout)
		return cmp.Or(err, outcome(true, losses.Gaps))
	})
	return cmd
}
