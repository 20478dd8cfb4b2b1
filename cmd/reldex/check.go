package main

import (
	"github.com/spf13/cobra"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

func newCheck(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify the index",
		Long: `Verify every byte of the index, then derive its graphs, changes, lookups and catalog
again and compare them. Each fault is named with its remedy, and gives exit code 1.
Gaps are no faults: "reldex status" lists them.`,
		Args: cobra.NoArgs,
	}
	output := addReportFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, _ []string) error {
		checked, err := query.Check(cmd.Context(), a.dir)
		if err != nil {
			return err
		}
		if err = printReport(a, output, checked, report.Check(checked), unfolded); err == nil && len(checked.Faults) > 0 {
			return exitFailure
		}
		return err
	})
	return cmd
}
