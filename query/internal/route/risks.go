package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
)

// RisksOf returns, by name, the risks that some update to a version has.
func (g *Graph) RisksOf(version string) (risks []update.Risk) {
	decided := false
	for _, s := range g.saved {
		if !s.decides || s.nodes[version] == nil {
			continue
		}
		decided = true
		for _, group := range s.Conditional {
			if slices.ContainsFunc(group.Edges, func(e update.Edge) bool { return e.To == version }) {
				risks = append(risks, group.Risks...)
			}
		}
	}
	for _, b := range g.blocks[version] {
		if b.risk != nil && !decided {
			risks = append(risks, *b.risk)
		}
	}
	slices.SortStableFunc(risks, func(a, b update.Risk) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(risks, func(a, b update.Risk) bool { return a.Name == b.Name })
}

// Risky lists, oldest first, the versions that may have risks. [Graph.RisksOf] tells which.
func (g *Graph) Risky() (versions []string) {
	for version := range g.blocks {
		versions = append(versions, version)
	}
	for _, s := range g.saved {
		for version := range s.nodes {
			versions = append(versions, version)
		}
	}
	release.SortVersions(versions)
	return slices.Compact(versions)
}

// FixedIn returns the release that ends a risk which a version has, or "" if none is
// declared. The graph data states it once, at the last release of a stream that has the risk.
func (g *Graph) FixedIn(risk, version string) string {
	var last, fixedIn string
	stream := release.StreamOf(version)
	for _, d := range g.data.Declared {
		if d.Name != risk {
			continue
		}
		for _, b := range d.Blocks {
			to, ours := g.ours(b.To)
			follows := ours && release.StreamOf(to) == stream && release.CompareVersions(to, version) >= 0
			isNearest := last == "" || release.CompareVersions(to, last) < 0
			if b.FixedIn != "" && follows && isNearest {
				last, fixedIn = to, b.FixedIn
			}
		}
	}
	return fixedIn
}

// An Exposure says whether a risk applies to a cluster.
type Exposure string

// The exposures.
const (
	Always      Exposure = "always"      // to every cluster
	Unevaluated Exposure = "unevaluated" // only the cluster can tell
	Exposed     Exposure = "yes"         // by the cluster's own evaluation
	NotExposed  Exposure = "no"          // likewise, or by its platform
)

// Exposure says whether a risk applies, as far as its rules and the cluster tell.
func (g *Graph) Exposure(risk update.Risk) Exposure {
	switch applies, evaluated := g.offer.Applies[risk.Name]; {
	case len(risk.Rules) > 0 && risk.Rules[0].Type == "Always":
		return Always
	case !evaluated && g.IsRuledOutByPlatform(risk):
		return NotExposed
	case !evaluated:
		return Unevaluated
	case applies:
		return Exposed
	}
	return NotExposed
}

// IsRuledOutByPlatform reports whether a risk's own rules prove that it cannot apply on the cluster's platform.
func (g *Graph) IsRuledOutByPlatform(risk update.Risk) bool {
	if g.platform == "" {
		return false
	}
	rules := fmt.Sprint(risk.Rules) // one name may have several wordings
	if _, isEvaluated := g.ruledOut[rules]; !isEvaluated {
		g.ruledOut[rules] = g.platform.RulesOut(risk)
	}
	return g.ruledOut[rules]
}
