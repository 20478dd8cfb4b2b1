package index

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index/internal/bundle"
)

func (w *Writer) hasImported(sum string) bool {
	w.staging.Lock()
	defer w.staging.Unlock()
	return slices.Contains(w.next.imported, sum)
}

// recordImport notes that a bundle, which has been staged, went in. A delta must
// have found its base. Either that very bundle went in, and the history that the
// delta builds on has not been removed since; or the base came another way, and
// the index now holds all that the delta's inventory lists.
func (w *Writer) recordImport(sum string, inv bundle.Inventory, touched map[string]bool) error {
	w.staging.Lock()
	defer w.staging.Unlock()
	if inv.Base != "" {
		found, err := w.foundBase(inv, touched)
		if err != nil {
			return err
		}
		if !found {
			return fmt.Errorf("%w: import the bundle with SHA-256 %s first, or a whole export", ErrNoBase, inv.Base)
		}
	}
	// Even a bundle that added nothing is noted: the site may add facts of its own before the next delta.
	if !slices.Contains(w.next.imported, sum) {
		w.next.imported, w.dirty = append(w.next.imported, sum), true
	}
	return nil
}

func (w *Writer) foundBase(inv bundle.Inventory, touched map[string]bool) (bool, error) {
	if !slices.Contains(w.next.imported, inv.Base) {
		return w.holds(inv)
	}
	for _, repo := range inv.Repos {
		if !touched[repo.Name] {
			continue
		}
		m := w.mirror(repo.Name)
		_, all, err := repo.FindHeads(m.history)
		if err = errors.Join(err, m.Close()); !all {
			return false, err
		}
	}
	return true, nil
}

// holds reports whether all that an inventory lists is staged, with the same content.
func (w *Writer) holds(inv bundle.Inventory) (bool, error) {
	for _, repo := range inv.Repos {
		if held, err := w.holdsRepo(repo); !held {
			return false, err
		}
	}
	for _, set := range inv.Facts {
		staged, err := w.factSet(set.ID)
		if err != nil {
			return false, err
		}
		if _, hasAll := set.Compare(staged.Records()); !hasAll {
			return false, nil
		}
	}
	if err := w.writeStreams(); err != nil {
		return false, err
	}
	lacking := setOf(inv.Releases)
	for _, entry := range w.next.streams {
		releases, err := w.releasesOf(entry.Stream)
		if err != nil {
			return false, err
		}
		for _, r := range releases {
			delete(lacking, inv.DigestRelease(*r))
		}
	}
	return len(lacking) == 0, nil
}

// holdsRepo reports whether a repository's commits are staged. If there are no
// later ones, its branches must be the same too.
func (w *Writer) holdsRepo(wanted bundle.RepoDigest) (bool, error) {
	m := w.mirror(wanted.Name)
	defer m.Close()
	if _, all, err := wanted.FindHeads(m.history); !all {
		return false, err
	}
	own, err := digestRepo(wanted.Name, w.repo(wanted.Name).problem, m.history)
	hasLater := !slices.Equal(slices.Sorted(slices.Values(own.Heads)), slices.Sorted(slices.Values(wanted.Heads)))
	if err != nil {
		return false, err
	}
	return hasLater || own.State == wanted.State, nil
}
