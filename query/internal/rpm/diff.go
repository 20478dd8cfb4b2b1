package rpm

import (
	"maps"
	"slices"

	"github.com/reldex/reldex/index/fact"
)

// Change is a package that differs between two lists. Where one lacks it, that side is empty.
type Change struct {
	Name string `json:"name"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Versions returns a list's versions by name. Of a name that stands twice it has the last, as oc does.
func Versions(list *fact.RPMList) map[string]string {
	versions := make(map[string]string, len(list.Packages))
	for _, p := range list.Packages {
		versions[p.Name] = p.Version
	}
	return versions
}

// Diff returns the packages that differ, by name. Epochs count only if both lists have them.
func Diff(from, to *fact.RPMList) (changes []Change) {
	before, after := Versions(from), Versions(to)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		change := Change{name, before[name], after[name]}
		if from.HasEpochs != to.HasEpochs {
			change.From, change.To = withoutEpoch(change.From), withoutEpoch(change.To)
		}
		if change.From != change.To {
			changes = append(changes, change)
		}
	}
	return changes
}
