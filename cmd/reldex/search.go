package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

func newSearch(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find fixes by words",
		Long: `Rank fixes by how well their titles, branches, commits and images match some
words. A fix and its backports are one hit. Everything typed is text, so an error
message can be pasted; put -- before one that starts with a dash. Double quotes
that reach reldex ask for a phrase.`,
		Example: `  reldex search egress ip failover --stream 4.17
  reldex search '"memory leak"' --from 4.16.20 --to 4.17.3`,
		Args: cobra.MinimumNArgs(1),
	}
	var o query.SearchOptions
	output, flags := addOutputFlag(cmd, "text", "json"), cmd.Flags()
	flags.StringVar(&o.Stream, "stream", "", "only the fixes that this `STREAM` has")
	flags.StringVar(&o.Image, "image", "", "only the repository that the image with this `NAME` is built from")
	flags.StringVar(&o.Repo, "repo", "", "only this `REPOSITORY`: a URL, ORG/REPO or REPO")
	flags.StringVar(&o.From, "from", "", "only the fixes that this `RELEASE` does not have")
	flags.StringVar(&o.To, "to", "", "only the fixes that this `RELEASE` has")
	flags.IntVar(&o.Year, "year", 0, "only what was merged in this `YEAR`")
	flags.IntVar(&o.Limit, "limit", 10, "show at most `N` hits")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, words []string) error {
		if err := a.releaseNames(ix, &o.From, &o.To); err != nil {
			return err
		}
		results, err := query.Search(ctx, ix, strings.Join(words, " "), o)
		if err != nil {
			return err
		}
		text := func(r *query.Results) { a.out.Results(r, ix.Streams()) }
		return cmp.Or(show(a, output, results, text), outcome(len(results.Hits) > 0 || results.Erratum != nil, results.Gaps))
	})
	return cmd
}
