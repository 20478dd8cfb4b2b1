package index

import (
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
)

// format1Fields reads a manifest of format 1, which is never written. Its files have
// the tables of format 2, but a stream or a repository has facts and derived data in
// one file. So it is read as it stands, and a reindex is all of its migration.
func format1Fields(c *wire.Codec, m *manifest) {
	wire.Int(c, &m.rules)
	wire.Time(c, &m.published)
	store.RefFields(c, &m.catalog)
	wire.List(c, &m.streams, func(c *wire.Codec, s *streamfile.Entry) {
		streamFields(c, &s.Stream)
		store.RefFields(c, &s.Facts)
		wire.Int(c, &s.Releases)
		s.Derived = s.Facts
	})
	wire.List(c, &m.repos, func(c *wire.Codec, r *repoEntry) {
		var file repofile.CommitFile
		wire.String(c, &r.name)
		wire.String(c, &r.problem)
		commitFileFields(c, &file)
		wire.Time(c, &r.history.Newest)
		m.search.ReadSegments(c, r.name)
		if file.Name != "" {
			r.history.Files, r.history.Derived = []repofile.CommitFile{file}, file.Ref
		}
	})
	wire.Strings(c, &m.imported)
}

// format2Fields reads a manifest of format 2, which is never written. It differs from
// today's only in search: each repository and fact set has bare segments of its own.
func format2Fields(c *wire.Codec, m *manifest) {
	readSearch := func(c *wire.Codec, into *search.Entry, source string) {
		wire.String(c, new(string)) // the file that the documents were taken from
		wire.Int(c, new(int))       // zap's version, always 17
		wire.Int(c, new(int))       // the rules that made the documents
		into.ReadSegments(c, source)
	}
	wire.Int(c, &m.rules)
	wire.Time(c, &m.published)
	store.RefFields(c, &m.catalog)
	wire.List(c, &m.streams, streamEntryFields)
	wire.List(c, &m.repos, func(c *wire.Codec, r *repoEntry) {
		repoEntryFields(c, r)
		readSearch(c, &m.search, r.name)
	})
	wire.List(c, &m.factSets, factset.EntryFields)
	wire.Strings(c, &m.imported)
	wire.Section(c, 1, func(c *wire.Codec) {
		for i := range m.factSets {
			readSearch(c, &m.factSets[i].Search, m.factSets[i].Name)
		}
	})
	wire.Skip(c)
}
