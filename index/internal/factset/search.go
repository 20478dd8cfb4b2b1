package factset

import (
	"context"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
)

// Outdated reports whether a write would derive a set's lookups or its shards anew.
func (e *Entry) Outdated(kind Kind) bool {
	isSearched := kind != nil && kind.isSearched()
	lacksShards := isSearched && !e.Search.Covers(search.Origin{Source: e.Name, File: e.Facts.Name})
	return e.Stale(kind) || lacksShards
}

func (s *Set[T]) isSearched() bool { return s.Documents != nil }

func (s *Set[T]) documents(records []Record) (search.Documents, error) {
	all := make([]T, len(records))
	for i, r := range records {
		var err error
		if all[i], err = s.Decode(r.Value); err != nil {
			return nil, err
		}
	}
	documents := search.Documents{}
	for _, d := range s.Documents(all) {
		documents[d.ID] = func() fulltext.Document { return d }
	}
	return documents, nil
}

// collections returns the documents of a set whose records are in a file.
func (s *Staged) collections(records store.Ref) []search.Collection {
	return []search.Collection{{
		Origin: search.Origin{Source: s.Name, File: records.Name},
		Read:   func() (search.Documents, error) { return s.kind.documents(s.Records()) },
	}}
}

// writeShards keeps no older shard, for unlike a commit, a record may change its text.
func (s *Staged) writeShards(dir store.Dir, records store.Ref) (search.Entry, error) {
	if s.kind == nil || !s.kind.isSearched() {
		return search.Entry{}, nil
	}
	return search.Entry{}.Update(context.Background(), dir, s.collections(records))
}

func (s *Staged) compareShards(dir store.Dir, stored Entry) error {
	if s.kind != nil && s.kind.isSearched() && !stored.Outdated(s.kind) {
		return stored.Search.Compare(dir, s.collections(stored.Facts))
	}
	for _, file := range stored.Search.Files() {
		if err := dir.Verify(file); err != nil {
			return err
		}
	}
	return nil
}
