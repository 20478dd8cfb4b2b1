package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/fleet"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/platform"
)

// longHistory is the length from which on a cluster prunes entries from the middle of its history.
const longHistory = 100

func (f *fleetMaker) addCluster(c fleet.Cluster) error {
	row := Cluster{
		Name: c.Label, ID: c.ID, Source: c.Source, Problem: c.Problem, OtherProduct: c.OtherProduct,
		Fixes: []ClusterFix{}, update: fleet.Update{From: -1, Take: -1},
	}
	if c.OtherProduct != "" {
		row.Problem = ""
	}
	if c.Problem == "" {
		if own, _ := platform.Parse(c.Platform); own == "" {
			c.Platform = f.options.Platform
		}
		row.capture = &c.Cluster
		if err := f.judgeRelease(&row); err != nil {
			return err
		}
	}
	row.note(c.Note())
	if len(c.Superseded) > 0 {
		row.note(fmt.Sprintf("It counts once, by %s, and not by %s.", c.Source, strings.Join(c.Superseded, ", ")))
	}
	if len(c.History) >= longHistory && len(f.options.Fixes) > 0 {
		row.note("Its history is full, so the cluster may have dropped some updates from it.")
	}
	f.Clusters = append(f.Clusters, row)
	return nil
}

func (c *Cluster) note(text string) {
	if text != "" {
		c.Notes = append(c.Notes, text)
	}
}

// isBadName reports whether an error is that of a name, which spoils only its own row.
func isBadName(err error) bool {
	return errors.Is(err, ErrNotIndexed) || errors.Is(err, ErrAmbiguous) || errors.Is(err, ErrInvalid)
}

// judgeRelease adds a cluster's release and its support, and what the update graph says. That may know a release which the index lacks.
func (f *fleetMaker) judgeRelease(c *Cluster) error {
	found, err := Resolve(f.ix, c.capture.Name(), f.options.Arch)
	switch {
	case isBadName(err):
		c.Release, c.Problem = cmp.Or(naming.Parse(c.capture.Version).Version, c.capture.Name()), err.Error()
	case err != nil:
		return err
	default:
		c.Release, c.update.From = found.Version, found.Position
	}
	if stream := release.StreamOf(c.Release); stream.Product != "" {
		c.Support = new(supportOf(f.cycles, stream, f.Date))
		if c.Support.Status == SupportUnknown && stream.Product == "ocp" {
			f.Uncollected = withGap(f.Uncollected, Gap{Releases: []string{c.Release}, Cause: supportNotKnown, Remedy: lifeCycleRemedy})
		}
	}
	p, err := f.planFrom(c.capture.Name(), f.options.Arch, c.capture)
	if isBadName(err) {
		c.Problem = cmp.Or(c.Problem, err.Error())
		return nil
	} else if err != nil {
		return err
	}
	c.Arch, c.Channel, c.Platform, c.Notes = p.Arch, p.Channel, p.Platform, slices.Clone(p.Notes)
	if p.graph.Covers(c.Release) {
		c.Risks = []Risk{}
	} else {
		f.Uncollected = withGap(f.Uncollected, Gap{Releases: []string{c.Release}, Cause: "its risks are not known", Remedy: risksRemedy})
	}
	for _, risk := range p.graph.RisksOf(c.Release) {
		c.Risks = append(c.Risks, riskOf(p.graph, risk, c.Release))
	}
	return f.addTake(c, p)
}

// addTake takes the plan from a cluster's release. An update that is under way cannot be left for another, so it then plans from its end.
func (f *fleetMaker) addTake(c *Cluster, p *planner) (err error) {
	if target := c.capture.Target; target != "" && target != c.capture.Version {
		c.Take, c.Why = target, "First finish the update to "+target+". "
		if p, err = f.planFrom(target, c.Arch, c.capture); err != nil && !isBadName(err) {
			return err
		}
	}
	for _, gap := range slices.Concat(p.Gaps, p.Uncollected) {
		f.Uncollected = withGap(f.Uncollected, gap)
	}
	why := p.Why
	if c.NoRoute = p.NoRoute != nil; c.NoRoute {
		why = p.NoRoute.Why
	}
	c.Why = strings.TrimSpace(c.Why + why)
	if len(p.Hops) > 0 {
		c.Take, c.Route = p.To, p.Hops
	}
	if len(p.Safer) > 0 { // it was chosen for the risks of this route
		c.Route = p.Safer
	}
	if c.Take == "" {
		return nil
	}
	if builds, _ := FindAll(f.ix, c.Take, c.Arch); len(builds) > 0 { // the graph may know more than the index
		c.update.Take = builds[0]
	}
	return nil
}

// A planQuestion is all that a plan depends on.
type planQuestion struct {
	from, arch, channel, platform string
	offer                         *update.Offer
}

// planFrom plans within a release's stream, and only once for the rows of a list that are alike.
func (f *fleetMaker) planFrom(from, arch string, c *update.Cluster) (*planner, error) {
	q := planQuestion{from, arch, c.Channel, c.Platform, c.Offer}
	if p := f.plans[q]; p != nil {
		return p, nil
	}
	p := &planner{ix: f.ix, graphs: f.graphs, options: PlanOptions{Arch: arch, Cluster: c}}
	if err := p.findRoutes(from, ""); err != nil {
		return p, err
	}
	if c.Offer == nil {
		f.plans[q] = p
	}
	return p, cmp.Or(p.addPrerequisites(p.Hops), p.addPrerequisites(p.Safer))
}
