package search

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

const (
	// shardSize is how many documents a full shard has. A larger one is slower to build for
	// each document, and takes more memory. Smaller ones make a search open more files.
	shardSize = 5000
	// Each write adds a small shard. Once there are maxSmallShards, they are built again as one.
	maxSmallShards = 6
)

// Collection is the documents of one source, which are read only if they are needed.
type Collection struct {
	Origin
	Read func() (Documents, error)
}

// Update returns an entry that holds exactly some collections. It keeps the shards that
// it can, and writes the documents that they lack into new ones.
func (e Entry) Update(ctx context.Context, dir store.Dir, all []Collection) (Entry, error) {
	next := Entry{Rules: Rules}
	for _, c := range all {
		next.Origins = append(next.Origins, c.Origin)
	}
	if e.Outdated() {
		e = Entry{}
	}
	if slices.Equal(e.Origins, next.Origins) {
		return e, nil
	}
	kept, err := e.keptShards(dir, all)
	if err != nil {
		return e, err
	}
	for _, shard := range kept {
		next.Shards = append(next.Shards, shard.ShardFiles)
	}
	w := newShardWriter(ctx, dir)
	for _, c := range all {
		isWhole := e.Covers(c.Origin) && shardsWith(e.Shards, c.Source) == shardsWith(next.Shards, c.Source)
		if !isWhole && err == nil {
			err = w.addLacking(c, kept)
		}
	}
	written, writeErr := w.finish()
	next.Shards = append(next.Shards, written...)
	return next, cmp.Or(writeErr, err)
}

func shardsWith(shards []ShardFiles, source string) (count int) {
	for _, shard := range shards {
		if slices.Contains(shard.Sources, source) {
			count++
		}
	}
	return count
}

// A listedShard is a shard with the ids of its documents, by source.
type listedShard struct {
	ShardFiles
	ids map[string][]string
}

// keptShards leaves out the shards that are damaged, or have a document that the
// collections no longer have, and the small ones if there are many.
func (e *Entry) keptShards(dir store.Dir, all []Collection) (kept []listedShard, err error) {
	isSmall := func(s ShardFiles) bool { return s.Documents < shardSize/2 }
	isGone := func(source string) bool {
		return !slices.ContainsFunc(all, func(c Collection) bool { return c.Source == source })
	}
	shards := slices.DeleteFunc(slices.Clone(e.Shards), isSmall)
	if len(e.Shards)-len(shards) < maxSmallShards {
		shards = e.Shards
	}
	for _, shard := range shards {
		if ids, err := shard.ids(dir); err == nil && !slices.ContainsFunc(shard.Sources, isGone) {
			kept = append(kept, listedShard{shard, ids})
		}
	}
	for _, c := range all {
		isNew := shardsWith(e.Shards, c.Source) == 0
		if isNew || e.Covers(c.Origin) {
			continue
		}
		documents, err := c.Read()
		if err != nil {
			return nil, err
		}
		kept = slices.DeleteFunc(kept, func(shard listedShard) bool {
			return slices.ContainsFunc(shard.ids[c.Source], func(id string) bool { return documents[id] == nil })
		})
	}
	return kept, nil
}

// A shardWriter gathers documents, and builds each shard on a processor of its own as it fills.
type shardWriter struct {
	ctx     context.Context
	dir     store.Dir
	builds  *errgroup.Group
	pending []fulltext.Document
	shards  []*ShardFiles
}

func newShardWriter(ctx context.Context, dir store.Dir) *shardWriter {
	w := &shardWriter{dir: dir}
	w.builds, w.ctx = errgroup.WithContext(ctx)
	w.builds.SetLimit(runtime.GOMAXPROCS(0))
	return w
}

// addLacking adds the documents of a collection that some shards lack.
func (w *shardWriter) addLacking(c Collection, kept []listedShard) error {
	documents, err := c.Read()
	if err != nil {
		return err
	}
	for _, shard := range kept {
		for _, id := range shard.ids[c.Source] {
			delete(documents, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(documents)) {
		d := documents[id]()
		d.Source, d.ID = c.Source, id
		if w.pending = append(w.pending, d); len(w.pending) == shardSize {
			w.flush()
		}
	}
	return w.ctx.Err()
}

func (w *shardWriter) flush() {
	documents, shard := w.pending, &ShardFiles{Documents: len(w.pending)}
	sizes := map[string]int{}
	for _, d := range documents {
		sizes[d.Source]++
	}
	// The largest comes first, as that is the one whose documents a reader need not list.
	shard.Sources = slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	w.pending, w.shards = nil, append(w.shards, shard)
	w.builds.Go(func() (err error) {
		shard.Files, err = w.dir.SaveFolder("search", "bleve", func(folder string) error { return fulltext.Build(folder, documents) })
		return err
	})
}

func (w *shardWriter) finish() (shards []ShardFiles, err error) {
	if len(w.pending) > 0 && w.ctx.Err() == nil {
		w.flush()
	}
	stopped := w.ctx.Err() // by the caller, or by a build that failed
	err = cmp.Or(w.builds.Wait(), stopped)
	for _, shard := range w.shards {
		shards = append(shards, *shard)
	}
	return shards, err
}
