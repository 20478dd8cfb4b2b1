package search

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

// Source is some documents to search in: a repository's, or a fact set's.
type Source struct {
	Segments *Segments
	Names    []string // a repository's own and its images', which hold for all of its documents
	Skip     bool     // it counts towards how rare a word is, but gives no hits
	// Weigh returns a factor for the score of a document, above 0 and at most 1. It may be nil.
	Weigh func(id string) float64
	// Text returns what a document is found by.
	Text func(id string) (string, error)
}

// Hit is a document that matches.
type Hit = fulltext.Hit

// Run calls yield with what matches, best first, until that returns false. If
// nothing has the phrases of a pasted message, it takes them as plain words.
func Run(ctx context.Context, query *fulltext.Query, sources []Source, yield func(Hit) bool) error {
	ranked, segments, err := open(sources)
	if err != nil {
		return err
	}
	// A file that changes under a search can give any result, or any error.
	unchanged := func() error {
		if i := slices.IndexFunc(segments, (*segment).changed); i >= 0 {
			return &store.Damage{Path: segments[i].file.Path, Cause: errors.New("it changed during a search")}
		}
		return nil
	}
	matched, err := rank(ctx, query, sources, ranked, unchanged, yield)
	if err == nil && !matched && query.Relax() {
		_, err = rank(ctx, query, sources, ranked, unchanged, yield)
	}
	if err != nil || !matched {
		return cmp.Or(unchanged(), err)
	}
	return nil
}

func open(sources []Source) (ranked []fulltext.Source, all []*segment, err error) {
	opened := make([][]*segment, len(sources))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range sources {
		group.Go(func() (err error) {
			opened[i], err = source.Segments.current()
			return err
		})
	}
	err = group.Wait()
	for i, source := range sources {
		ranked = append(ranked, fulltext.Source{Names: source.Names, Skip: source.Skip, Weigh: source.Weigh})
		for _, s := range opened[i] {
			ranked[i].Segments = append(ranked[i].Segments, s.Segment)
		}
	}
	return ranked, slices.Concat(opened...), err
}

func rank(ctx context.Context, query *fulltext.Query, sources []Source, ranked []fulltext.Source, unchanged func() error, yield func(Hit) bool) (matched bool, err error) {
	// All scoring is done by the first hit, so once is enough.
	unchanged = sync.OnceValue(unchanged)
	for hit, err := range query.Rank(ctx, ranked) {
		if err = cmp.Or(unchanged(), err, ctx.Err()); err != nil {
			return matched, err
		}
		if query.HasPhrases() {
			text, err := sources[hit.Source].Text(hit.ID)
			if err != nil {
				return matched, err
			}
			if !query.Accepts(text) {
				continue
			}
		}
		matched = true
		if !yield(hit) {
			break
		}
	}
	return matched, nil
}
