package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

func newMissing(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "missing FROM TO",
		Short: "List the fixes that an upgrade would lose",
		Long: `List the fixes in FROM that TO has neither by ancestry nor through a linked change,
each with the first later release of TO's stream that has it. Changes with no known
counterpart are kept apart: they may be meant for FROM's branch alone.

A list is a complete answer, so the exit code is 0 whether or not it is empty.`,
		Example: "  reldex missing 4.16.49 4.17.39",
		Args:    cobra.ExactArgs(2), ValidArgsFunction: a.completeReleases,
	}
	var o query.MissingOptions
	output := addOutputFlag(cmd, "text", "json")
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
		return cmp.Or(show(a, output, losses, a.out.Losses), outcome(true, losses.Gaps))
	})
	return cmd
}
