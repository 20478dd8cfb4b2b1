package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
)

func newBackfill(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backfill [REPOSITORY]",
		Short: "Add every release in a registry or an update graph",
		Long: `Add every release among a repository's tags, or in an update graph. Given both,
the graph's releases are taken from the repository, by digest.

Run again, it fetches only what is new, refreshes branches and tries gaps again.
If it is interrupted or killed, the same command resumes it.`,
		Example: `  reldex backfill quay.io/openshift-release-dev/ocp-release --arch amd64 --versions '>=4.14'
  reldex backfill --graph https://api.openshift.com/api/upgrades_info/v1/graph --channel stable-4.17`,
		Args: cobra.MaximumNArgs(1),
	}
	var selection ingest.Selection
	output, flags, versions := addOutputFlag(cmd, "text", "json"), addRegistryFlags(cmd).addHistoryFlags(), addVersionsFlag(cmd)
	cmd.Flags().StringVar(&selection.Graph, "graph", "", "the `URL` of an update graph, or a file saved from one")
	cmd.Flags().StringSliceVar(&selection.Channels, "channel", nil, "a `CHANNEL` of the graph, such as stable-4.17; repeatable")
	cmd.Flags().StringSliceVar(&selection.Arches, "arch", nil, "only `ARCH`; repeatable (default: all of a repository's, amd64 of a graph)")
	dryRun := cmd.Flags().Bool("dry-run", false, "list the releases, and change nothing")
	a.addWaitFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, args []string) error {
		o, err := flags.options(a.config)
		if err != nil {
			return err
		}
		o.Warn, selection.Versions = a.log.Note, versions.Versions
		if len(args) > 0 {
			selection.Repository = args[0]
		}
		candidates, err := ingest.Discover(cmd.Context(), selection, o)
		switch {
		case err != nil:
			return err
		case len(candidates) == 0:
			a.log.Note("No release there matches.")
			return errors.Join(show(a, output, []ingest.Candidate{}, a.out.Candidates), exitNotFound)
		case *dryRun:
			return show(a, output, candidates, a.out.Candidates)
		}
		return a.fill(cmd, output, o, func(ctx context.Context, w *index.Writer, o ingest.Options) (*ingest.Report, error) {
			return ingest.Backfill(ctx, w, candidates, o)
		})
	})
	return cmd
}
