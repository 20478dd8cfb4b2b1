package search

import (
	"slices"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// Rules is the version of how this package and package fulltext make shards.
// Raise it with any change to that: the next write then builds them anew.
const Rules = 3

// Entry names the shards that hold the documents of some sources. The repositories
// share one entry, for a search pays for each shard that it opens.
type Entry struct {
	Rules   int
	Origins []Origin
	Shards  []ShardFiles
}

// Origin names a source, and the file that its documents were taken from.
type Origin struct{ Source, File string }

// ShardFiles are the files of one shard.
type ShardFiles struct {
	Files     []store.Ref // those of one folder; in formats 1 and 2, one bare segment
	Sources   []string    // that it has documents of
	Documents int
}

// EntryFields describes an Entry to a codec.
func EntryFields(c *wire.Codec, e *Entry) {
	wire.Int(c, &e.Rules)
	wire.List(c, &e.Origins, func(c *wire.Codec, o *Origin) {
		wire.String(c, &o.Source)
		wire.String(c, &o.File)
	})
	wire.List(c, &e.Shards, func(c *wire.Codec, s *ShardFiles) {
		wire.List(c, &s.Files, store.RefFields)
		wire.Strings(c, &s.Sources)
		wire.Int(c, &s.Documents)
	})
}

// ReadSegments adds one source's list of segments from a manifest of format 1 or 2.
// It leaves Rules at zero, so the next write replaces them with shards.
func (e *Entry) ReadSegments(c *wire.Codec, source string) {
	var segments []ShardFiles
	wire.List(c, &segments, func(c *wire.Codec, s *ShardFiles) {
		s.Files, s.Sources = make([]store.Ref, 1), []string{source}
		store.RefFields(c, &s.Files[0])
		wire.Int(c, &s.Documents)
	})
	e.Shards = append(e.Shards, segments...)
}

// Files lists the files of all the shards.
func (e *Entry) Files() (files []store.Ref) {
	for _, shard := range e.Shards {
		files = append(files, shard.Files...)
	}
	return files
}

// Outdated reports whether another version made the shards.
func (e *Entry) Outdated() bool { return len(e.Shards) > 0 && e.Rules != Rules }

// Covers reports whether the shards need no building for a source.
func (e *Entry) Covers(o Origin) bool { return slices.Contains(e.Origins, o) && !e.Outdated() }
