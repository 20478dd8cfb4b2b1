package index

import (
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
	const zapVersion, searchRules = 17, 1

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
		search.SegmentsFields(c, &r.search.Segments)
		if file.Name != "" {
			r.history.Files, r.history.Derived = []repofile.CommitFile{file}, file.Ref
			r.search.Of, r.search.Format, r.search.Rules = file.Name, zapVersion, searchRules
		}
	})
	wire.Strings(c, &m.imported)
}
