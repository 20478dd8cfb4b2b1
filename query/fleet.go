package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/fleet"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/platform"
)

// FleetOptions are the settings of [Fleet].
type FleetOptions struct {
	// Fixes are subjects of [Which], to be answered for each cluster.
	Fixes []string
	// OnlyFixes leaves the clusters' vulnerabilities out, which is quicker.
	OnlyFixes bool
	// Platform is that of the clusters that do not state theirs.
	Platform string
	Arch     string
}

// FleetReport is the answer of [Fleet].
type FleetReport struct {
	Date     time.Time `json:"date"` // when it was made
	Data     DataDates `json:"data"`
	Clusters []Cluster `json:"clusters"`
	// Fixes are those that were asked about, in the order that each cluster has them in.
	Fixes []FleetFix `json:"fixes"`
	// Vulnerabilities describes those that are open in some cluster, by id.
	Vulnerabilities []Vulnerability `json:"vulnerabilities"`
	Caveat          string          `json:"caveat,omitempty"`
	// Uncollected are the facts that the rows could have told, if the index had them.
	Uncollected []Gap `json:"uncollected,omitempty"`
	// Gaps may make the rows wrong. Each fix has its own.
	Gaps []Gap `json:"gaps,omitempty"`
}

// DataDates say how old the facts behind an answer are.
type DataDates struct {
	NewestRelease time.Time   `json:"newestRelease,omitzero"`
	Feeds         []fact.Feed `json:"feeds,omitempty"`
}

// Cluster is one row of a fleet.
type Cluster struct {
	Name   string `json:"name"` // no other row has it
	ID     string `json:"id,omitempty"`
	Source string `json:"source"`
	// Problem says why its file could not be read, or why its release cannot be judged.
	Problem string `json:"problem,omitempty"`
	// OtherProduct is set for a hub's cluster that is not OpenShift. It is not judged, and that is no problem.
	OtherProduct string `json:"otherProduct,omitempty"`

	// Release is the version of its last complete update. It is empty if its file could not be read.
	Release  string   `json:"release"`
	Arch     string   `json:"arch,omitempty"`
	Channel  string   `json:"channel,omitempty"` // the family that is followed, such as stable
	Platform string   `json:"platform,omitempty"`
	Support  *Support `json:"support,omitempty"`
	// Risks are those that some update to its release has. They are nil if they are not known.
	Risks []Risk `json:"risks,omitzero"`
	// Take is the release that [Plan] leads to in its own stream, or empty. Why says how it was chosen, or why there is none.
	Take  string `json:"take"`
	Why   string `json:"why,omitempty"`
	Route []Hop  `json:"route,omitempty"`
	// NoRoute is set if there are later releases, but no route is known to lead to one.
	NoRoute bool `json:"noRoute,omitempty"`
	// Vulnerabilities are nil if they were not judged.
	Vulnerabilities *OpenVulnerabilities `json:"vulnerabilities,omitempty"`
	Fixes           []ClusterFix         `json:"fixes"`
	Notes           []string             `json:"notes,omitempty"`

	capture *update.Cluster
	update  fleet.Update // its From is -1 if the index lacks the release
}

// OpenVulnerabilities are those that [CVEs] lists as open in a release, by their ids.
type OpenVulnerabilities struct {
	Open       []string       `json:"open"`
	BySeverity map[string]int `json:"bySeverity"` // with "unrated" for those that have none
	Unknown    int            `json:"unknown"`    // how many others cannot be ruled out
	// Each open one is under the nearest release that closes it in some image, if any does: the release to take,
	// the newest of its own stream, or the newest stable one of a later stream. ByTake is nil if the index lacks that release.
	ByTake        *Closed `json:"closedByTake,omitempty"`
	ByOwnStream   Closed  `json:"closedLaterInStream,omitzero"`
	ByLaterStream Closed  `json:"closedByLaterStream,omitzero"`
}

// Closed are the ids of the vulnerabilities that a release closes in all of its images, and in some only.
type Closed struct {
	Everywhere []string `json:"everywhere,omitempty"`
	InPart     []string `json:"inPart,omitempty"`
}

// Fleet answers for all of a site's clusters, as ingest.ReadClusters gives them. A cluster
// that cannot be judged is no error: its row says why. Nothing of a cluster is stored.
func Fleet(ctx context.Context, ix *index.Index, clusters []update.Cluster, o FleetOptions) (*FleetReport, error) {
	_, archErr := naming.ParseArch(o.Arch)
	_, platformErr := platform.Parse(o.Platform)
	cycles, cyclesErr := ix.LifeCycles()
	feeds, feedsErr := ix.Feeds()
	if err := cmp.Or(archErr, platformErr, cyclesErr, feedsErr); err != nil {
		return nil, err
	}
	f := &fleetMaker{ix: ix, options: o, cycles: cycles, graphs: graphs{}, plans: map[planQuestion]*planner{}, FleetReport: &FleetReport{
		Date: time.Now().UTC().Truncate(time.Second), Data: DataDates{Feeds: feeds}, Clusters: []Cluster{}, Fixes: []FleetFix{}, Vulnerabilities: []Vulnerability{},
	}}
	for _, s := range ix.Releases() {
		if s.Created.After(f.Data.NewestRelease) {
			f.Data.NewestRelease = s.Created
		}
	}
	for _, c := range fleet.Distinct(clusters) {
		if err := cmp.Or(ctx.Err(), f.addCluster(c)); err != nil {
			return nil, err
		}
	}
	if err := f.addFixes(ctx); err != nil {
		return nil, err
	}
	if err := f.addVulnerabilities(ctx); err != nil {
		return nil, err
	}
	var err error
	f.Gaps, err = withFeedGaps(ix, f.Gaps, fact.FeedRisks, fact.FeedLifeCycle)
	return f.FleetReport, err
}

// A fleetMaker fills in a report.
type fleetMaker struct {
	*FleetReport
	ix      *index.Index
	options FleetOptions
	cycles  []fact.LifeCycle
	graphs  graphs
	plans   map[planQuestion]*planner
}

// addVulnerabilities judges each release once, however many clusters run it.
func (f *fleetMaker) addVulnerabilities(ctx context.Context) error {
	var updates []fleet.Update
	var releases []int
	var running, takes []string
	for _, c := range f.Clusters {
		if c.update.From >= 0 && !slices.Contains(updates, c.update) {
			updates, releases = append(updates, c.update), append(releases, c.update.From)
			running, takes = append(running, c.Release), append(takes, c.Take)
		}
	}
	running = slices.Compact(slices.SortedFunc(slices.Values(running), release.CompareVersions))
	hasGo, err := hasGoAdvisories(f.ix)
	if err != nil || f.options.OnlyFixes || len(updates) == 0 {
		return err
	}
	if !hasGo && !f.ix.HasBulletins() {
		f.Uncollected = append(f.Uncollected, Gap{Releases: running, Cause: "vulnerabilities are not judged, as the index has no advisories", Remedy: advisoriesRemedy})
		return nil
	}
	survey, err := fleet.NewSurvey(ctx, f.ix, updates)
	if err != nil {
		return err
	}
	open := map[fleet.Update]*OpenVulnerabilities{}
	for _, u := range updates {
		open[u] = f.describeOutlook(survey.Outlook(u), u.Take >= 0)
	}
	for i, c := range f.Clusters {
		f.Clusters[i].Vulnerabilities = open[c.update]
	}
	slices.SortFunc(f.Vulnerabilities, func(a, b Vulnerability) int { return strings.Compare(a.ID, b.ID) })
	f.Vulnerabilities = slices.CompactFunc(f.Vulnerabilities, func(a, b Vulnerability) bool { return a.ID == b.ID })

	releases = slices.Compact(slices.Sorted(slices.Values(releases)))
	missing := &cveLister{ix: f.ix, CVEList: &CVEList{To: Describe(f.ix, releases[0]), Caveat: withCoverage(byVersions, f.ix, survey.Engine, nil, releases...)}}
	if err := missing.addWhatIsMissing(survey.Engine, releases); err != nil {
		return err
	}
	f.Caveat = missing.Caveat
	f.Gaps, err = withAdvisoryGaps(f.ix, missing.Gaps, slices.Concat(running, takes)...)
	return err
}

func (f *fleetMaker) describeOutlook(o fleet.Outlook, hasTake bool) *OpenVulnerabilities {
	open := &OpenVulnerabilities{Open: []string{}, BySeverity: map[string]int{}, Unknown: o.Unknown, ByOwnStream: Closed(o.ByOwnStream), ByLaterStream: Closed(o.ByLaterStream)}
	if hasTake {
		open.ByTake = new(Closed(o.ByTake))
	}
	for _, v := range o.Open {
		open.Open, f.Vulnerabilities = append(open.Open, v.ID), append(f.Vulnerabilities, describeVulnerability(v))
		open.BySeverity[cmp.Or(v.Severity(), "unrated")]++
	}
	return open
}
