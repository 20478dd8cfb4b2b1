package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// SearchOptions are the settings of [Search]. Every filter applies before the limit.
type SearchOptions struct {
	Stream   string // keep what a release of this stream contains
	Image    string // keep the repositories that this image is built from
	Repo     string // keep this repository: a URL, ORG/REPO or REPO
	From, To string // keep what release To contains, and release From does not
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
	// Gaps and NotSearched are set only if there is no hit.
	Gaps        []Gap  `json:"gaps,omitempty"`
	NotSearched string `json:"notSearched,omitempty"`
}

// Hit is a fix together with its backports. Its Ref is the change that matches best.
type Hit struct {
	Ref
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
// match some words. All of text is words, but that double quotes around some ask
// for them side by side.
func Search(ctx context.Context, ix *index.Index, text string, o SearchOptions) (*Results, error) {
	switch o.Limit = cmp.Or(o.Limit, 20); {
	case strings.TrimSpace(text) == "" || len(text) > maxQuestion:
		return nil, fmt.Errorf("a search for nothing, or for more than %d bytes, is %w", maxQuestion, ErrInvalid)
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
	s := &search{tracer: newTracer(ix), words: ix.Search(text), tracks: all, seen: map[index.Node]bool{}, commits: map[index.Hash]bool{}}
	results := &Results{Query: text, Hits: []Hit{}}
	var counts facetCounts
	rank := 0
	for found, err := range s.words.Ranked(ctx, keep.repo) {
		var seeds []seed
		var f fix
		if err == nil {
			seeds, f, err = s.group(found.Node, keep)
		}
		if err != nil {
			return nil, err
		}
		if f == nil {
			continue
		}
		rank++
		results.More = rank > o.Offset+o.Limit
		listed, counted := rank > o.Offset && !results.More, o.Facets && rank <= facetDepth
		if results.More && !counted {
			break
		}
		if listed || counted {
			hit, err := s.hit(found, seeds, f, listed)
			if err != nil {
				return nil, err
			}
			if listed {
				results.Hits = append(results.Hits, hit)
			}
			if counted {
				counts.add(hit, seeds[0].change)
			}
		}
	}
	if o.Facets {
		results.Facets = counts.facets()
	}
	if rank > 0 {
		return results, nil
	}
	holes, err := holesOf(ix)
	holes = slices.DeleteFunc(holes, func(h hole) bool { return !keep.repo(h.Repo) })
	results.Gaps, results.NotSearched = holes.gaps(ix, func(string, int) bool { return true }), notSearched
	return results, err
}

type search struct {
	*tracer
	words   *index.Search
	tracks  tracks
	seen    map[index.Node]bool // the changes that earlier hits stand for
	commits map[index.Hash]bool // what was found, in whichever repository
}

// group returns the fix that something found belongs to, or nil if the filter
// drops it or an earlier hit stands for it.
func (s *search) group(node index.Node, keep *filter) ([]seed, fix, error) {
	if s.seen[node] {
		return nil, nil, nil
	}
	seeds, err := s.seedsOf(node, "words", "matches the words", "brought in a commit that matches")
	if err != nil || len(seeds) == 0 || s.commits[seeds[0].change.Commit] && seeds[0].via == "words" {
		return nil, nil, err
	}
	f, err := s.assemble(seeds)
	if err != nil || !keep.fix(f) {
		return nil, nil, err
	}
	// A rebase is one hit, however many of its commits match.
	if !slices.ContainsFunc(seeds, func(seed seed) bool { return !s.seen[seed.change.Node] }) {
		return nil, nil, nil
	}
	for _, p := range f {
		for _, e := range p.events {
			if s.seen[e.change.Node] = s.seen[e.change.Node] || !e.partial; !e.partial && e.change.Commit != (index.Hash{}) {
				s.commits[e.change.Commit] = true
			}
		}
	}
	return seeds, f, nil
}

func (s *search) hit(found index.Found, seeds []seed, f fix, inFull bool) (Hit, error) {
	defer clear(s.reaches) // each is as long as the list of releases
	if err := s.locate(f); err != nil {
		return Hit{}, err
	}
	hit := Hit{Ref: refOf(seeds[0].change), Score: float64(int(found.Score*1000)) / 1000}
	if hit.Streams, _ = f.verdicts(s.ix, s.tracks); !inFull {
		return hit, nil
	}
	hit.Matches, hit.Marked, hit.Issues = f.matches(s.ix, s.tracks, seeds), s.mark(hit.Title), []string{}
	for _, m := range hit.Matches {
		for _, id := range m.Issues {
			if !m.Undoes && !m.Partial && !slices.Contains(hit.Issues, id) {
				hit.Issues = append(hit.Issues, id)
			}
		}
	}
	excerpt, err := s.words.Excerpt(found.Node, hit.Title)
	hit.Excerpt = s.mark(excerpt)
	return hit, err
}

func (s *search) mark(line string) (pieces []Text) {
	at := 0
	for _, span := range s.words.Highlight(line) {
		pieces, at = append(pieces, Text{Text: line[at:span[0]]}, Text{line[span[0]:span[1]], true}), span[1]
	}
	return slices.DeleteFunc(append(pieces, Text{Text: line[at:]}), func(t Text) bool { return t.Text == "" })
}
