package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/plan"
	"github.com/reldex/reldex/query/internal/platform"
	"github.com/reldex/reldex/query/internal/route"
)

// PlanOptions are the settings of [Plan].
type PlanOptions struct {
	// Channel is a family of channels, such as fast, or one of them, such as
	// fast-4.17, which stands for its family. If it is empty, that is stable.
	Channel string
	// Versions are those that the route may stop at or end in.
	Versions release.Versions
	Arch     string
	// Platform is the cluster's, such as AWS. What is plainly another's is marked, and never left out.
	Platform string
	// Cluster is FROM as ingest.ReadCluster gives it, or nil. It brings its own evaluation
	// of risks, and the defaults of Channel and Platform.
	Cluster *update.Cluster
}

// Upgrade is the answer of [Plan].
type Upgrade struct {
	From string `json:"from"`
	// To is empty if a stream was asked for, and none of its releases can be reached.
	To       string `json:"to"`
	Arch     string `json:"arch"`
	Channel  string `json:"channel"` // the family, such as stable
	Platform string `json:"platform,omitempty"`
	// Why says how To was chosen, if a stream was asked for.
	Why string `json:"why,omitempty"`

	// Hops are the route. There are none if From is To, or NoRoute is set.
	Hops []Hop `json:"hops"`
	// Safer is a longer route with fewer risks, if there is one.
	Safer   []Hop    `json:"safer,omitempty"`
	NoRoute *NoRoute `json:"noRoute,omitempty"`
	// RisksDate is that of the newest graph data or saved graph, if the index has any.
	RisksDate time.Time `json:"risksDate,omitzero"`
	// ControlPlaneOnly are the stretches of the route over which workers can be
	// paused, so that they reboot only at its end. That is an EUS-to-EUS update.
	ControlPlaneOnly []Stretch `json:"controlPlaneOnly,omitempty"`

	// KnownIssues are those that the release notes list for To, less those that it is known to have fixed.
	KnownIssues []KnownIssue `json:"knownIssues"`
	// Support is that of To's stream. It is nil if there is no route.
	Support *Support `json:"support,omitempty"`

	Contents

	Notes []string `json:"notes,omitempty"`
	// Gaps may make the route, its risks or the lists of fixes wrong.
	Gaps []Gap `json:"gaps,omitempty"`
}

// Hop is one update of a route.
type Hop struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Channel string `json:"channel,omitempty"` // one that offers it, if that is known
	// RisksKnown is not set if no source speaks of the hop. To list no risk then means nothing.
	RisksKnown bool   `json:"risksKnown"`
	Risks      []Risk `json:"risks"`
	// Before is what must be done first. If GatesUnknown is set, an acknowledgement may be missing from it.
	Before       []Prerequisite `json:"before"`
	GatesUnknown bool           `json:"gatesUnknown,omitempty"`
}

// NoRoute says why a release or a stream cannot be reached.
type NoRoute struct {
	Target string `json:"target"` // a version or a stream
	Why    string `json:"why"`
	// Nearest is the route to the nearest release that can be reached, if any can.
	Nearest []Hop `json:"nearest,omitempty"`
}

// Stretch is a part of a route.
type Stretch struct {
	From string `json:"from"`
	To   string `json:"to"`
}

const risksRemedy = "add the update risks (run `reldex backfill --feed risks`, or ingest the graph data or a saved update graph)"

// Plan finds the route from one release to another, with its risks, and says what
// the upgrade brings. to may name a stream, and if it is empty that is from's own:
// the plan then leads to its newest release that can be reached with the fewest
// risks. Releases that only an update graph names have a route, but no contents.
// To find no route is no error.
func Plan(ctx context.Context, ix *index.Index, from, to string, o PlanOptions) (*Upgrade, error) {
	p := &planner{ix: ix, graphs: graphs{}, options: o}
	if err := p.findRoutes(from, to); err != nil {
		return nil, err
	}
	if err := p.compare(ctx); err != nil {
		return nil, err
	}
	if err := p.addReadiness(); err != nil {
		return nil, err
	}
	return &p.Upgrade, p.addFeedGaps(ix)
}

// A planner fills in an answer.
type planner struct {
	Upgrade
	ix      *index.Index
	options PlanOptions
	graphs  graphs
	graph   *route.Graph // as the cluster sees it
	found   *plan.Plan
	// The positions of FROM and TO in the index. One that it lacks has -1.
	start, end int
}

func (p *planner) findRoutes(from, to string) error {
	search, err := p.readQuestion(from, to)
	if err != nil {
		return err
	}
	if p.found, err = plan.Find(p.graph, search); err != nil {
		return err
	}
	p.addRoutes(search.Through)
	return nil
}

func (p *planner) readQuestion(from, to string) (s route.Search, err error) {
	if strings.TrimSpace(from) == "" {
		return s, fmt.Errorf("an empty name for FROM is %w", ErrInvalid)
	}
	arch, err := naming.ParseArch(cmp.Or(p.options.Arch, naming.Parse(from).Arch, naming.Parse(to).Arch))
	if err != nil {
		return s, err
	}
	if found, err := Resolve(p.ix, from, arch); err == nil {
		arch = cmp.Or(found.Arch, arch)
	}
	p.Arch, p.Contents, p.KnownIssues, p.end = cmp.Or(arch, "amd64"), noContents(), []KnownIssue{}, -1
	cluster := cmp.Or(p.options.Cluster, &update.Cluster{})
	runsOn, err := platformOf(cluster, p.options.Platform)
	if err != nil {
		return s, err
	}
	if p.graph, err = p.graphs.of(p.ix, p.Arch); err != nil {
		return s, err
	}
	p.graph, p.Platform = p.graph.For(cluster.Offer, runsOn), string(runsOn)
	if p.From, p.start, err = p.name(from, arch); err != nil {
		return s, err
	}
	p.Channel, err = plan.Family(p.graph, p.From, cmp.Or(p.options.Channel, cluster.Channel))
	if err != nil && p.options.Channel == "" { // a cluster's channel is free text
		p.Channel, err = "stable", nil
		p.note(fmt.Sprintf("The index does not know the cluster's channel, %q, so the stable ones are followed.", cluster.Channel))
	}
	if err != nil {
		return s, err
	}
	s = route.Search{From: p.From, Through: plan.OwnStream(p.From), Family: p.Channel, Stops: p.options.Versions}
	switch stream := naming.Parse(to).Newest; {
	case strings.TrimSpace(to) == "":
	case stream == naming.AnyStream:
		s.Through = plan.LatestStream(p.graph, p.From)
	case stream != "":
		s.Through = plan.NamedStream(p.From, stream)
	default:
		s.Named, p.end, err = p.name(to, p.Arch)
		s.Through = release.StreamOf(s.Named)
	}
	return s, err
}

// platformOf returns the platform that was asked for, or else the cluster's own if that is one that reldex knows.
func platformOf(cluster *update.Cluster, asked string) (platform.Platform, error) {
	own, _ := platform.Parse(cluster.Platform)
	chosen, err := platform.Parse(asked)
	return cmp.Or(chosen, own), err
}

// name finds a release in the index or, failing that, among the update graph's.
func (p *planner) name(name, arch string) (version string, position int, err error) {
	found, err := Resolve(p.ix, name, arch)
	if err == nil {
		p.note(found.Note)
		return found.Version, found.Position, nil
	}
	version = naming.Parse(name).Version
	if errors.Is(err, ErrNotIndexed) && slices.Contains(p.graph.Versions(), version) {
		return version, -1, nil
	}
	return "", -1, err
}

func (p *planner) note(text string) {
	if text != "" {
		p.Notes = append(p.Notes, text)
	}
}

func (p *planner) addRoutes(end release.Stream) {
	hopsOf := func(r route.Route) []Hop { return hopsOf(p.graph, r, p.Channel, end) }
	p.To, p.Why, p.RisksDate = p.found.To, p.found.Why, p.graph.Date()
	p.Hops, p.Safer = append([]Hop{}, hopsOf(p.found.Route)...), hopsOf(p.found.Safer)
	var unstated []Gap
	if len(p.found.Unstated) > 0 {
		unstated = []Gap{{
			Releases: p.found.Unstated, Cause: "not considered, as it is not known which releases can update to them",
			Remedy: "ingest those releases' images, or a saved update graph of their channel",
		}}
	}
	if p.found.WhyNoRoute != "" {
		p.NoRoute, p.Gaps = &NoRoute{Target: p.found.Target(), Why: p.found.WhyNoRoute, Nearest: hopsOf(p.found.Nearest)}, unstated
		return
	}
	for _, stretch := range p.found.ControlPlaneOnly() {
		p.ControlPlaneOnly = append(p.ControlPlaneOnly, Stretch(stretch))
	}
	p.Gaps, p.Uncollected = unknownRiskGaps(p.graph, p.Hops), unstated
}

// hopsOf describes a route that follows a family of channels to some stream.
func hopsOf(graph *route.Graph, r route.Route, family string, end release.Stream) (hops []Hop) {
	for _, edge := range r.Hops {
		hop := Hop{From: edge.From, To: edge.To, Channel: graph.Channel(family, edge.Edge, end), RisksKnown: edge.Known, Risks: []Risk{}, Before: []Prerequisite{}}
		for _, risk := range edge.Risks {
			hop.Risks = append(hop.Risks, riskOf(graph, risk, edge.To))
		}
		hops = append(hops, hop)
	}
	return hops
}

// unknownRiskGaps names the hops whose risks are not known.
func unknownRiskGaps(graph *route.Graph, hops []Hop) []Gap {
	gap := Gap{Cause: "risks not known: the index has no graph data, and no update graph", Remedy: risksRemedy}
	if !graph.Date().IsZero() {
		gap.Cause = "risks not known: the graph data and update graphs in the index do not cover the update"
	}
	for _, hop := range hops {
		if !hop.RisksKnown {
			gap.Releases = append(gap.Releases, hop.To)
		}
	}
	if len(gap.Releases) == 0 {
		return nil
	}
	return []Gap{gap}
}
