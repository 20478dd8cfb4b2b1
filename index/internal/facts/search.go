package facts

import (
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
)

// Outdated reports whether a write would derive a set's lookups or its segments anew.
func (e *Entry) Outdated(kind Kind) bool {
	isSearched := kind != nil && kind.isSearched()
	lacksSegments := isSearched && !e.Search.Covers(e.Facts)
	return e.Stale(kind) || lacksSegments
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

// writeSegments indexes the documents of a set whose records are in a file. It keeps
// no older segment, for unlike a commit, a record may change its text.
func (s *Staged) writeSegments(dir store.Dir, records store.Ref) (search.Entry, error) {
	if s.kind == nil || !s.kind.isSearched() {
		return search.Entry{}, nil
	}
	documents, err := s.kind.documents(s.Records())
	if err != nil {
		return search.Entry{}, err
	}
	return search.Entry{}.Update(dir, records, documents)
}

func (s *Staged) compareSegments(dir store.Dir, stored Entry) error {
	if s.kind != nil && s.kind.isSearched() && !stored.Outdated(s.kind) {
		documents, err := s.kind.documents(s.Records())
		if err != nil {
			return err
		}
		return stored.Search.Compare(dir, documents)
	}
	for _, file := range stored.Search.Files() {
		if err := dir.Verify(file); err != nil {
			return err
		}
	}
	return nil
}
