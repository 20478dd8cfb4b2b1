package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/subject"
)

// SearchOptions are the settings of [Search]. Every filter applies before the limit.
type SearchOptions struct {
	Stream   string // keep the fixes that this stream has
	Image    string // keep the repositories that this image is built from
	Repo     string // keep this repository: a URL, ORG/REPO or REPO
	From, To string // keep the fixes that release To has, and release From has not
	Year     int    // keep what was merged in this year
	Arch     string // consider only this architecture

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
	// Gaps and NotSearched are set only if there is no hit.
	Gaps        []Gap  `json:"gaps,omitempty"`
	NotSearched string `json:"notSearched,omitempty"`
}

// Hit is a fix together with its backports. Its Ref is the change that matches
// best, or the original of that one if its title has the same matching words.
type Hit struct {
	Ref
	// Subject is what the hit stands for: the bug that its title names, or else
	// its commit. Streams are what [Which] says of that.
	Subject string    `json:"subject"`
	Score   float64   `json:"score"`
	Issues  []string  `json:"issues"`
	Marked  []Text    `json:"highlight"`         // the title
	Excerpt []Text    `json:"excerpt,omitempty"` // a line of a commit, if that is where words matched
	Streams []Verdict `json:"streams"`
	Matches []Match   `json:"matches"`
}

// Text is a piece of a line.
type Text struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Facets count the best 200 hits. A stream counts those that landed in it, not
// those that it inherits.
type Facets struct {
	Streams []Count `json:"streams"`
	Repos   []Count `json:"repos"`
	Years   []Count `json:"years"`
}

// Count is how many hits have a value.
type Count struct {
	Value string `json:"value"`
	Hits  int    `json:"hits"`
}

// Search ranks fixes by how well their titles, branches, commits and images
// match some words. What names an id in the text comes first. All of text is
// words, but that double quotes around some ask for them side by side, unless
// they look like part of a pasted message.
func Search(ctx context.Context, ix *index.Index, text string, o SearchOptions) (*Results, error) {
	o.Limit = cmp.Or(o.Limit, 20)
	switch {
	case strings.TrimSpace(text) == "" || len(text) > subject.MaxLength:
		return nil, fmt.Errorf("a search for nothing, or for more than %d bytes, is %w", subject.MaxLength, ErrInvalid)
	case o.Limit < 0 || o.Limit > maxLimit || o.Offset < 0 || o.Offset > 10*maxLimit:
		return nil, fmt.Errorf("a limit outside 1 to %d, or an offset outside 0 to %d, is %w", maxLimit, 10*maxLimit, ErrInvalid)
	}
	all, err := tracksOf(ix, o.Arch)
	if err != nil {
		return nil, err
	}
	keep, err := newFilter(ix, all, o)
	if err != nil {
		return nil, err
	}
	s := &search{ix: ix, engine: fix.New(ix, fix.Tracks(all)), words: ix.Search(quoteErrata(text)), keep: keep, seen: map[Ref]bool{}}
	end, depth := o.Offset+o.Limit, 0
	if o.Facets {
		depth = facetDepth
	}
	best, err := s.best(ctx, max(end+1, depth))
	if err != nil {
		return nil, err
	}
	listed, counted := best[min(o.Offset, len(best)):min(end, len(best))], best[:min(depth, len(best))]
	if err := s.judge(ctx, slices.Concat(counted, listed)); err != nil {
		return nil, err
	}
	results := &Results{Query: text, Hits: []Hit{}, More: len(best) > end}
	for _, g := range listed {
		hit, err := s.hit(g)
		if err != nil {
			return nil, err
		}
		results.Hits = append(results.Hits, hit)
	}
	if o.Facets {
		results.Facets = facetsOf(counted)
	}
	if id := erratumIn(text); id != "" {
		results.Erratum, _, err = findErratum(ix, id)
	}
	if len(best) > 0 || results.Erratum != nil || err != nil {
		return results, err
	}
	holes, err := holesOf(ix)
	holes = slices.DeleteFunc(holes, func(h hole) bool { return !keep.repo(h.Repo) })
	results.Gaps, results.NotSearched = holes.gaps(ix, func(string, int) bool { return true }), notSearched
	return results, err
}
