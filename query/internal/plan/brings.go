package plan

import (
	"slices"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/route"
)

// Included lists the releases whose errata the upgrade brings: its stops, and those of To's stream up to To.
func (p *Plan) Included() []string {
	return slices.DeleteFunc(slices.Clone(p.routes.Versions[1:]), func(version string) bool {
		isStop := slices.ContainsFunc(p.Route.Hops, func(hop route.Edge) bool { return hop.To == version })
		leadsUpToEnd := release.StreamOf(version) == release.StreamOf(p.To) && route.IsUpdate(version, p.To)
		return !isStop && !leadsUpToEnd
	})
}

// ChangedGates lists the feature gates whose features come on or go off. One that is new and
// off changes nothing, and neither does one that was on and is no longer listed.
func ChangedGates(before, after *release.GateSet) []string {
	gates := slices.Compact(slices.Sorted(slices.Values(slices.Concat(after.Enabled, before.Disabled, after.Disabled))))
	return slices.DeleteFunc(gates, func(gate string) bool {
		was, is := GateState(before, gate), GateState(after, gate)
		isNewAndOff := was == "" && is == "disabled"
		return was == is || isNewAndOff
	})
}

// GateState returns "enabled", "disabled", or "" for a gate that is not listed.
func GateState(set *release.GateSet, gate string) string {
	switch {
	case slices.Contains(set.Disabled, gate):
		return "disabled"
	case slices.Contains(set.Enabled, gate):
		return "enabled"
	}
	return ""
}
