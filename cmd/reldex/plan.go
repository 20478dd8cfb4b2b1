package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

func newPlan(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan FROM [TO]",
		Short: "Plan an upgrade: the route, its known risks, and what it brings",
		Long: `Find the route from one release to another, with the known risks of each hop and
what must be done before it. Say what the upgrade brings and loses, net of what FROM
has, and give the target's known issues and the end of its support.

FROM may be a saved ClusterVersion or a must-gather. Its channel and platform are then
the defaults, and the risks that the cluster has evaluated are marked. TO is a release
or a stream, by default FROM's own: the plan then leads to the newest release of it
that can be reached with the fewest risks.

The exit code is 4 if there is no route, and 3 if the risks of a hop are not known.`,
		Example: `  reldex plan 4.16.20 4.18
  reldex plan clusterversion.yaml 4.18 -o html > plan.html
  reldex plan 4.16.20 4.18 --channel eus -o imageset > imageset-config.yaml`,
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: a.completeReleases,
	}
	var o query.PlanOptions
	output, links, versions := addReportFlag(cmd, "imageset"), a.addLinkFlags(cmd), addVersionsFlag(cmd)
	cmd.Flag("versions").Usage = "stop only at the versions in a range, such as those that a mirror has: '4.17.20 || >=4.18.30'"
	cmd.Flags().StringVar(&o.Channel, "channel", "", "follow the `CHANNEL`s stable, eus, fast or candidate (default: the cluster's, else stable)")
	cmd.Flags().StringVar(&o.Platform, "platform", "", "fold away what concerns only other platforms than `NAME`, such as aws, vsphere or baremetal (default: the cluster's)")
	complete := completeFlag(cmd, "complete", "give every list in full")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		setHeapGrowth(longQueryGrowth)
		o.Versions = versions.Versions
		plan, err := a.plan(ctx, ix, args, o)
		if err != nil {
			return err
		}
		if worded := report.Plan(plan, links()); output.value == "imageset" {
			err = a.imageSet(plan, worded)
		} else {
			err = printReport(a, output, plan, worded, *complete)
		}
		if plan.NoRoute != nil {
			return cmp.Or(err, error(exitNotFound))
		}
		return cmp.Or(err, outcome(true, plan.Gaps))
	})
	return cmd
}

// plan reads the clusters that the arguments may name, and asks for the plan.
func (a *app) plan(ctx context.Context, ix *index.Index, args []string, o query.PlanOptions) (*query.Upgrade, error) {
	var names [2]string
	var notes []string
	for i, argument := range args {
		cluster, err := ingest.ReadCluster(argument, a.stdin)
		if err != nil {
			return nil, err
		}
		names[i] = argument
		if cluster == nil {
			continue
		}
		names[i] = cluster.Name()
		if note := cluster.Note(); note != "" {
			notes = append(notes, note)
		}
		if i == 0 {
			o.Cluster = cluster
		}
	}
	plan, err := query.Plan(ctx, ix, names[0], names[1], o)
	if err == nil {
		plan.Notes = append(notes, plan.Notes...)
	}
	return plan, err
}

// imageSet writes the configuration, or else says on standard error why there is none.
func (a *app) imageSet(plan *query.Upgrade, worded *document.Document) error {
	if len(plan.Hops) == 0 {
		return a.log.Document(worded, document.Options{})
	}
	return cmp.Or(a.log.Document(worded.Warnings(), document.Options{}), render.ImageSet(a.out, plan))
}
