package search

import (
	"cmp"
	"context"
	"sync"

	"github.com/reldex/reldex/index/internal/fulltext"
)

// Source is some documents to search in: a repository's, or a fact set's.
type Source struct {
	fulltext.Source
	// Text returns what a document is found by.
	Text func(id string) (string, error)
}

// Scope is what a search reads: some shards, and the source of each document in them.
type Scope struct {
	Shards  []*Shards
	Sources []Source
}

// Hit is a document that matches.
type Hit = fulltext.Hit

// Run calls yield with what matches, best first, until that returns false. If
// nothing has the phrases of a pasted message, it takes them as plain words.
func Run(ctx context.Context, query *fulltext.Query, scope Scope, yield func(Hit) bool) error {
	r := &run{query: query, sources: scope.Sources, yield: yield}
	for _, shards := range scope.Shards {
		opened, err := shards.current()
		if err != nil {
			return err
		}
		r.shards = append(r.shards, opened...)
	}
	return r.run(ctx)
}

// RunAmong is [Run] for a few documents of one source, which no shard holds.
func RunAmong(ctx context.Context, query *fulltext.Query, source Source, documents []fulltext.Document, yield func(Hit) bool) error {
	shard, err := fulltext.InMemory(source.Name, documents)
	if err != nil {
		return err
	}
	defer shard.Close()
	r := &run{query: query, shards: []*openShard{{Shard: shard}}, sources: []Source{source}, yield: yield}
	return r.run(ctx)
}

type run struct {
	query   *fulltext.Query
	shards  []*openShard
	sources []Source
	yield   func(Hit) bool
	matched bool
}

func (r *run) run(ctx context.Context) error {
	err := r.rank(ctx)
	if err == nil && !r.matched && r.query.Relax() {
		err = r.rank(ctx)
	}
	if err != nil || !r.matched {
		return cmp.Or(r.unchanged(), err)
	}
	return nil
}

// unchanged guards against a file that changes under a search, which can give any result or any error.
func (r *run) unchanged() error {
	for _, shard := range r.shards {
		if err := shard.unchanged(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) rank(ctx context.Context) error {
	var shards []*fulltext.Shard
	for _, shard := range r.shards {
		shards = append(shards, shard.Shard)
	}
	var sources []fulltext.Source
	for _, source := range r.sources {
		sources = append(sources, source.Source)
	}
	unchanged := sync.OnceValue(r.unchanged) // all scoring is done by the first hit
	for hit, err := range r.query.Rank(ctx, shards, sources) {
		if err = cmp.Or(unchanged(), err, ctx.Err()); err != nil {
			return err
		}
		if r.query.HasPhrases() {
			text, err := r.sources[hit.Source].Text(hit.ID)
			if err != nil {
				return err
			}
			if !r.query.Accepts(text) {
				continue
			}
		}
		r.matched = true
		if !r.yield(hit) {
			break
		}
	}
	return nil
}
