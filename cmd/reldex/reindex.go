package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
)

type reindexed struct {
	Discarded []string `json:"discarded"`
}

func newReindex(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reindex",
		Short: "Rebuild all derived data, offline",
		Long: `Derive changes, links, lookups and search again from the stored releases and
commits. It mends all damage to derived data, and applies this version's rules to
an index that another wrote.`,
		Args: cobra.NoArgs,
	}
	var o index.ReindexOptions
	output := addOutputFlag(cmd, "text", "json")
	cmd.Flags().BoolVar(&o.DiscardDamaged, "discard-damaged", false, "drop the streams, histories and fact sets that are damaged, to ingest or import them again")
	a.addWaitFlag(cmd)
	cmd.RunE = a.running(func(cmd *cobra.Command, _ []string) error {
		return a.write(cmd, true, func(ctx context.Context, w *index.Writer) error {
			setHeapGrowth(writingGrowth)
			discarded, err := w.Reindex(ctx, o)
			if err == nil {
				err = w.Publish(ctx)
			}
			if err != nil {
				return err
			}
			for _, name := range discarded {
				a.log.Note("Discarded " + name + ": ingest or import it again.")
			}
			err = show(a, output, reindexed{append([]string{}, discarded...)}, func(reindexed) { a.out.Lines("Rebuilt all derived data.") })
			if err == nil && len(discarded) > 0 {
				return exitGaps
			}
			return err
		})
	})
	return cmd
}
