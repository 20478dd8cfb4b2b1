// Package plan works out an upgrade: the release to go to, the route there or why there is
// none, and what the upgrade brings. docs/plan.md states the rules.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/route"
)

// A Plan is the route that a search leads to.
type Plan struct {
	// To is empty if a stream was asked for, and none of its releases can be reached.
	To string
	// Why says how To was chosen, if a stream was asked for.
	Why string
	// Route has the fewest hops. Safer has hops if a longer route has fewer risks.
	Route, Safer route.Route
	// WhyNoRoute is set if the target cannot be reached. Nearest then leads to the nearest release that can.
	WhyNoRoute string
	Nearest    route.Route
	// Unstated are the releases that could not be considered, as it is not known what leads to them.
	Unstated []string

	graph  *route.Graph
	search route.Search
	routes *route.Routes
}

// Find plans the route to the release that a search names. If it names none, the route
// leads to the newest release of its stream that can be reached with the fewest risks.
func Find(graph *route.Graph, search route.Search) (*Plan, error) {
	routes, err := graph.Find(search)
	if err != nil {
		return nil, err
	}
	p := &Plan{To: search.Named, graph: graph, search: search, routes: routes}
	p.Unstated = slices.DeleteFunc(slices.Clone(routes.Unstated), func(version string) bool {
		return search.Named != "" && route.IsUpdate(search.Named, version)
	})
	if search.Named == "" {
		p.choose()
	}
	shortest, isReached := routes.Shortest[p.To]
	if !isReached {
		return p, p.explainNoRoute()
	}
	p.Route = shortest
	if safest := routes.Safest[p.To]; route.CompareRisks(safest, shortest) < 0 {
		p.Safer = safest
	}
	return p, nil
}

// Target returns the version that was asked for or chosen, or else the stream.
func (p *Plan) Target() string { return cmp.Or(p.To, p.search.Through.String()) }

// inTarget returns the versions that the search considered in its last stream, oldest first.
func (p *Plan) inTarget() []string {
	return slices.DeleteFunc(slices.Clone(p.routes.Versions[1:]), func(v string) bool { return release.StreamOf(v) != p.search.Through })
}

// choose sets To to the newest release of the stream that can be reached with the fewest risks.
func (p *Plan) choose() {
	stream, considered := p.search.Through, p.inTarget()
	reached := slices.DeleteFunc(slices.Clone(considered), p.unreached)
	if len(reached) == 0 {
		if len(considered) == 0 && stream == release.StreamOf(p.search.From) {
			p.To, p.Why = p.search.From, fmt.Sprintf("No later release of %s is known %s.", stream, p.scope())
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
		p.Why += fmt.Sprintf(" The route to the newest, %s, has %s.", newest, p.risksInWords(p.routes.Safest[newest]))
	}
}

// scope says in words where a route may stop.
func (p *Plan) scope() string {
	scope := "in the " + p.search.Family + " channels"
	if p.graph.Date().IsZero() {
		scope = "in the index"
	}
	if !p.search.Stops.Has("") { // only the set of all versions has what is no version
		scope += " and within the versions given"
	}
	return scope
}

func (p *Plan) risksInWords(r route.Route) string {
	if r.Unknown > 0 {
		return "risks that are not known"
	}
	return english.PluralWord(len(r.RiskNames()), "the risk", "") + " " + strings.Join(r.RiskNames(), ", ")
}

func (p *Plan) unreached(version string) bool {
	_, reached := p.routes.Shortest[version]
	return !reached
}
