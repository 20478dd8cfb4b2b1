package query

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/reldex/reldex/index"
)

// facetCounts has one value for each hit that has it.
type facetCounts struct{ streams, repos, years []string }

func (c *facetCounts) add(hit Hit, change *index.Change) {
	if c.repos = append(c.repos, hit.Repo); !change.Merged.IsZero() {
		c.years = append(c.years, strconv.Itoa(change.Merged.Year()))
	}
	for i, v := range hit.Streams {
		if !v.Inherited && v.Status != Unreleased && v.Status != Unknown && (i == 0 || hit.Streams[i-1].Stream != v.Stream) {
			c.streams = append(c.streams, v.Stream)
		}
	}
}

func (c *facetCounts) facets() *Facets {
	count := func(values []string) []Count {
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
	return &Facets{count(c.streams), count(c.repos), count(c.years)}
}
