package index

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/internal/factset"
)

// FactSet describes one kind of fact that an index holds, besides releases and commits.
type FactSet struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Records int    `json:"records"`
	// Unknown is set if only a later reldex can read it. This one keeps and exports it.
	Unknown bool `json:"unknown,omitempty"`
}

func describeFactSet(id factset.ID, records int) FactSet {
	return FactSet{id.Name, id.Version, records, factset.Known.Of(id) == nil}
}

// FactSets lists the fact sets that have records, by name.
func (ix *Index) FactSets() (sets []FactSet) {
	for _, e := range ix.manifest.factSets {
		sets = append(sets, describeFactSet(e.ID, e.Records))
	}
	return sets
}

func (w *Writer) withFactSet(id factset.ID, work func(*factset.Staged) error) error {
	w.staging.RLock()
	defer w.staging.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.inFactSet(id, work)
}

// inFactSet is withFactSet for a caller that excludes others.
func (w *Writer) inFactSet(id factset.ID, work func(*factset.Staged) error) error {
	staged, err := w.factSet(id)
	if err != nil {
		return err
	}
	err = work(staged)
	w.dirty = w.dirty || staged.Changed
	return err
}

// factSet returns a set, and loads it the first time. The caller excludes others.
func (w *Writer) factSet(id factset.ID) (*factset.Staged, error) {
	if staged := w.factSets[id]; staged != nil {
		return staged, nil
	}
	entry := factset.Entry{ID: id}
	if i, known := w.next.findFactSet(id); known {
		entry = w.next.factSets[i]
	}
	staged, err := factset.Load(w.data, entry, factset.Known.Of(id))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id.Name, err)
	}
	w.factSets[id] = staged
	return staged, nil
}

// writeFactSets writes the sets that have changed or are outdated. It first drops
// the records of the repositories and versions that were removed.
func (w *Writer) writeFactSets(removed map[factset.Owner][]string) error {
	for _, e := range w.next.factSets {
		if e.Outdated(factset.Known.Of(e.ID)) || len(removed[e.Owner]) > 0 {
			if _, err := w.factSet(e.ID); err != nil {
				return err
			}
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(w.factSets), factset.ID.Compare) {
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
