package changelog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// retiredFeatureSet has no column, though it still counts towards the order of rows.
const retiredFeatureSet = "LatencySensitive"

// HasGates reports whether a release's payload has FeatureGate manifests, read or not.
func HasGates(r *index.Release) bool {
	stream := release.StreamOf(r.Version)
	return cmp.Or(cmp.Compare(stream.Major, 4), cmp.Compare(stream.Minor, 15)) >= 0
}

// DiffGates tabulates the feature gates whose state changed for some kind of cluster.
func DiffGates(from, to *index.Release) (table release.GateTable) {
	var sets, profiles []string
	for _, g := range slices.Concat(from.Gates, to.Gates) {
		sets, profiles = append(sets, g.FeatureSet), append(profiles, g.Profile)
	}
	changed := map[string]bool{}
	var columns []release.GateColumn
	for _, set := range slices.Compact(slices.Sorted(slices.Values(sets))) {
		for _, profile := range slices.Compact(slices.Sorted(slices.Values(profiles))) {
			column := release.GateColumn{FeatureSet: set, Profile: profile}
			if before, after := GatesFor(from, column), GatesFor(to, column); before != nil && after != nil {
				markChanged(changed, before, after)
			}
			if profile != "" {
				columns = append(columns, column)
			}
		}
	}

	weights := map[string]int{}
	for _, gate := range slices.Sorted(maps.Keys(changed)) {
		row := release.GateRow{GateTests: release.GateTests{Gate: gate}}
		if i := slices.IndexFunc(to.GateTests, func(t release.GateTests) bool { return t.Gate == gate }); i >= 0 {
			row.GateTests = to.GateTests[i]
		}
		for _, column := range columns {
			status := gateStatus(GatesFor(from, column), GatesFor(to, column), gate)
			weights[gate] += gateWeight(status, column.FeatureSet == "Default")
			if column.FeatureSet != retiredFeatureSet {
				row.Status = append(row.Status, status)
			}
		}
		if weights[gate] > 0 {
			table.Rows = append(table.Rows, row)
		}
	}
	if len(table.Rows) > 0 {
		slices.SortStableFunc(table.Rows, func(a, b release.GateRow) int { return cmp.Compare(weights[b.Gate], weights[a.Gate]) })
		table.Columns = slices.DeleteFunc(columns, func(c release.GateColumn) bool { return c.FeatureSet == retiredFeatureSet })
	}
	return table
}

// GatesFor returns a release's gates for a kind of cluster. The manifests that
// name no profile stand in for a profile that has none at all.
func GatesFor(r *index.Release, column release.GateColumn) *release.GateSet {
	if !slices.ContainsFunc(r.Gates, func(g release.GateSet) bool { return g.Profile == column.Profile }) {
		column.Profile = ""
	}
	if i := slices.IndexFunc(r.Gates, func(g release.GateSet) bool { return g.Profile == column.Profile && g.FeatureSet == column.FeatureSet }); i >= 0 {
		return &r.Gates[i]
	}
	return nil
}

func markChanged(changed map[string]bool, before, after *release.GateSet) {
	if slices.Equal(before.Enabled, after.Enabled) && slices.Equal(before.Disabled, after.Disabled) {
		return
	}
	for _, gate := range slices.Concat(before.Enabled, before.Disabled, after.Enabled, after.Disabled) {
		if GateState(before, gate) != GateState(after, gate) {
			changed[gate] = true
		}
	}
}

// Unconditional is the state of a gate that is no longer listed: its feature is always on.
const Unconditional = "Unconditionally Enabled"

// GateState says whether a gate is enabled, in the words of oc's table.
func GateState(g *release.GateSet, gate string) string {
	switch {
	case g == nil:
		return "Not Available"
	case slices.Contains(g.Disabled, gate):
		return "Disabled"
	case slices.Contains(g.Enabled, gate):
		return "Enabled"
	}
	return Unconditional
}

func gateStatus(before, after *release.GateSet, gate string) string {
	switch was, is := GateState(before, gate), GateState(after, gate); {
	case was == is:
		return is
	case after != nil && before == nil, after != nil && was == Unconditional:
		return is + " (New)"
	default:
		return is + " (Changed)"
	}
}

// gateWeight is how far a status moves its gate up the table, as oc has it.
func gateWeight(status string, inDefault bool) int {
	var weight, extra int
	switch {
	case status == Unconditional:
		weight = 100
	case strings.HasSuffix(status, "(Changed)"):
		weight, extra = 10, 100
	case strings.HasSuffix(status, "Enabled (New)"):
		weight, extra = 1, 10
	case status == "Disabled (New)":
		weight, extra = 1, 1
	}
	if inDefault {
		weight += extra
	}
	return weight
}
