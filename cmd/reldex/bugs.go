package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

func newBugs(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bugs [FROM] TO",
		Short: "List the bugs named between two releases",
		Long: `List the bugs that a changelog names, and those that only an erratum or the release
notes list as fixed. A terminal gets their titles, and a pipe their bare ids, unless
-o says otherwise. The names and the JSON have the form of
"oc adm release info --bugs --skip-bug-check"; their gaps go to standard error.`,
		Example: `  reldex bugs 4.17.2 4.17.3
  reldex bugs 4.17.2 4.17.3 -o csv > bugs.csv`,
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: a.completeReleases,
	}
	output, o, links := addReportFlag(cmd, "name"), addChangelogFlags(cmd), a.addLinkFlags(cmd)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		from, to, err := a.pair(ix, args)
		if err != nil {
			return err
		}
		bugs, err := query.Bugs(ctx, ix, from, to, *o)
		if err != nil {
			return err
		}
		if output.value == "" && !a.out.IsTerminal() {
			output.value = "name"
		}
		if output.value == "name" || output.value == "json" {
			return a.printBugsAsOC(ctx, ix, bugs, output.value)
		}
		if err := bugs.Describe(ctx, ix); err != nil {
			return err
		}
		err = printReport(a, output, bugs, report.Bugs(bugs, links()), document.Options{})
		return cmp.Or(err, outcome(true, bugs.Gaps))
	})
	return cmd
}

// changelogBugs is `oc adm release info --bugs`, which knows nothing of the vendor's lists.
func (a *app) changelogBugs(ctx context.Context, ix *index.Index, args []string, o query.ChangelogOptions, output string) error {
	from, to, err := a.pair(ix, args)
	if err != nil {
		return err
	}
	bugs, err := query.ChangelogBugs(ctx, ix, from, to, o)
	if err != nil {
		return err
	}
	return a.printBugsAsOC(ctx, ix, bugs, output)
}

// printBugsAsOC prints bugs in one of oc's formats, "name" or "json".
func (a *app) printBugsAsOC(ctx context.Context, ix *index.Index, bugs *query.BugList, output string) (err error) {
	if output == "name" {
		a.out.Lines(bugs.IDs...)
	} else if err = bugs.Describe(ctx, ix); err == nil {
		err = render.BugsJSON(a.out, bugs)
	}
	for _, note := range bugs.Notes {
		a.log.Note(note)
	}
	gaps := document.New()
	gaps.Add(report.Gaps(bugs.Gaps))
	return cmp.Or(err, a.log.Document(gaps, document.Options{}), outcome(true, bugs.Gaps))
}
