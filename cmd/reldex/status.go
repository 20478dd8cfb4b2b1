package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

func newStatus(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the index's size, age and gaps",
		Long:  "Show what the index holds, how old its data is, and its gaps. With gaps, the exit code is 3.",
		Args:  cobra.NoArgs,
	}
	output := addOutputFlag(cmd, "text", "json")
	cmd.RunE = a.reading(func(_ context.Context, ix *index.Index, _ []string) error {
		state, err := query.Status(ix)
		if err != nil {
			return err
		}
		return cmp.Or(show(a, output, state, func(state *query.State) { a.out.State(a.dir, state) }), outcome(true, state.Gaps))
	})
	return cmd
}
