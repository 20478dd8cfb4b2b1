package main

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

func newStatus(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the index's size, age and gaps",
		Long:  "Show what the index holds, how old its data is, and its gaps. With gaps, the exit code is 3.",
		Args:  cobra.NoArgs,
	}
	output := addReportFlag(cmd)
	cmd.RunE = a.reading(func(_ context.Context, ix *index.Index, _ []string) error {
		state, err := query.Status(ix)
		if err != nil {
			return err
		}
		return cmp.Or(printReport(a, output, state, report.Status(state, a.dir, time.Now()), document.Options{}), outcome(true, state.Gaps))
	})
	return cmd
}
