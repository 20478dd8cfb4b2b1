package query

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

func facetsOf(groups []*group) *Facets {
	var streams, repos, years []string // one value for each hit that has it
	for _, g := range groups {
		change := g.seeds[0].change
		if repos = append(repos, repoURL(change.Repo)); !change.Merged.IsZero() {
			years = append(years, strconv.Itoa(change.Merged.Year()))
		}
		for i, v := range g.streams {
			if !v.Inherited && v.Status != Unreleased && v.Status != Unknown && (i == 0 || g.streams[i-1].Stream != v.Stream) {
				streams = append(streams, v.Stream)
			}
		}
	}
	return &Facets{countValues(streams), countValues(repos), countValues(years)}
}

// countValues counts equal values, the commonest first.
func countValues(values []string) []Count {
	hits, counts := map[string]int{}, []Count{}
	for _, value := range values {
		hits[value]++
	}
	for _, value := range slices.Sorted(maps.Keys(hits)) {
		counts = append(counts, Count{value, hits[value]})
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return cmp.Compare(b.Hits, a.Hits) })
	return counts
}
