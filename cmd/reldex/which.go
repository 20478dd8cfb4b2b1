package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

func newWhich(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "which [X...]",
		Short: "Say which releases have a fix",
		Long: `Say, for each stream, which release first has a fix, across its backports and
reverts. X is a Jira key, a Bugzilla number, a pull request (ORG/REPO#N), a commit or
a component image's digest, bare or as a URL. A CVE, GHSA or GO id is judged image
by image, and so are MODULE@VERSION and an RPM such as cri-o-1.30.8, which mean that
version or a later one. An erratum (RHSA-2025:3301) gives its release, CVEs and bugs.
The name of an update's risk gives the releases that have it, and those that fix it.

With no X, or "-", they are read from standard input, one to a line; a list with
bullets, a spreadsheet or a scanner's table will do. JSON is an object for one X on
the command line, and else an array. Of several X, Markdown, HTML and CSV are one table.

With --in, the answer is for that release, and --all adds the other streams. The
exit code is then 0 only if the release has all of the fix, 4 if it has not or there
is no evidence that it has, and 3 if the answer is unknown. Of several X, the worst
counts: 2, then 3, then 4.`,
		Example: `  reldex which OCPBUGS-56568
  reldex which openshift/console#14000 --in 4.17.3
  reldex which CVE-2024-45338 --in 4.17.20 --image thanos
  reldex which --in clusterversion.yaml < cves.txt`,
	}
	var o query.WhichOptions
	output, links := addReportFlag(cmd), a.addLinkFlags(cmd)
	cmd.Flags().StringVar(&o.In, "in", "", "answer yes or no for this `RELEASE`")
	all := completeFlag(cmd, "all", "name every image and, with --in, also show every stream and every change")
	images := cmd.Flags().StringSlice("image", nil, "of a vulnerability or a package, only the images with this `NAME`, or that fit this pattern; repeatable")
	addArchFlag(cmd, &o.Arch)
	a.completeReleaseFlags(cmd, "in")
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		if cmd.Flags().Changed("in") && strings.TrimSpace(o.In) == "" {
			return usagef("--in names no release")
		}
		if err := a.releaseNames(ix, &o.In); err != nil {
			return err
		}
		o.AllImages, o.Image = all.Complete, strings.Join(*images, ",")
		o.Onward = output.value != "json" && !o.AllImages // the others show no other stream
		asker, err := query.NewAsker(ix, o)
		if err != nil {
			return err
		}
		wording := report.WhichOptions{Links: links(), Streams: ix.Streams(), EveryStream: o.AllImages}
		if len(args) != 1 || args[0] == "-" {
			return a.whichMany(ctx, asker, args, &answerWriter{app: a, output: output, options: *all, batch: report.Batch{WhichOptions: wording}})
		}
		answer, err := asker.Ask(ctx, args[0])
		if err != nil {
			return err
		}
		return cmp.Or(printReport(a, output, answer, report.Which(answer, wording), *all), outcomeOf(answer))
	})
	return cmd
}

func outcomeOf(answer *query.Answer) error {
	if answer.In != nil && answer.In.Status == query.Unknown {
		return exitGaps
	}
	if answer.In != nil {
		return outcome(answer.In.Status == query.Present, answer.Gaps)
	}
	return outcome(answer.NotSearched == "", answer.Gaps)
}
