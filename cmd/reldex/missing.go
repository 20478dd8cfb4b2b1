package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func newMissing(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "missing FROM TO",
		Short: "List the fixes that an upgrade would lose",
		Long: `List the fixes in FROM that TO has neither by ancestry nor through a linked change,
each with the first later release that has it. Kept apart are the changes that TO
has in part or perhaps in another form, those with no known counterpart, which may
be meant for FROM's branch alone, and housekeeping.

A list is a complete answer, so the exit code is 0 whether or not it is empty.`,
		Example: `  reldex missing 4.16.49 4.17.39
  reldex missing 4.16.49 4.17.39 -o html > upgrade.html`,
		Args: cobra.ExactArgs(2), ValidArgsFunction: a.completeReleases,
	}
	var o query.MissingOptions
	output, links := addOutputFlag(cmd, "text", "json", "markdown", "html"), a.addLinkFlags(cmd)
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
		switch output.value {
		case "markdown":
			err = render.LossesOf(losses).Markdown(a.out, links())
		case "html":
			err = render.LossesOf(losses).HTML(a.out, links())
		default:
			err = show(a, output, losses, a.out.Losses)
		}
		return cmp.Or(err, outcome(true, losses.Gaps))
	})
	return cmd
}
