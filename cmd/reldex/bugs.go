package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func newBugs(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bugs [FROM] TO",
		Short: "List the bugs named between two releases",
		Long: `List the bugs that a changelog names, as
"oc adm release info --bugs --skip-bug-check" does. With -o text or -o json, each has
its summary from the release notes, if they describe it. Gaps go to standard error.`,
		Example: "  reldex bugs 4.17.2 4.17.3",
		Args:    cobra.RangeArgs(1, 2), ValidArgsFunction: a.completeReleases,
	}
	output, o := addOutputFlag(cmd, "name", "text", "json"), addChangelogFlags(cmd)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		return a.bugs(ctx, ix, args, *o, output.value)
	})
	return cmd
}

func (a *app) bugs(ctx context.Context, ix *index.Index, args []string, o query.ChangelogOptions, output string) error {
	from, to, err := a.pair(ix, args)
	if err != nil {
		return err
	}
	bugs, err := query.Bugs(ctx, ix, from, to, o)
	if err != nil {
		return err
	}
	if output == "json" || output == "text" {
		if err := bugs.Describe(ctx, ix); err != nil {
			return err
		}
	}
	switch output {
	case "json":
		err = render.BugsJSON(a.out, bugs)
	case "text":
		a.out.Bugs(bugs)
	default:
		a.out.Lines(bugs.IDs...)
	}
	for _, note := range bugs.Notes {
		a.log.Note(note)
	}
	a.log.Gaps(bugs.Gaps)
	return cmp.Or(err, outcome(true, bugs.Gaps))
}
