package main

import (
	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
)

type checked struct {
	Faults []index.Fault `json:"faults"`
}

func newCheck(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify the index",
		Long: `Verify every byte of the index, its graphs, and that its derived data and search
agree with its facts. Each fault is named with its remedy, and gives exit code 1.
Gaps are no faults: "reldex status" lists them.`,
		Args: cobra.NoArgs,
	}
	output := addOutputFlag(cmd, "text", "json")
	cmd.RunE = a.running(func(cmd *cobra.Command, _ []string) error {
		faults, err := index.Check(cmd.Context(), a.dir)
		if err != nil {
			return err
		}
		err = show(a, output, checked{append([]index.Fault{}, faults...)}, func(c checked) { a.out.Faults(c.Faults) })
		if err == nil && len(faults) > 0 {
			return exitFailure
		}
		return err
	})
	return cmd
}
