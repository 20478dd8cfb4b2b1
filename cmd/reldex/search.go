package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

func newSearch(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find fixes, known problems and suspects by words",
		Long: `Rank fixes by how well their titles, branches, commits, images and release notes
match some words. A fix and its backports are one hit. Update risks and known issues
that fit come first, and advisories and Go modules last. If nothing fits well, the
hits are marked as weak, and the exit code is 4.

With --from and --to, list the suspects of an update: the changes, packages, feature
gates and risks that came with it and fit the words.

A whole paragraph, an error or a log can be pasted; put -- before one that starts with
a dash, or give "-" to read it from standard input. Double quotes that reach reldex ask
for a phrase. With a release among the words, each hit says whether that release has
it. With an id too, the answer and the exit code are those of "which ID --in RELEASE".`,
		Example: `  reldex search egress ip failover --fixed-after 4.17.3
  reldex search nfs volume fails to mount 4.17.22
  reldex search '"memory leak"' --from 4.16.20 --to 4.17.3
  reldex search OCPBUGS-56568 4.17.40
  reldex search - < operator.log`,
		Args: cobra.MinimumNArgs(1),
	}
	var o query.SearchOptions
	output, flags := addOutputFlag(cmd, "text", "json", "markdown", "html"), cmd.Flags()
	flags.StringVar(&o.Stream, "stream", "", "only the fixes that this `STREAM` has")
	images := flags.StringSlice("image", nil, "only the repositories of the images with this `NAME`, or that fit this pattern; repeatable")
	flags.StringVar(&o.Repo, "repo", "", "only this `REPOSITORY`: a URL, ORG/REPO or REPO")
	flags.StringVar(&o.From, "from", "", "only the fixes that this `RELEASE` does not have; with --to, the one that worked")
	flags.StringVar(&o.To, "to", "", "only the fixes that this `RELEASE` has; with --from, the one that fails")
	flags.StringVar(&o.FixedAfter, "fixed-after", "", "only the fixes that this `RELEASE` lacks and a later one has")
	flags.IntVar(&o.Year, "year", 0, "only what was merged in this `YEAR`")
	flags.IntVar(&o.Limit, "limit", 10, "show at most `N` hits")
	addArchFlag(cmd, &o.Arch)
	a.completeReleaseFlags(cmd, "from", "to", "fixed-after")
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, words []string) error {
		if err := a.releaseNames(ix, &o.From, &o.To, &o.FixedAfter); err != nil {
			return err
		}
		o.Image = strings.Join(*images, ",")
		text, err := searchText(words, cmd.InOrStdin())
		if err != nil {
			return err
		}
		results, err := query.Search(ctx, ix, text, o)
		if err != nil {
			return err
		}
		worded := report.Search(results, report.SearchOptions{Streams: ix.Streams(), Stream: o.Stream})
		return cmp.Or(printReport(a, output, results, worded, document.Options{}), searchOutcome(results))
	})
	return cmd
}

// searchText joins the arguments or, if they are "-", reads as much of the input as a search does.
func searchText(words []string, stdin io.Reader) (string, error) {
	if len(words) > 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	text, err := io.ReadAll(io.LimitReader(userText(stdin), 1<<20))
	return string(text), err
}

// searchOutcome is the worst of the answers' outcomes, if there are any.
func searchOutcome(r *query.Results) (worst error) {
	for _, answer := range r.Answers {
		own := outcomeOf(answer)
		if worst == nil || errors.Is(own, exitGaps) {
			worst = own
		}
	}
	if r.Found() { // a gap beside some suspects is named, but a list of leads is never whole
		return worst
	}
	return outcome(false, r.Gaps)
}
