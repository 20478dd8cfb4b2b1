package index

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/internal/facts"
)

// factKinds are the fact sets that this version knows.
var factKinds facts.Kinds

// declare makes a fact set known. Each has a file of its own, in which a package
// variable calls this: docs/architecture.md has the recipe.
func declare[T any](set facts.Set[T]) *facts.Set[T] {
	factKinds = append(factKinds, &set)
	return &set
}

// FactSet describes one kind of fact that an index holds, besides releases and commits.
type FactSet struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Records int    `json:"records"`
	// Unknown is set if only a later reldex can read it. This one keeps and exports it.
	Unknown bool `json:"unknown,omitempty"`
}

func describeFactSet(id facts.ID, records int) FactSet {
	return FactSet{id.Name, id.Version, records, factKinds.Of(id) == nil}
}

// FactSets lists the fact sets that have records, by name.
func (ix *Index) FactSets() (sets []FactSet) {
	for _, e := range ix.manifest.factSets {
		sets = append(sets, describeFactSet(e.ID, e.Records))
	}
	return sets
}

// addFacts stages facts by their set's merge rule, and counts those that changed it.
func addFacts[T any](w *Writer, set *facts.Set[T], all ...T) (changed int, err error) {
	records := make([]facts.Record, len(all))
	for i := range all {
		records[i] = set.Encode(&all[i])
	}
	return w.addRecords(set.ID, records)
}

// stagedFact returns the fact with a key as the next publish would have it, or nil.
func stagedFact[T any](w *Writer, set *facts.Set[T], key facts.Key) (fact *T, err error) {
	err = w.withFactSet(set.ID, func(staged *facts.Staged) (err error) {
		if value, ok := staged.Value(key); ok {
			fact = new(T)
			*fact, err = set.Decode(value)
		}
		return err
	})
	return fact, err
}

// stagedFacts returns all of a set's facts as the next publish would have them.
func stagedFacts[T any](w *Writer, set *facts.Set[T]) (all []T, err error) {
	err = w.withFactSet(set.ID, func(staged *facts.Staged) error {
		for _, r := range staged.Records() {
			fact, err := set.Decode(r.Value)
			if err != nil {
				return err
			}
			all = append(all, fact)
		}
		return nil
	})
	return all, err
}

func (w *Writer) addRecords(id facts.ID, records []facts.Record) (changed int, err error) {
	if len(records) == 0 {
		return 0, nil
	}
	err = w.withFactSet(id, func(staged *facts.Staged) error {
		for _, r := range records {
			if isNews, err := staged.Add(r); err != nil {
				return err
			} else if isNews {
				changed++
			}
		}
		return nil
	})
	return changed, err
}

func (w *Writer) withFactSet(id facts.ID, work func(*facts.Staged) error) error {
	w.staging.RLock()
	defer w.staging.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	staged, err := w.factSet(id)
	if err != nil {
		return err
	}
	err = work(staged)
	w.dirty = w.dirty || staged.Changed
	return err
}

// factSet returns a set, and loads it the first time. The caller excludes others.
func (w *Writer) factSet(id facts.ID) (*facts.Staged, error) {
	if staged := w.factSets[id]; staged != nil {
		return staged, nil
	}
	entry := facts.Entry{ID: id}
	if i, known := w.next.findFactSet(id); known {
		entry = w.next.factSets[i]
	}
	staged, err := facts.Load(w.data, entry, factKinds.Of(id))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id.Name, err)
	}
	w.factSets[id] = staged
	return staged, nil
}

// writeFactSets writes the sets that have changed or are outdated. It first drops
// the records of the repositories and versions that were removed.
func (w *Writer) writeFactSets(removed map[facts.Owner][]string) error {
	for _, e := range w.next.factSets {
		if e.Outdated(factKinds.Of(e.ID)) || len(removed[e.Owner]) > 0 {
			if _, err := w.factSet(e.ID); err != nil {
				return err
			}
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(w.factSets), facts.ID.Compare) {
		staged := w.factSets[id]
		staged.Remove(removed[id.Owner])
		if !staged.Changed {
			continue
		}
		entry, err := staged.Write(w.data)
		if err != nil {
			return fmt.Errorf("%s: %w", id.Name, err)
		}
		at, known := w.next.findFactSet(id)
		w.next.factSets, staged.Changed = withEntry(w.next.factSets, at, known, entry, entry.Records == 0), false
	}
	return nil
}
