package payload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
)

// featureGate is a FeatureGate manifest.
type featureGate struct {
	Metadata struct {
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		FeatureSet string `json:"featureSet"`
	} `json:"spec"`
	Status struct {
		FeatureGates []struct {
			Enabled  []gateName `json:"enabled"`
			Disabled []gateName `json:"disabled"`
		} `json:"featureGates"`
	} `json:"status"`
}

type gateName struct {
	Name string `json:"name"`
}

// sets returns the manifest's gates once for each cluster profile that it is
// for. A custom feature set has none: its gates are each cluster's own choice.
func (g *featureGate) sets() (sets []release.GateSet) {
	set := release.GateSet{FeatureSet: cmp.Or(g.Spec.FeatureSet, "Default")}
	if set.FeatureSet == "CustomNoUpgrade" {
		return nil
	}
	if versions := g.Status.FeatureGates; len(versions) > 0 {
		set.Disabled = sortedNames(versions[0].Disabled)
		set.Enabled = slices.DeleteFunc(sortedNames(versions[0].Enabled), func(name string) bool {
			_, disabled := slices.BinarySearch(set.Disabled, name)
			return disabled
		})
	}
	for _, profile := range [][2]string{
		{"ibm-cloud-managed", "Hypershift"},
		{"self-managed-high-availability", "SelfManagedHA"},
		{"single-node-developer", "SingleNode"},
	} {
		if value, ok := g.Metadata.Annotations["include.release.openshift.io/"+profile[0]]; ok && value != "false" {
			set.Profile = profile[1]
			sets = append(sets, set)
		}
	}
	if sets == nil {
		return []release.GateSet{set}
	}
	return sets
}

func sortedNames(gates []gateName) []string {
	names := slices.Grow([]string(nil), len(gates))
	for _, gate := range gates {
		names = append(names, gate.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// latestSets sorts sets by profile and feature set, and keeps the last of equals.
func latestSets(sets []release.GateSet) []release.GateSet {
	compare := func(a, b release.GateSet) int {
		return cmp.Or(strings.Compare(a.Profile, b.Profile), strings.Compare(a.FeatureSet, b.FeatureSet))
	}
	slices.Reverse(sets)
	slices.SortStableFunc(sets, compare)
	return slices.CompactFunc(sets, func(a, b release.GateSet) bool { return compare(a, b) == 0 })
}

// testReport is the manifest that lists each feature gate's tests.
type testReport struct {
	Spec struct {
		Gates []struct {
			Gate  string     `json:"featureGate"`
			Tests []struct{} `json:"tests"`
		} `json:"testsForFeatureGates"`
	} `json:"spec"`
}

// counts returns the number of tests by gate, from each gate's first entry.
func (t *testReport) counts() (counts []release.GateTests) {
	for _, gate := range t.Spec.Gates {
		counts = append(counts, release.GateTests{Gate: gate.Gate, Tests: len(gate.Tests)})
	}
	slices.SortStableFunc(counts, func(a, b release.GateTests) int { return strings.Compare(a.Gate, b.Gate) })
	return slices.CompactFunc(counts, func(a, b release.GateTests) bool { return a.Gate == b.Gate })
}
