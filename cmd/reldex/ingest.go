package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
)

func newIngest(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ingest SOURCE...",
		Short: "Add releases, and the history that they need",
		Long: `Add releases, and fetch the commits that the index lacks for them.

A SOURCE is a release image in a registry, or a path: a mirror's tree or archive,
an OCI or docker layout, extracted manifests, the saved output of
"oc adm release info", a published changelog, or a directory of any of these.
It may also be what the feeds have: Go's advisories (OSV), Red Hat's (CSAF), release
notes or graph data. Saved update graphs are read too, and lists of RPMs from
"rpm -qa" or from oc's --rpmdb. "-" reads standard input.

A repository that cannot be read leaves a gap, and exit code 3. The release is
stored all the same, and ingesting it again fills the gap.`,
		Example: `  reldex ingest quay.io/openshift-release-dev/ocp-release:4.17.2-x86_64
  reldex ingest --offline --git-dir /srv/git mirror_000001.tar
  oc adm release info -o json | reldex ingest -`,
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), refuseDetachedRange),
	}
	output, flags := addOutputFlag(cmd, "text", "json"), addRegistryFlags(cmd).addHistoryFlags()
	cmd.Flags().StringVar(&flags.Arch, "arch", "", "the `ARCH` to choose from a manifest list, and to record where a source states none")
	cmd.Flags().StringVar(&flags.Dir, "dir", "", "the `DIR` that file://REPOSITORY:TAG refers to")
	cmd.Flags().StringVar(&flags.For, "for", "", "the `RELEASE` that a list of RPMs is of (default: the version in the file's name)")
	dryRun := cmd.Flags().Bool("dry-run", false, "with --contents, say how much it would download, and change nothing")
	a.addWaitFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, sources []string) error {
		o, err := flags.options(a.config)
		if err != nil {
			return err
		}
		o.Stdin = a.stdin
		switch {
		case *dryRun && o.Contents == nil:
			return usagef("--dry-run gives the size of what --contents would download: add --contents")
		case *dryRun:
			return a.estimate(cmd, output, sources, o)
		}
		return a.fill(cmd, output, o, func(ctx context.Context, w *index.Writer, o ingest.Options) (*ingest.Report, error) {
			return ingest.Sources(ctx, w, sources, o)
		})
	})
	return cmd
}

// fill runs an ingest or a backfill, with its progress and its summary.
func (a *app) fill(cmd *cobra.Command, output *format, o ingest.Options, work func(context.Context, *index.Writer, ingest.Options) (*ingest.Report, error)) error {
	return a.write(cmd, false, func(ctx context.Context, w *index.Writer) error {
		setHeapGrowth(writingGrowth)
		progress := term.NewProgress(cmd.ErrOrStderr())
		o.Progress = progress.Update
		report, err := work(ctx, w, o)
		progress.Close()
		failed := err != nil && ctx.Err() == nil // an interrupted run still has its summary
		if report == nil || failed {
			return err
		}
		printProblems(a.log, report)
		_ = a.log.Flush() // so that the summary comes last
		err = cmp.Or(err, show(a, output, report, a.printSummary))
		switch {
		case err != nil:
			return err
		case len(report.Failures) > 0 && tookNothing(report):
			return exitFailure
		case len(report.Failures)+len(report.Gaps)+len(report.ImageGaps) > 0:
			return exitGaps
		}
		return nil
	})
}

func tookNothing(r *ingest.Report) bool {
	readSome := slices.ContainsFunc(r.Facts, func(c ingest.FactCount) bool { return c.Read > 0 })
	return !readSome && len(r.Added)+len(r.Completed)+len(r.Known) == 0
}
