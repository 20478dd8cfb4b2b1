package search

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/parallel"
)

// To count hits, each change that matches must be traced. That takes too long for more than
// maxCounted, so then only the best few are, to learn which values are worth offering.
const maxCounted, fewCounted = 5000, 300

// Facets count the hits that the search gives with each value as its filter.
type Facets struct {
	Streams []Count `json:"streams"`
	Repos   []Count `json:"repos"`
	Years   []Count `json:"years"`
	// Partial is set if too much matches to be counted. The counts are then only of the best.
	Partial bool `json:"partial,omitempty"`
}

// Count is how many hits have a value.
type Count struct {
	Value string `json:"value"`
	Hits  int    `json:"hits"`
}

// Total is a number of hits.
type Total struct {
	Hits    int  `json:"hits"`
	Partial bool `json:"partial,omitempty"` // too much matches to be counted, so there are more
}

// Facets counts the hits for each stream, repository and year. It selects them as [Search.Page]
// does, so a count is what that returns.
func (s *Search) Facets(ctx context.Context) (*Facets, error) {
	f := s.filter
	hits, partial, err := s.all(ctx, f)
	if err != nil {
		return nil, err
	}
	streamsOf, err := parallel.Map(ctx, hits, func(hit *Hit) ([]string, error) { return hit.streams(), nil })
	if err != nil {
		return nil, err
	}
	streams, repos, years := facet{}, facet{}, facet{}
	for i, hit := range hits {
		byStream, byRepo, byYear := f.Stream == "" || slices.Contains(streamsOf[i], f.Stream), f.keepsByRepo(hit), f.keepsByYear(hit)
		if byRepo && byYear {
			streams.add(hit, streamsOf[i]...)
		}
		if byStream && byYear {
			repos.add(hit, hit.repos()...)
		}
		for _, year := range hit.years() {
			if byStream && byRepo {
				years.add(hit, strconv.Itoa(year))
			}
		}
	}
	return &Facets{streams.counts(), repos.counts(), years.counts(), partial}, nil
}

// Unfiltered returns how many hits there are with no filter, or nil if there are none.
func (s *Search) Unfiltered(ctx context.Context) (*Total, error) {
	hits, partial, err := s.all(ctx, everything())
	if len(hits) == 0 || err != nil {
		return nil, err
	}
	var kept selection
	for _, hit := range hits {
		kept.add(hit)
	}
	return &Total{len(kept.hits), partial}, nil
}

// all returns a hit for each match that a filter keeps, apart from its facets. Several may stand for one fix.
func (s *Search) all(ctx context.Context, f Filter) (hits []*Hit, partial bool, err error) {
	var matches []index.Found
	for found, err := range s.words.Ranked(ctx, func(r index.Repo) bool { return allows(f.ImageRepos, r.Name) }) {
		if err != nil {
			return nil, false, err
		}
		if matches = append(matches, found); len(matches) > maxCounted && !f.Update.isNarrow() {
			matches, partial = matches[:fewCounted], true
			break
		}
	}
	hits, err = parallel.Map(ctx, matches, func(found index.Found) (*Hit, error) {
		hit, err := s.start(found, f.Update)
		if hit == nil || err != nil {
			return nil, err
		}
		if err := s.trace(hit, f.Update); err != nil || !f.keepsApartFromFacets(hit) {
			return nil, err
		}
		return hit, nil
	})
	return slices.DeleteFunc(hits, func(hit *Hit) bool { return hit == nil }), partial, err
}

func (h *Hit) streams() (names []string) {
	for _, t := range h.Fix.Tracks {
		if h.isOn(t) {
			names = append(names, t.Stream.String())
		}
	}
	return slices.Compact(names) // once for all architectures
}

// A facet has the hits that each of its values selects.
type facet map[string]*selection

func (f facet) add(hit *Hit, values ...string) {
	for _, value := range values {
		if f[value] == nil {
			f[value] = new(selection)
		}
		f[value].add(hit)
	}
}

// counts returns the values, commonest first.
func (f facet) counts() []Count {
	counts := []Count{}
	for value, selected := range f {
		counts = append(counts, Count{value, len(selected.hits)})
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(cmp.Compare(b.Hits, a.Hits), cmp.Compare(a.Value, b.Value)) })
	return counts
}
