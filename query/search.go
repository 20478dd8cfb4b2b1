package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// SearchOptions are the settings of [Search]. Every filter applies before the limit.
type SearchOptions struct {
	Stream     string // keep the fixes that this stream has
	Image      string // keep the repositories of the images with these names or patterns, apart by commas
	Repo       string // keep this repository: a URL, ORG/REPO or REPO
	From, To   string // keep the fixes that release To has, and release From has not
	FixedAfter string // keep the fixes that this release lacks, and a later one has
	Year       int    // keep what was merged in this year
	Arch       string // consider only this architecture

	Limit  int  // 20 if it is zero
	Offset int  // hits to pass over
	Facets bool // count the best hits by stream, repository and year
}

const (
	maxLimit = 1000
	// facetDepth is how many hits the facets count.
	facetDepth = 200
)

// Results is the answer of [Search].
type Results struct {
	Query  string  `json:"query"`
	Hits   []Hit   `json:"hits"` // best first
	More   bool    `json:"more"` // whether there are hits past the limit
	Facets *Facets `json:"facets,omitempty"`
	// Erratum is set if the text is the id of one that the index knows of.
	Erratum *ErratumReport `json:"erratum,omitempty"`
	// Answers has a yes or no for each id among the words, if a release stands there too.
	Answers []*Answer `json:"answers,omitempty"`
	// Unmatched are the ids among the words that the index knows nothing of.
	Unmatched []string `json:"unmatched,omitempty"`
	// Leads are given with the first hits of a search that has no filter.
	Leads []Lead `json:"leads,omitempty"`
	// Gaps and NotSearched are set only if nothing was found.
	Gaps        []Gap  `json:"gaps,omitempty"`
	NotSearched string `json:"notSearched,omitempty"`
}

// Hit is a fix together with its backports. Its Ref is the change that matches
// best, or the original of that one if its title has the same matching words. If only the
// release notes tell of it, its Ref has nothing but a title.
type Hit struct {
	Ref
	// Subject is what the hit stands for: the bug that its title names, or else
	// its commit. Streams are what [Which] says of that. A note with no id has none.
	Subject string    `json:"subject"`
	Score   float64   `json:"score"`
	Issues  []string  `json:"issues"`
	Marked  []Text    `json:"highlight"`         // the title
	Excerpt []Text    `json:"excerpt,omitempty"` // a line of a commit, if that is where words matched
	Streams []Verdict `json:"streams"`
	Matches []Match   `json:"matches"`
	// Note is what the release notes say of it. A known issue may have no fix at all.
	Note *Note `json:"note,omitempty"`
	// In is how a release stands to it: that of FixedAfter, or one among the words.
	In *In `json:"in,omitempty"`
}

// Text is a piece of a line.
type Text struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Facets count how many of the best 200 hits each value would keep, as a filter.
type Facets struct {
	Streams []Count `json:"streams"`
	Repos   []Count `json:"repos"`
	Years   []Count `json:"years"`
	// Partial is set if there may be more hits than were counted, so a filter may keep more.
	Partial bool `json:"partial,omitempty"`
}

// Count is how many hits have a value.
type Count struct {
	Value string `json:"value"`
	Hits  int    `json:"hits"`
}

// Search ranks fixes by how well their titles, branches, commits, images and release
// notes match some words. An id or a release among them is used as such. All else is
// words, but that double quotes around some ask for them side by side, unless they
// look like part of a pasted message. Of a longer text, the first MiB is read.
func Search(ctx context.Context, ix *index.Index, text string, o SearchOptions) (*Results, error) {
	o.Limit = cmp.Or(o.Limit, 20)
	switch {
	case strings.TrimSpace(text) == "":
		return nil, fmt.Errorf("a search for nothing is %w", ErrInvalid)
	case o.Limit < 0 || o.Limit > maxLimit || o.Offset < 0 || o.Offset > 10*maxLimit:
		return nil, fmt.Errorf("a limit outside 1 to %d, or an offset outside 0 to %d, is %w", maxLimit, 10*maxLimit, ErrInvalid)
	}
	results := &Results{Query: text[:min(len(text), maxSearch)], Hits: []Hit{}}
	s, err := newSearch(ix, results.Query, o)
	if err != nil {
		return nil, err
	}
	if err := s.addHits(ctx, results, o); err != nil {
		return nil, err
	}
	if id := erratumIn(text); id != "" {
		if results.Erratum, _, err = findErratum(ix, id); err != nil {
			return nil, err
		}
	}
	if err := s.useIDs(ctx, results, o.Arch); err != nil {
		return nil, err
	}
	if o == (SearchOptions{Arch: o.Arch, Limit: o.Limit, Facets: o.Facets}) {
		if err := s.addLeads(ctx, results); err != nil {
			return nil, err
		}
	}
	if s.found > 0 || results.Erratum != nil || len(results.Leads)+len(results.Answers) > 0 {
		return results, nil
	}
	holes, err := holesOf(ix)
	holes = slices.DeleteFunc(holes, func(h hole) bool { return !s.keep.repo(h.Repo) })
	results.Gaps, results.NotSearched = holes.gaps(ix, func(string, int) bool { return true }), notSearchedIn(ix)
	return results, err
}

func newSearch(ix *index.Index, text string, o SearchOptions) (*search, error) {
	all, err := tracksOf(ix, o.Arch)
	if err != nil {
		return nil, err
	}
	s := &search{ix: ix, engine: fix.New(ix, fix.Tracks(all)), seen: map[Ref]bool{}, seenBugs: map[string]bool{}}
	if s.keep, err = newFilter(ix, all, o); err != nil {
		return nil, err
	}
	s.readWords(text, o.Arch)
	return s, nil
}

// addHits adds one page of hits, and the facets.
func (s *search) addHits(ctx context.Context, results *Results, o SearchOptions) error {
	end, depth := o.Offset+o.Limit, 0
	if o.Facets {
		depth = facetDepth
	}
	best, err := s.best(ctx, max(end+1, depth))
	if err != nil {
		return err
	}
	listed, counted := best[min(o.Offset, len(best)):min(end, len(best))], best[:min(depth, len(best))]
	if err := cmp.Or(s.judge(ctx, counted), s.judge(ctx, listed)); err != nil {
		return err
	}
	s.found, results.More = len(best), len(best) > end
	for _, g := range listed {
		hit, err := s.hit(g)
		if err != nil {
			return err
		}
		results.Hits = append(results.Hits, hit)
	}
	if o.Facets {
		results.Facets = facetsOf(counted)
	}
	return nil
}
