package factset

import (
	"maps"
	"slices"
	"sync"

	"github.com/reldex/reldex/index/internal/store"
)

// unknownPerBlock is the size of the blocks of a set that is not known.
const unknownPerBlock = 16

// Staged is a whole set in memory, as it will be written. It is not safe for
// concurrent use.
type Staged struct {
	ID
	// Changed is set once its files no longer hold it.
	Changed bool

	kind   Kind             // nil if the set is unknown
	values map[Key][]string // one for each key, unless the set is unknown
}

// Load reads a set, whose entry may have nothing but its ID.
func Load(dir store.Dir, e Entry, kind Kind) (*Staged, error) {
	records, err := e.Stored(dir)
	if err != nil {
		return nil, err
	}
	s := &Staged{ID: e.ID, kind: kind, values: make(map[Key][]string, len(records))}
	stale := e.Stale(kind)
	s.Changed = len(records) > 0 && e.Outdated(kind)
	for _, r := range records {
		if !stale {
			s.values[r.Key] = append(s.values[r.Key], r.Value)
		} else if _, err := s.Add(r); err != nil {
			return nil, &store.Damage{Path: dir.Join(e.Facts.Name), Cause: err}
		}
	}
	return s, nil
}

// Add merges a record in, and reports whether the set changed. A record that a
// known set cannot read gives an error that wraps [wire.ErrMalformed].
func (s *Staged) Add(r Record) (changed bool, err error) {
	held := s.values[r.Key]
	if slices.Contains(held, r.Value) {
		return false, nil
	}
	if s.kind != nil {
		if err := s.kind.validate(r); err != nil {
			return false, err
		}
		if len(held) > 0 && s.kind.prefer(held[0], r.Value) > 0 {
			return false, nil
		}
		held = nil
	}
	s.values[r.Key], s.Changed = append(held, r.Value), true
	return true, nil
}

// Put sets a record of a known set, whatever the merge rule would prefer.
func (s *Staged) Put(r Record) { s.values[r.Key], s.Changed = []string{r.Value}, true }

// Delete drops a record. Unlike one that withdraws it, this does not reach other indexes.
func (s *Staged) Delete(key Key) {
	delete(s.values, key)
	s.Changed = true
}

// Len counts the keys.
func (s *Staged) Len() int { return len(s.values) }

// Value returns the value of a key in a known set.
func (s *Staged) Value(key Key) (value string, ok bool) {
	if held := s.values[key]; len(held) > 0 {
		return held[0], true
	}
	return "", false
}

// Remove drops the records of some owners.
func (s *Staged) Remove(owners []string) {
	before := len(s.values)
	maps.DeleteFunc(s.values, func(key Key, _ []string) bool { return slices.Contains(owners, key.Owner) })
	s.Changed = s.Changed || len(s.values) < before
}

// Records returns the records, in the order of their keys.
func (s *Staged) Records() (records []Record) {
	for _, key := range slices.SortedFunc(maps.Keys(s.values), Key.compare) {
		for _, value := range slices.Sorted(slices.Values(s.values[key])) {
			records = append(records, Record{key, value})
		}
	}
	return records
}

// drafts returns the set's entry and files. derived is nil if the set is unknown.
func (s *Staged) drafts() (e Entry, facts, derived *store.Draft, err error) {
	records := s.Records()
	e, facts = Entry{ID: s.ID, Records: len(records), PerBlock: unknownPerBlock}, new(store.Draft)
	var deriving sync.WaitGroup
	if s.kind != nil {
		e.PerBlock, e.Rules = s.kind.layout()
		deriving.Go(func() { derived, err = s.kind.derive(records) })
	}
	e.table().Put(facts, records...)
	deriving.Wait()
	return e, facts, derived, err
}

// Write writes the set as new files. An empty set has none.
func (s *Staged) Write(dir store.Dir) (Entry, error) {
	e, facts, derived, err := s.drafts()
	if err != nil || e.Records == 0 {
		return e, err
	}
	if e.Facts, err = dir.Save("facts", facts); err != nil || derived == nil {
		return e, err
	}
	if e.Derived, err = dir.Save("lookups", derived); err != nil {
		return e, err
	}
	e.Search, err = s.writeShards(dir, e.Facts)
	return e, err
}

// Compare holds a set's files, which it was loaded from, against what it gives.
func (s *Staged) Compare(dir store.Dir, stored Entry) error {
	if err := dir.Verify(stored.Facts); err != nil || stored.Derived.Name == "" {
		return err
	}
	if err := s.compareShards(dir, stored); err != nil {
		return err
	}
	if s.kind == nil || stored.Stale(s.kind) {
		return dir.Verify(stored.Derived)
	}
	derived, err := s.kind.derive(s.Records())
	if err != nil {
		return err
	}
	return dir.Compare(stored.Derived, derived)
}
