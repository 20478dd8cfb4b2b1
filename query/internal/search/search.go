// Package search turns what matches some words into hits. Package index ranks single
// changes and notes. A hit is a whole fix: the best of them, with its backports and
// the other changes of its bug. docs/search.md states the rules.
package search

import (
	"context"
	"sync"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/query/internal/fix"
)

// A Search looks for one text in one index. It is not safe for concurrent use.
type Search struct {
	ix     *index.Index
	engine fix.Engine
	words  *index.Search
	filter Filter
	// marking guards words while hits are traced on several processors.
	marking sync.Mutex
}

// New prepares a search whose hits are judged on some tracks.
func New(ix *index.Index, tracks fix.Tracks, words *index.Search, f Filter) *Search {
	if f.Update != nil {
		words.SeekCauses()
	}
	return &Search{ix: ix, engine: fix.New(ix, tracks), words: words, filter: f}
}

// A Page is some of the hits, best first.
type Page struct {
	Hits []*Hit
	More bool // there are hits after these
	// These speak of all pages. A search is weak if it has hits, and none of the first few fits well.
	HasAny, IsWeak bool
}

// Page returns the hits that the filter keeps, from an offset on. It must be called
// first, as ranking the hits corrects the words for all the rest.
func (s *Search) Page(ctx context.Context, offset, limit int) (Page, error) {
	const firstFew = 10
	end := offset + limit
	best, err := s.best(ctx, max(end+1, firstFew))
	if err != nil {
		return Page{}, err
	}
	fitsWell, err := s.anyFitsWell(best[:min(firstFew, len(best))])
	page := Page{Hits: best[min(offset, len(best)):min(end, len(best))], More: len(best) > end, HasAny: len(best) > 0}
	page.IsWeak = page.HasAny && !fitsWell
	return page, err
}

func (s *Search) best(ctx context.Context, n int) ([]*Hit, error) {
	var kept selection
	f := s.filter
	for found, err := range s.words.Ranked(ctx, f.KeepsRepo) {
		if err != nil {
			return nil, err
		}
		hit, err := s.start(found, f.Update)
		if err != nil {
			return nil, err
		}
		if hit == nil || kept.has(hit) { // that is quick to tell, and tracing is not
			continue
		}
		if err := s.trace(hit, f.Update); err != nil {
			return nil, err
		}
		if f.keeps(hit) {
			kept.add(hit)
		}
		if len(kept.hits) == n {
			break
		}
	}
	return kept.hits, nil
}

func (s *Search) anyFitsWell(hits []*Hit) (bool, error) {
	for _, hit := range hits {
		if fits, err := s.words.FitsWell(hit.Found); fits || err != nil {
			return fits, err
		}
	}
	return false, nil
}

// A selection is hits of which no two stand for the same thing. The zero value is empty.
type selection struct {
	hits    []*Hit
	changes map[changeKey]bool
	bugs    map[string]bool
}

// A changeKey is equal for one change in all the repositories that hold it.
type changeKey struct {
	commit git.Hash
	entry  index.Node // of a published changelog, which has no commit
}

func keyOf(c *index.Change) changeKey {
	if c.Commit == (git.Hash{}) {
		return changeKey{entry: c.Node}
	}
	return changeKey{commit: c.Commit}
}

// has reports whether an earlier hit stands for the same fix.
func (s *selection) has(hit *Hit) bool {
	if hit.Match != nil {
		return s.changes[keyOf(hit.Match)] // so a rebase is one hit, however many of its commits match
	}
	for _, bug := range hit.Found.Note.Bugs {
		if s.bugs[bug] {
			return true
		}
	}
	return hit.Headline != nil && !hit.Headline.Bulk && s.changes[keyOf(hit.Headline)]
}

func (s *selection) add(hit *Hit) {
	if s.has(hit) {
		return
	}
	if s.hits == nil {
		s.changes, s.bugs = map[changeKey]bool{}, map[string]bool{}
	}
	s.hits, s.bugs[hit.Bug] = append(s.hits, hit), true
	if hit.Match != nil {
		s.changes[keyOf(hit.Match)] = true
	}
	for _, e := range hit.Fix.Effects() {
		// A revert is a suspect in its own right, even if what it reverts is one too.
		isSuspect := hit.IsSuspect && e.Undoes
		if !e.Partial && !isSuspect {
			s.changes[keyOf(e.Change)] = true
		}
	}
}
