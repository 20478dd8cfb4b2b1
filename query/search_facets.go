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
		if change := cmp.Or(g.match, g.headline); change != nil {
			repos = append(repos, repoURL(change.Repo))
		}
		for _, year := range yearsOf(g.fix) {
			years = append(years, strconv.Itoa(year))
		}
		var having []string
		for _, v := range g.streams {
			if v.Status == Present {
				having = append(having, v.Stream)
			}
		}
		streams = append(streams, slices.Compact(having)...) // once for all architectures
	}
	return &Facets{countValues(streams), countValues(repos), countValues(years), len(groups) == facetDepth}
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
