package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
)

type checked struct {
	Faults []index.Fault `json:"faults"`
	// Outdated says that another version derived the data, so it was not derived again.
	Outdated bool `json:"outdated,omitempty"`
	// Unread are the fact sets of a later version, of which only the bytes were verified.
	Unread []index.FactSet `json:"unread,omitempty"`
}

func newCheck(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify the index",
		Long: `Verify every byte of the index, then derive its graphs, changes, lookups and catalog
again and compare them. Each fault is named with its remedy, and gives exit code 1.
Gaps are no faults: "reldex status" lists them.`,
		Args: cobra.NoArgs,
	}
	output := addOutputFlag(cmd, "text", "json")
	cmd.RunE = a.running(func(cmd *cobra.Command, _ []string) error {
		faults, err := index.Check(cmd.Context(), a.dir)
		if err != nil {
			return err
		}
		answer := checked{Faults: append([]index.Fault{}, faults...)}
		if ix, err := index.Open(a.dir); err == nil { // else a fault says why not
			answer.Outdated = ix.Stats().Outdated
			answer.Unread = slices.DeleteFunc(ix.FactSets(), func(set index.FactSet) bool { return !set.Unknown })
			ix.Close()
		}
		err = show(a, output, answer, func(c checked) { a.out.Faults(c.Faults, c.Outdated, c.Unread) })
		if err == nil && len(faults) > 0 {
			return exitFailure
		}
		return err
	})
	return cmd
}
