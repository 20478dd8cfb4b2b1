package search

import (
	"context"
	"slices"
	"strconv"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/parallel"
)

// To count hits, each change that matches must be traced. That takes too long for more than
// maxCounted, so then only the best few are, to learn which values are worth offering.
const maxCounted, fewCounted = 5000, 300

// Counts are how many hits a search gives if one value of its filter is replaced.
type Counts struct {
	ByStream, ByRepo, ByYear map[string]int
	// Partial is set if too much matches to be counted, so that there may be more.
	Partial bool
}

// Facets counts the hits for each stream, repository and year. It selects them as [Search.Best]
// does, so a count is what that returns.
func (s *Search) Facets(ctx context.Context, f Filter) (Counts, error) {
	hits, partial, err := s.all(ctx, f)
	if err != nil {
		return Counts{}, err
	}
	streamsOf, err := parallel.Map(ctx, hits, func(hit *Hit) ([]string, error) { return hit.streams(), nil })
	if err != nil {
		return Counts{}, err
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
	return Counts{streams.counts(), repos.counts(), years.counts(), partial}, nil
}

// Count returns how many hits there are with no filter. If partial is set, there may be more.
func (s *Search) Count(ctx context.Context) (count int, partial bool, err error) {
	hits, partial, err := s.all(ctx, Everything())
	var kept selection
	for _, hit := range hits {
		kept.add(hit)
	}
	return len(kept.hits), partial, err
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

func (f facet) counts() map[string]int {
	counts := map[string]int{}
	for value, selected := range f {
		counts[value] = len(selected.hits)
	}
	return counts
}
