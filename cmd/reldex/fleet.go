package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

func newFleet(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fleet [CLUSTER...]",
		Short: "Answer for all of a site's clusters: their state, and their exposure",
		Long: `Give a row for each cluster: its release, the end of its support, its open
vulnerabilities, its known risks, and the release to take in its own stream.

CLUSTER is a saved ClusterVersion, the output of "oc version", a must-gather or an
Insights archive, a list of ManagedClusters, a table of names and versions, a directory
of those, or "-" for standard input. With none, the setting "clusters" names them.

With --fix, say instead which clusters lack a fix, and between which dates each was
exposed. With --since, print only what is new since an earlier run with -o json.

The exit code is 4 if a cluster is known to lack a fix. Else it is 3 if a file cannot
be read, if an answer is unknown, or if the index has a gap. Else it is 4 if there is
no evidence that some cluster has a fix, and else 0.`,
		Example: `  reldex fleet clusters/
  reldex fleet clusters/ --fix CVE-2024-45338 -o csv > exposure.csv
  reldex fleet managedclusters.yaml -o imageset > imageset-config.yaml
  reldex fleet clusters/ --since last-week.json`,
	}
	var o query.FleetOptions
	output, links := addReportFlag(cmd, "imageset"), a.addLinkFlags(cmd)
	cmd.Flags().StringSliceVar(&o.Fixes, "fix", nil, "say which clusters lack the fix of this `ID`, such as a bug or a CVE, and when they did; repeatable")
	since := cmd.Flags().String("since", "", "print only what is new since this `REPORT`, the JSON of an earlier run")
	cmd.Flags().StringVar(&o.Platform, "platform", "", "the platform of the clusters that do not state theirs, by its `NAME`, such as aws, vsphere or baremetal")
	complete := completeFlag(cmd, "complete", "give every list in full")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		setHeapGrowth(longQueryGrowth)
		if len(args) == 0 {
			args = a.config.Clusters
		}
		wantsNews := cmd.Flags().Changed("since")
		isNarrowed := wantsNews || len(o.Fixes) > 0
		switch {
		case len(args) == 0:
			return usagef("name the clusters' files, or list them under \"clusters\" in the settings")
		case cmd.Flags().Changed("fix") && len(o.Fixes) == 0:
			return usagef("--fix names no id")
		case output.value == "imageset" && isNarrowed:
			return usagef("an image set has the releases to take for the whole fleet, so it goes with neither --fix nor --since")
		}
		var earlier *query.FleetReport
		var err error
		if wantsNews {
			if earlier, err = readFleetReport(*since); err != nil {
				return err
			}
		}
		showsOnlyFixes := len(o.Fixes) > 0 && output.value != "json" && !wantsNews
		o.OnlyFixes = showsOnlyFixes || output.value == "imageset"
		fleet, err := query.Fleet(ctx, ix, ingest.ReadClusters(ctx, args, a.stdin), o)
		if err != nil {
			return err
		}
		if wantsNews {
			news := fleet.Since(earlier)
			return cmp.Or(printReport(a, output, news, report.FleetNews(news, links()), *complete), outcomeOfFleet(fleet))
		}
		return cmp.Or(a.printFleet(output, fleet, report.Fleet(fleet, links()), *complete), outcomeOfFleet(fleet))
	})
	return cmd
}

func readFleetReport(name string) (*query.FleetReport, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("read the earlier report: %w", err)
	}
	defer f.Close()
	earlier, err := query.ReadFleetReport(userText(f))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return earlier, nil
}

func (a *app) printFleet(output *format, fleet *query.FleetReport, worded *document.Document, o document.Options) error {
	switch {
	case output.value == "csv":
		return cmp.Or(render.FleetCSV(a.out, fleet), a.log.Document(worded.Warnings(), o))
	case output.value != "imageset":
		return printReport(a, output, fleet, worded, o)
	case len(render.ToMirror(fleet)) == 0:
		a.log.Note("No cluster has a release to take, so there is no image set.")
		return a.log.Document(worded.Warnings(), o)
	}
	return cmp.Or(render.FleetImageSet(a.out, fleet), a.log.Document(worded.Warnings(), o))
}

// outcomeOfFleet counts, given fixes, only the gaps of those.
func outcomeOfFleet(fleet *query.FleetReport) error {
	gaps := fleet.Gaps
	if len(fleet.Fixes) > 0 {
		gaps = fleet.GapsOfFixes()
	}
	var fixes []query.ClusterFix
	for _, c := range fleet.Clusters {
		fixes = append(fixes, c.Fixes...)
	}
	switch {
	case slices.ContainsFunc(fixes, query.ClusterFix.Lacks):
		return exitNotFound
	case slices.ContainsFunc(fleet.Clusters, func(c query.Cluster) bool { return c.Problem != "" }),
		slices.ContainsFunc(fixes, func(f query.ClusterFix) bool { return f.Status == query.Unknown }):
		return exitGaps
	}
	return outcome(!slices.ContainsFunc(fixes, func(f query.ClusterFix) bool { return f.Status != query.Present }), gaps)
}
