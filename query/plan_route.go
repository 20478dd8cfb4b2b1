package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/route"
)

// Hop is one update of a route.
type Hop struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Channel string `json:"channel,omitempty"` // one that offers it, if that is known
	// RisksKnown is not set if no source speaks of the hop. To list no risk then means nothing.
	RisksKnown bool   `json:"risksKnown"`
	Risks      []Risk `json:"risks"`
}

func (p *planner) findRoute() (err error) {
	if p.routes, err = p.graph.Find(p.search); err != nil {
		return err
	}
	if p.search.Named == "" {
		p.choose()
	}
	shortest, found := p.routes.Shortest[p.To]
	if !found {
		return p.explainNoRoute()
	}
	p.Hops = p.hopsOf(shortest)
	if safest := p.routes.Safest[p.To]; route.CompareRisks(safest, shortest) < 0 {
		p.Safer = p.hopsOf(safest)
	}
	p.ControlPlaneOnly = controlPlaneOnly(p.Hops)
	p.addRouteGaps()
	leavesStream := index.StreamOf(p.From) != index.StreamOf(p.To)
	if offer := p.options.Offer; offer != nil && offer.NotUpgradeable != "" && leavesStream {
		p.note("The cluster refuses to leave its stream until this is resolved. " + offer.NotUpgradeable)
	}
	return nil
}

// inTarget returns the versions that the search considered in its last stream, oldest first.
func (p *planner) inTarget() []string {
	return slices.DeleteFunc(slices.Clone(p.routes.Versions[1:]), func(v string) bool { return index.StreamOf(v) != p.search.Through })
}

func (p *planner) unreached(version string) bool {
	_, reached := p.routes.Shortest[version]
	return !reached
}

// choose sets To to the newest release of the stream that can be reached with the fewest risks.
func (p *planner) choose() {
	stream, considered := p.search.Through, p.inTarget()
	reached := slices.DeleteFunc(slices.Clone(considered), p.unreached)
	if len(reached) == 0 {
		if len(considered) == 0 && stream == index.StreamOf(p.From) {
			p.To, p.Why = p.From, fmt.Sprintf("No later release of %s is known %s.", stream, p.scope())
		}
		return
	}
	slices.Reverse(reached)
	p.To = slices.MinFunc(reached, func(a, b string) int { return route.CompareRisks(p.routes.Safest[a], p.routes.Safest[b]) })
	best := p.routes.Safest[p.To]
	p.Why = fmt.Sprintf("%s is the newest release of %s that can be reached %s", p.To, stream, p.scope())
	switch {
	case best.Unknown > 0:
		p.Why += "."
	case best.Risks == 0:
		p.Why += " with no known risk."
	default:
		p.Why += fmt.Sprintf(" with %s, and none can be reached with fewer.", english.Plural(best.Risks, "known risk", ""))
	}
	if newest := reached[0]; newest != p.To {
		p.Why += fmt.Sprintf(" The way to the newest, %s, has %s.", newest, p.risksInWords(p.routes.Safest[newest]))
	}
}

// scope says in words where a route may stop.
func (p *planner) scope() string {
	scope := "in the " + p.Channel + " channels"
	if p.RisksDate.IsZero() {
		scope = "in the index"
	}
	if !p.options.Versions.Has("") { // only the set of all versions has what is no version
		scope += " and within the versions given"
	}
	return scope
}

func (p *planner) risksInWords(r route.Route) string {
	if r.Unknown > 0 {
		return "risks that are not known"
	}
	var names []string
	for _, hop := range p.hopsOf(r) {
		for _, risk := range hop.Risks {
			if risk.Applies != RuledOut && !slices.Contains(names, risk.Name) {
				names = append(names, risk.Name)
			}
		}
	}
	return english.PluralWord(len(names), "the risk", "") + " " + strings.Join(names, ", ")
}

func (p *planner) hopsOf(r route.Route) []Hop {
	hops := []Hop{}
	for _, edge := range r.Hops {
		hop := Hop{From: edge.From, To: edge.To, RisksKnown: edge.Known, Risks: []Risk{}}
		hop.Channel = p.graph.Channel(p.Channel, edge.Edge, p.search.Through)
		for _, risk := range edge.Risks {
			hop.Risks = append(hop.Risks, riskOf(p.graph, risk, edge.To))
		}
		hops = append(hops, hop)
	}
	return hops
}

// controlPlaneOnly finds the stretches from one even stream to the next. They are
// offered from 4.8 on, and a stretch ends at the last stop in its stream.
func controlPlaneOnly(hops []Hop) (stretches []Stretch) {
	for _, first := range hops {
		from := index.StreamOf(first.From)
		isEUS := from.Product == "ocp" && from.Minor%2 == 0 && route.CompareStreams(from, update.StreamOf("eus-4.8")) >= 0
		if !isEUS || index.StreamOf(first.To) == from {
			continue
		}
		next := from
		next.Minor += 2
		for _, last := range slices.Backward(hops) {
			if index.StreamOf(last.To) == next {
				stretches = append(stretches, Stretch{first.From, last.To})
				break
			}
		}
	}
	return stretches
}

// addRouteGaps names the hops whose risks are not known, and notes the releases
// that might have made a better route.
func (p *planner) addRouteGaps() {
	gap := Gap{Cause: "risks not known: the index has no graph data, and no update graph", Remedy: risksRemedy}
	if !p.RisksDate.IsZero() {
		gap.Cause = "risks not known: the graph data and update graphs in the index do not cover the update"
	}
	for _, hop := range p.Hops {
		if !hop.RisksKnown {
			gap.Releases = append(gap.Releases, hop.To)
		}
	}
	if len(gap.Releases) > 0 {
		p.Gaps = append(p.Gaps, gap)
	}
	p.Uncollected = append(p.Uncollected, p.unstatedGap()...)
}

// unstatedGap names the releases that could not be considered, for want of their edges.
func (p *planner) unstatedGap() []Gap {
	versions := slices.DeleteFunc(slices.Clone(p.routes.Unstated), func(v string) bool {
		return p.search.Named != "" && route.IsUpdate(p.search.Named, v)
	})
	if len(versions) == 0 {
		return nil
	}
	return []Gap{{
		Releases: versions, Cause: "not considered, as it is not known which releases can update to them",
		Remedy: "ingest those releases' images, or a saved update graph of their channel",
	}}
}
