package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/route"
)

// explainNoRoute says why the target cannot be reached, and what is nearest to it.
func (p *Plan) explainNoRoute() error {
	why, isFinal := p.whyImpossible()
	if isFinal {
		p.WhyNoRoute, p.Unstated = why, nil
		return nil
	}
	p.WhyNoRoute = p.whyUnreached()
	if nearest := p.nearestReached(); nearest != "" {
		p.Nearest = p.routes.Shortest[nearest]
	}
	return p.tryOtherwise()
}

// whyImpossible gives the reasons that no other channel or data could change.
func (p *Plan) whyImpossible() (why string, ok bool) {
	from, to := release.StreamOf(p.search.From), p.search.Through
	isBackwards := route.CompareStreams(from, to) > 0
	if p.To != "" {
		isBackwards = !route.IsUpdate(p.search.From, p.To)
	}
	switch {
	case from.Product != to.Product:
		return fmt.Sprintf("%s and %s are of different products.", p.search.From, p.Target()), true
	case isBackwards:
		return fmt.Sprintf("The pair is reversed: %s is older than %s, and a cluster cannot update backwards.", p.Target(), p.search.From), true
	}
	return "", false
}

func (p *Plan) whyUnreached() string {
	isOutside := func(version string) bool {
		return p.graph.KnowsChannels(version) && !slices.Contains(p.graph.Families(version), p.search.Family)
	}
	switch {
	case p.To != "" && !p.search.Stops.Has(p.To):
		return p.To + " is not within the versions given."
	case isOutside(p.search.From):
		return p.outside(p.search.From)
	case p.To != "" && isOutside(p.To):
		return p.outside(p.To)
	case slices.Contains(p.routes.Unstated, p.To):
		return "It is not known which releases can update to " + p.To + "."
	}
	if skipped := p.skippedStream(); skipped != "" {
		return fmt.Sprintf("A cluster must stop in every stream, and no release of %s can be reached %s.", skipped, p.scope())
	}
	if p.To == "" {
		return fmt.Sprintf("No release of %s can be reached %s.", p.Target(), p.scope())
	}
	return fmt.Sprintf("%s offers no update from %s, nor from any release that can be reached from there %s.", p.To, p.search.From, p.scope())
}

func (p *Plan) outside(version string) string {
	if families := p.graph.Families(version); len(families) > 0 {
		return fmt.Sprintf("%s is in no %s channel, only in %s.", version, p.search.Family, strings.Join(families, ", "))
	}
	return version + " is in no channel: it was withdrawn, or never released."
}

// skippedStream returns the first stream on the way of which no release is reached, or "".
func (p *Plan) skippedStream() string {
	next := release.StreamOf(slices.MaxFunc(p.reached(), release.CompareVersions))
	next.Minor++
	if next.Major == p.search.Through.Major && route.CompareStreams(next, p.search.Through) < 0 {
		return next.String()
	}
	return ""
}

// reached lists the versions that can be reached, oldest first. FROM is the first.
func (p *Plan) reached() []string {
	return slices.DeleteFunc(slices.Clone(p.routes.Versions), p.unreached)
}

// nearestReached returns the first release after the target that can be reached, else the last of all, or "".
func (p *Plan) nearestReached() string {
	reached := p.reached()[1:]
	if len(reached) == 0 {
		return ""
	}
	if i := slices.IndexFunc(reached, func(v string) bool { return p.To != "" && route.IsUpdate(p.To, v) }); i >= 0 {
		return reached[i]
	}
	return reached[len(reached)-1]
}

// tryOtherwise says so if there is a route among all versions, or in a wider channel.
func (p *Plan) tryOtherwise() error {
	unrestricted := p.search
	unrestricted.Stops = release.Versions{}
	for _, family := range slices.Compact([]string{p.search.Family, "eus", "fast", "candidate"}) {
		unrestricted.Family = family
		routes, err := p.graph.Find(unrestricted)
		if err != nil {
			return err
		}
		for _, version := range slices.Backward(routes.Versions[1:]) {
			isTarget := version == p.Target() || release.StreamOf(version).String() == p.Target()
			if found, ok := routes.Shortest[version]; ok && isTarget {
				p.WhyNoRoute += " " + p.otherwise(family, found)
				return nil
			}
		}
	}
	return nil
}

func (p *Plan) otherwise(family string, found route.Route) string {
	stops := []string{p.search.From}
	for _, hop := range found.Hops {
		stops = append(stops, hop.To)
	}
	if family == p.search.Family {
		return "Among all versions there is a route: " + strings.Join(stops, ", ") + "."
	}
	return "The " + family + " channels have a route: " + strings.Join(stops, ", ") + "."
}
