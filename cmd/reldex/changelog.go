package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

func newChangelog(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changelog [FROM] TO",
		Short: "Print what changed between two releases",
		Long: `Print what changed between any two releases, across streams and backwards too.
Without FROM it starts from the stream's previous release or, for a stream's
first, from the newest older release of the stream before.

Markdown and JSON are those of "oc adm release info --changelog". A pipe gets
Markdown, and a terminal gets text.`,
		Example: `  reldex changelog 4.17.3
  reldex changelog 4.16.20 4.17.3 --complete --image etcd -o html > etcd.html`,
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: a.completeReleases,
	}
	output, links, o := addOutputFlag(cmd, "markdown", "json", "html", "text", "csv"), a.addLinkFlags(cmd), addChangelogFlags(cmd)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		if output.value == "" && a.out.IsTerminal() {
			output.value = "text"
		}
		return a.changelog(ctx, ix, args, *o, output.value, links())
	})
	return cmd
}

func addChangelogFlags(cmd *cobra.Command) *query.ChangelogOptions {
	var o query.ChangelogOptions
	cmd.Flags().BoolVar(&o.Complete, "complete", false, "take in squashes, commits without a pull request, ids anywhere in a title, and reverts")
	cmd.Flags().BoolVar(&o.AsPublished, "as-published", false, "follow the rules that oc had on the day TO was created")
	cmd.Flags().BoolVar(&o.New, "new", false, "leave out what FROM already has through a backport")
	cmd.Flags().StringSliceVar(&o.Images, "image", nil, "only the images with this `NAME`, or that fit this pattern, such as '*network*'; repeatable")
	cmd.MarkFlagsMutuallyExclusive("complete", "as-published")
	addArchFlag(cmd, &o.Arch)
	return &o
}

func (a *app) changelog(ctx context.Context, ix *index.Index, args []string, o query.ChangelogOptions, output string, links render.Links) error {
	from, to, err := a.pair(ix, args)
	if err != nil {
		return err
	}
	log, err := query.Changelog(ctx, ix, from, to, o)
	if err != nil {
		return err
	}
	out := a.out.Exact()
	if log.Complete {
		out = a.out
	}
	switch output {
	case "text", "html", "csv":
		return cmp.Or(a.printDocument(&format{value: output}, report.Changelog(log, links), unfolded), outcome(true, log.Gaps))
	case "json":
		err = render.JSON(out, log, links)
	default:
		err = render.Markdown(out, log, links)
	}
	if err != nil {
		return err
	}
	for _, note := range log.Notes {
		a.log.Note(note)
	}
	if len(log.Gaps) > 0 {
		a.log.Note("The changelog is incomplete: its gaps are listed at its end.")
	}
	return outcome(true, log.Gaps)
}
