package factset

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

const (
	keysLookup  store.Lookup = "keys"
	namesLookup store.Lookup = "names"
)

// Entry names the files of a set: its records in the order of their keys, and
// what is derived from them. A program that does not know the set derives nothing.
type Entry struct {
	ID
	Records, PerBlock int
	Rules             int
	Facts, Derived    store.Ref
	Search            search.Entry // its shards, if the set has documents; EntryFields leaves them out
}

// EntryFields describes an Entry to a codec.
func EntryFields(c *wire.Codec, e *Entry) {
	IDFields(c, &e.ID)
	wire.Int(c, &e.Records)
	wire.Int(c, &e.PerBlock)
	wire.Int(c, &e.Rules)
	store.RefFields(c, &e.Facts)
	store.RefFields(c, &e.Derived)
}

func (e *Entry) table() store.Table[Record] {
	return store.Table[Record]{Name: "records", PerBlock: e.PerBlock, Fields: RecordFields}
}

// Stale reports whether a set that is known was written without its present rules.
func (e *Entry) Stale(kind Kind) bool {
	if kind == nil {
		return false
	}
	_, rules := kind.layout()
	return e.Derived.Name == "" || e.Rules != rules
}

// Stored reads all of a set's records, as they are stored.
func (e *Entry) Stored(dir store.Dir) ([]Record, error) {
	if e.Records == 0 {
		return nil, nil
	}
	f, err := dir.Open(e.Facts)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return e.table().All(f)
}

// Readers read the sets of an index. They are safe for concurrent use.
type Readers map[ID]func() (*reader, error)

type reader struct {
	records        store.Table[Record]
	facts, derived *store.File
}

// Open returns readers that are good until files is closed.
func Open(files *store.Files, entries []Entry, kinds Kinds) Readers {
	readers := Readers{}
	for _, e := range entries {
		readers[e.ID] = store.Once(func() (*reader, error) {
			if kind := kinds.Of(e.ID); e.Stale(kind) {
				return readInMemory(files.Dir, e, kind)
			}
			facts, factsErr := files.Lazily(e.Facts)()
			derived, derivedErr := files.Lazily(e.Derived)()
			return &reader{e.table(), facts, derived}, cmp.Or(factsErr, derivedErr)
		})
	}
	return readers
}

// readInMemory does for a stale set what the next write will do on disk.
func readInMemory(dir store.Dir, e Entry, kind Kind) (*reader, error) {
	staged, err := Load(dir, e, kind)
	if err != nil {
		return nil, err
	}
	e, facts, derived, err := staged.drafts()
	return &reader{e.table(), facts.InMemory(), derived.InMemory()}, err
}

// open returns nil if the index has no record of the set.
func (s *Set[T]) open(readers Readers) (*reader, error) {
	if open := readers[s.ID]; open != nil {
		return open()
	}
	return nil, nil
}

// Get returns the fact with a key, or nil.
func (s *Set[T]) Get(readers Readers, key Key) (*T, error) {
	found, err := s.lookUp(readers, keysLookup, key.hash(), func(fact *T) bool { return s.Key(fact) == key })
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// Find returns the facts that have a name, in the order of their keys.
func (s *Set[T]) Find(readers Readers, name string) ([]T, error) {
	return s.lookUp(readers, namesLookup, store.Key(name), func(fact *T) bool { return slices.Contains(s.names(fact), name) })
}

func (s *Set[T]) lookUp(readers Readers, lookup store.Lookup, key uint32, matches func(*T) bool) (found []T, err error) {
	r, err := s.open(readers)
	if r == nil || err != nil {
		return nil, err
	}
	candidates, err := lookup.Find(r.derived, key)
	if err != nil {
		return nil, err
	}
	found, err = s.At(readers, candidates...)
	return slices.DeleteFunc(found, func(fact T) bool { return !matches(&fact) }), err
}

// At returns the facts at some places in the list that [Set.Derive] was given.
func (s *Set[T]) At(readers Readers, places ...int) ([]T, error) {
	r, err := s.open(readers)
	if r == nil || err != nil {
		return nil, err
	}
	cursor := r.records.Cursor(r.facts)
	found := make([]T, len(places))
	for i, place := range places {
		record, err := cursor.Get(place)
		if err == nil {
			found[i], err = s.Decode(record.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// All returns every fact, in the order of their keys.
func (s *Set[T]) All(readers Readers) ([]T, error) {
	r, err := s.open(readers)
	if r == nil || err != nil {
		return nil, err
	}
	records, err := r.records.All(r.facts)
	all := make([]T, len(records))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = s.Decode(records[i].Value)
	}
	return all, err
}

// Derived returns the file with the tables of [Set.Derive], or nil if the set is empty.
func (s *Set[T]) Derived(readers Readers) (*store.File, error) {
	r, err := s.open(readers)
	if r == nil || err != nil {
		return nil, err
	}
	return r.derived, nil
}
