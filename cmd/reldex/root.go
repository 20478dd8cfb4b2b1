package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// run runs a command line, and returns its exit code.
func run(args []string) int {
	root := newRoot()
	if name := strings.TrimSuffix(filepath.Base(args[0]), ".exe"); name == "oc-reldex" || name == "kubectl-reldex" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: strings.Replace(name, "-", " ", 1)}
	}
	root.SetArgs(args[1:])
	cmd, err := root.ExecuteC()
	return reportError(cmd, err)
}

// askGroup is the heading of the commands that only read the index.
const askGroup = "Ask:"

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:   "reldex",
		Short: "Changelogs and fixes of OpenShift and OKD releases, offline",
		Long: `reldex copies release payloads and their components' git histories into one index.
From then on it says, with no network, what changed between any two releases, which
release fixes a bug or a vulnerability, and how to upgrade.

A release is named by its version (4.17.3), its tag (4.17.3-x86_64), its digest or
its pull spec, or by a file saved from "oc get clusterversion -o yaml".

Exit codes:
  0  a complete answer
  1  failure
  2  wrong usage, or a name that fits several releases
  3  done, but with gaps; each is named with its cause and remedy
  4  nothing found, or not in the release asked about`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return a.start(cmd) },
	}
	root.PersistentFlags().StringVar(&a.dir, "index", "", "the index's `DIR` (default $RELDEX_INDEX, else reldex in the user's data directory)")
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "a `FILE` of settings (default $RELDEX_CONFIG, else reldex/config.yaml in the user's configuration directory)")
	root.PersistentFlags().VisitAll(refuseRepeats)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{askGroup, []*cobra.Command{newChangelog(a), newBugs(a), newWhich(a), newSearch(a), newMissing(a), newPlan(a), newFleet(a), newCVEs(a), newTriage(a), newList(a), newInfo(a), newServe(a)}},
		{"Fill the index:", []*cobra.Command{newIngest(a), newBackfill(a), newExport(a), newImport(a)}},
		{"Look after it:", []*cobra.Command{newStatus(a), newCheck(a), newReindex(a), newRemove(a)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			cmd.Flags().VisitAll(refuseRepeats)
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(newVersion(a))
	root.Version = version()
	return root
}

// interruptible returns a context that ends at Ctrl-C, for a command that has
// work to save. A second Ctrl-C ends the process.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
