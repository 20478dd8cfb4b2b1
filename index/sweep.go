package index

import (
	"os"

	"github.com/gofrs/flock"

	"github.com/reldex/reldex/index/internal/catalog"
	"github.com/reldex/reldex/index/internal/store"
)

// sweep removes the files that neither the current generation nor any reader
// needs, but none that an index would not have named so. Nothing may be staged.
// What it cannot remove is left for the next time.
func (w *Writer) sweep() {
	current, _, err := readManifest(w.dir)
	files, _ := os.ReadDir(w.data.Path)
	if err != nil {
		return
	}
	keep := map[string]bool{current.catalog.Name: true}
	for _, name := range current.fileNames() {
		keep[store.TopOf(name)] = true
	}
	for _, file := range files {
		name := file.Name()
		if store.KindOf(name) != catalog.Kind || name == current.catalog.Name {
			continue
		}
		if retired := w.retire(name); retired {
			continue
		}
		needed, err := catalog.Needs(w.data, name)
		if err != nil {
			return
		}
		for _, name := range append(needed, name) {
			keep[store.TopOf(name)] = true
		}
	}
	for _, file := range files {
		unused := store.KindOf(file.Name()) != "" && !keep[file.Name()]
		if unused && w.data.Step("remove "+file.Name()) == nil {
			_ = os.RemoveAll(w.data.Join(file.Name()))
		}
	}
}

// retire removes an old catalog, unless a reader has it open. A reader that
// comes too late for its lock finds the file gone, and reads CURRENT again.
func (w *Writer) retire(name string) bool {
	path := w.data.Join(name)
	l := flock.New(path, flock.SetFlag(os.O_RDWR))
	if held, _ := l.TryLock(); !held {
		return false
	}
	err := os.Remove(path)
	l.Close()
	if err != nil {
		err = os.Remove(path) // Windows removes no file that is open, and that is lock enough
	}
	return err == nil
}
