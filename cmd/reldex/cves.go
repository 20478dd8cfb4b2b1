package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

func newCVEs(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cves [FROM] TO",
		Short: "List the vulnerabilities that a release closes and opens",
		Long: `List the vulnerabilities that TO closes and those that it brings, image by image.
Without FROM it starts from the release before, as changelog does. With --open, list
instead all that TO still has.

A list is a complete answer, so the exit code is 0 whether or not it is empty. It is 3
if the index lacks the advisories, or some image's Go modules.`,
		Example: `  reldex cves 4.17.19 4.17.20
  reldex cves --open 4.17.20 --image '*etcd*'`,
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: a.completeReleases,
	}
	var o query.CVEOptions
	output, links := addReportFlag(cmd), a.addLinkFlags(cmd)
	cmd.Flags().BoolVar(&o.Open, "open", false, "list all that TO still has")
	cmd.Flags().StringSliceVar(&o.Images, "image", nil, "only the images with this `NAME`, or that fit this pattern; repeatable")
	cmd.Flags().StringVar(&o.Severity, "severity", "", "only those of this `SEVERITY` or above: low, moderate, important or critical")
	all := completeFlag(cmd, "all", "name every image, and unfold every list")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		setHeapGrowth(longQueryGrowth)
		from, to, err := a.pair(ix, args)
		if err != nil {
			return err
		}
		list, err := query.CVEs(ctx, ix, from, to, o)
		if err != nil {
			return err
		}
		return cmp.Or(printReport(a, output, list, report.CVEs(list, links()), *all), outcome(true, list.Gaps))
	})
	return cmd
}
