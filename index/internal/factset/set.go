// Package factset is the one mechanism for every kind of fact besides releases and
// commits. A [Set] declares a kind. Storing, merging, checking and carrying its
// records in bundles is written once, here and in package index, over [Record].
//
// A program may meet a set that it does not know, in a later version's index or
// bundle. It keeps all of that set's records, unmerged, for a version that does.
package factset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// Owner is what a set's records belong to. They are removed with it, and
// exported with it. The numbers are stored.
type Owner uint8

// The owners of records.
const (
	OfIndex      Owner = 1 // Key.Owner is empty
	OfRepository Owner = 2 // Key.Owner is a repository's name
	OfRelease    Owner = 3 // Key.Owner is a version, which need not be in the index yet
)

// ID identifies a set, also to a program that does not know it.
type ID struct {
	Name string
	// Version changes only if old records can no longer be read. To add a field,
	// add a [wire.Section] instead.
	Version int
	Owner   Owner
}

// Compare orders sets by name.
func (id ID) Compare(other ID) int {
	return cmp.Or(strings.Compare(id.Name, other.Name), cmp.Compare(id.Version, other.Version), cmp.Compare(id.Owner, other.Owner))
}

// IDFields describes an ID to a codec.
func IDFields(c *wire.Codec, id *ID) {
	wire.String(c, &id.Name)
	wire.Int(c, &id.Version)
	wire.Int(c, &id.Owner)
}

// Key names a record within its set.
type Key struct{ Owner, Name string }

func (k Key) compare(other Key) int {
	return cmp.Or(strings.Compare(k.Owner, other.Owner), strings.Compare(k.Name, other.Name))
}

func (k Key) hash() uint32 { return store.Key(k.Owner + "\x00" + k.Name) }

// Record is a fact of any set, encoded.
type Record struct {
	Key
	Value string
}

// RecordFields describes a Record to a codec.
func RecordFields(c *wire.Codec, r *Record) {
	wire.String(c, &r.Owner)
	wire.String(c, &r.Name)
	wire.String(c, &r.Value)
}

// Set declares a kind of fact, whose records are of type T.
type Set[T any] struct {
	ID
	// Fields describes a record. It may end in sections.
	Fields func(*wire.Codec, *T)
	Key    func(*T) Key
	// Prefer is the merge rule. Of two records with one key, the greater is kept,
	// as a later date is. If it is nil or finds them equal, their bytes decide, so
	// the order in which they came never matters. To take a fact back, prefer a
	// record that says so.
	Prefer func(a, b *T) int
	// PerBlock is how many records are compressed together. Aim at about 8 KB.
	PerBlock int
	// Feed names the feed that the records come from, if there is one.
	Feed string

	// Names, if set, returns the names by which [Set.Find] finds a record.
	Names func(*T) []string
	// Derive, if set, adds tables of the set's own to its derived file, which
	// [Set.Derived] opens. The records are sorted by key.
	Derive func(all []T, into *store.Draft)
	// Documents, if set, returns the texts by which a search finds the records, each
	// with an id of the set's own choice.
	Documents func(all []T) []fulltext.Document
	// Rules is raised whenever Names, Derive or Documents gives something else than it did.
	Rules int
}

// Kind is a [Set] of any type.
type Kind interface {
	id() ID
	feed() string
	layout() (perBlock, rules int)
	validate(Record) error
	prefer(a, b string) int
	derive([]Record) (*store.Draft, error)
	isSearched() bool
	documents([]Record) (search.Documents, error)
}

// Kinds are the sets that a program knows.
type Kinds []Kind

// Of returns the set with an ID, or nil if it is unknown.
func (kinds Kinds) Of(id ID) Kind {
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.id() == id }); i >= 0 {
		return kinds[i]
	}
	return nil
}

// Feeds lists the feeds that fill the sets, by name.
func (kinds Kinds) Feeds() (names []string) {
	for _, k := range kinds {
		if k.feed() != "" {
			names = append(names, k.feed())
		}
	}
	slices.Sort(names)
	return names
}

// OfFeed returns the ID of the set that a feed fills. It is zero if the feed is unknown.
func (kinds Kinds) OfFeed(name string) ID {
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.feed() == name }); i >= 0 {
		return kinds[i].id()
	}
	return ID{}
}

// Encode returns the record of a fact.
func (s *Set[T]) Encode(fact *T) Record {
	return Record{s.Key(fact), string(wire.Append(nil, fact, s.Fields))}
}

// Decode reads a record's value. It passes over the sections of later versions.
func (s *Set[T]) Decode(value string) (T, error) {
	return wire.Decode(value, func(c *wire.Codec, fact *T) {
		s.Fields(c, fact)
		wire.Skip(c)
	})
}

func (s *Set[T]) id() ID { return s.ID }

func (s *Set[T]) feed() string { return s.Feed }

func (s *Set[T]) layout() (perBlock, rules int) { return max(1, s.PerBlock), s.Rules }

func (s *Set[T]) validate(r Record) error {
	fact, err := s.Decode(r.Value)
	if err != nil || s.Key(&fact) != r.Key {
		return fmt.Errorf("%s %q: %w", s.Name, r.Name, wire.ErrMalformed)
	}
	return nil
}

// prefer compares two values that have been validated.
func (s *Set[T]) prefer(a, b string) int {
	if s.Prefer == nil {
		return strings.Compare(a, b)
	}
	left, _ := s.Decode(a)
	right, _ := s.Decode(b)
	return cmp.Or(s.Prefer(&left, &right), strings.Compare(a, b))
}

func (s *Set[T]) derive(records []Record) (*store.Draft, error) {
	var keys, names []store.Pair
	var all []T
	for i, r := range records {
		fact, err := s.Decode(r.Value)
		if err != nil {
			return nil, err
		}
		keys = append(keys, store.NewPair(r.hash(), i))
		for _, name := range s.names(&fact) {
			names = append(names, store.NewPair(store.Key(name), i))
		}
		if s.Derive != nil {
			all = append(all, fact)
		}
	}
	var draft store.Draft
	keysLookup.Put(&draft, keys)
	namesLookup.Put(&draft, names)
	if s.Derive != nil {
		s.Derive(all, &draft)
	}
	return &draft, nil
}

func (s *Set[T]) names(fact *T) []string {
	if s.Names == nil {
		return nil
	}
	return s.Names(fact)
}
