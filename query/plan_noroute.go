package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/route"
)

// explainNoRoute says why the target cannot be reached, and what is nearest to it.
func (p *planner) explainNoRoute() error {
	p.NoRoute = &NoRoute{Target: cmp.Or(p.To, p.search.Through.String())}
	why, isFinal := p.whyImpossible()
	if isFinal {
		p.NoRoute.Why = why
		return nil
	}
	p.NoRoute.Why = p.whyUnreached()
	if nearest := p.nearestReached(); nearest != "" {
		p.NoRoute.Nearest = p.hopsOf(p.routes.Shortest[nearest])
	}
	p.Gaps = p.unstatedGap()
	return p.tryOtherwise()
}

// whyImpossible gives the reasons that no other channel or data could change.
func (p *planner) whyImpossible() (why string, ok bool) {
	from, to := index.StreamOf(p.From), p.search.Through
	isBackwards := route.CompareStreams(from, to) > 0
	if p.To != "" {
		isBackwards = !route.IsUpdate(p.From, p.To)
	}
	switch {
	case from.Product != to.Product:
		return fmt.Sprintf("%s and %s are of different products.", p.From, p.NoRoute.Target), true
	case isBackwards:
		return fmt.Sprintf("The pair is reversed: %s is older than %s, and a cluster cannot update backwards.", p.NoRoute.Target, p.From), true
	}
	return "", false
}

func (p *planner) whyUnreached() string {
	isOutside := func(version string) bool {
		return p.graph.KnowsChannels(version) && !slices.Contains(p.graph.Families(version), p.Channel)
	}
	switch {
	case p.To != "" && !p.options.Versions.Has(p.To):
		return p.To + " is not within the versions given."
	case isOutside(p.From):
		return p.outside(p.From)
	case p.To != "" && isOutside(p.To):
		return p.outside(p.To)
	case slices.Contains(p.routes.Unstated, p.To):
		return "It is not known which releases can update to " + p.To + "."
	}
	if skipped := p.skippedStream(); skipped != "" {
		return fmt.Sprintf("A cluster must stop in every stream, and no release of %s can be reached %s.", skipped, p.scope())
	}
	if p.To == "" {
		return fmt.Sprintf("No release of %s can be reached %s.", p.NoRoute.Target, p.scope())
	}
	return fmt.Sprintf("%s offers no update from %s, nor from any release that can be reached from there %s.", p.To, p.From, p.scope())
}

func (p *planner) outside(version string) string {
	if families := p.graph.Families(version); len(families) > 0 {
		return fmt.Sprintf("%s is in no %s channel, only in %s.", version, p.Channel, strings.Join(families, ", "))
	}
	return version + " is in no channel: it was withdrawn, or never released."
}

// skippedStream returns the first stream on the way of which no release is reached, or "".
func (p *planner) skippedStream() string {
	next := index.StreamOf(slices.MaxFunc(p.reached(), index.CompareVersions))
	next.Minor++
	if next.Major == p.search.Through.Major && route.CompareStreams(next, p.search.Through) < 0 {
		return next.String()
	}
	return ""
}

// reached lists the versions that can be reached, oldest first. FROM is the first.
func (p *planner) reached() []string {
	return slices.DeleteFunc(slices.Clone(p.routes.Versions), p.unreached)
}

// nearestReached returns the first release after the target that can be reached, else the last of all, or "".
func (p *planner) nearestReached() string {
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
func (p *planner) tryOtherwise() error {
	unrestricted := p.search
	unrestricted.Stops = index.Versions{}
	for _, family := range slices.Compact([]string{p.Channel, "eus", "fast", "candidate"}) {
		unrestricted.Family = family
		routes, err := p.graph.Find(unrestricted)
		if err != nil {
			return err
		}
		for _, version := range slices.Backward(routes.Versions[1:]) {
			isTarget := version == p.NoRoute.Target || index.StreamOf(version).String() == p.NoRoute.Target
			if found, ok := routes.Shortest[version]; ok && isTarget {
				p.NoRoute.Why += " " + p.otherwise(family, found)
				return nil
			}
		}
	}
	return nil
}

func (p *planner) otherwise(family string, found route.Route) string {
	stops := []string{p.From}
	for _, hop := range found.Hops {
		stops = append(stops, hop.To)
	}
	if family == p.Channel {
		return "Among all versions there is a route: " + strings.Join(stops, ", ") + "."
	}
	return "The " + family + " channels have a route: " + strings.Join(stops, ", ") + "."
}
