package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/store"
)

// Source is a repository to search in.
type Source struct {
	History  *repofile.Reader
	Segments *Segments
	Names    []string // its own and its images', which hold for all of its documents
	Skip     bool     // it counts towards how rare a word is, but gives no hits
}

// Hit is a change, or a commit of a rebase, that matches.
type Hit struct {
	Source int
	Commit int32
	Score  float64
}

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
			return &store.Damage{Path: segments[i].path, Cause: errors.New("it changed during a search")}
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
			opened[i], err = source.Segments.verified()
			return err
		})
	}
	err = group.Wait()
	for i, source := range sources {
		ranked = append(ranked, fulltext.Source{Names: source.Names, Skip: source.Skip})
		for _, s := range opened[i] {
			ranked[i].Segments = append(ranked[i].Segments, s.Segment)
		}
	}
	return ranked, slices.Concat(opened...), err
}

func rank(ctx context.Context, query *fulltext.Query, sources []Source, ranked []fulltext.Source, unchanged func() error, yield func(Hit) bool) (matched bool, err error) {
	// All scoring is done by the first hit, so once is enough.
	unchanged = sync.OnceValue(unchanged)
	for hit, err := range query.Rank(ctx, ranked, documentWeight) {
		if err = cmp.Or(unchanged(), err, ctx.Err()); err != nil {
			return matched, err
		}
		history := sources[hit.Source].History
		n, err := history.Find(documentHash(hit.ID))
		if n == dag.None {
			return matched, cmp.Or(err, fmt.Errorf("%w: search holds a commit that the history lacks", store.ErrDamaged))
		}
		if query.HasPhrases() {
			title, body, err := Text(history, n)
			if err != nil {
				return matched, err
			}
			if !query.Accepts(title + "\n" + body) {
				continue
			}
		}
		matched = true
		if !yield(Hit{hit.Source, n, hit.Score}) {
			break
		}
	}
	return matched, nil
}
