package index

import (
	"os"

	"github.com/gofrs/flock"

	"github.com/reldex/reldex/index/internal/store"
)

// sweep removes the files that neither the current generation nor any reader
// needs. Nothing may be staged. What it cannot remove is left for the next time.
func (w *Writer) sweep() {
	current, _, err := readManifest(w.dir)
	files, _ := os.ReadDir(w.data.Path)
	if err != nil {
		return
	}
	keep := map[string]bool{}
	for _, file := range current.files() {
		keep[file.Name] = true
	}
	for _, file := range files {
		if name := file.Name(); isCatalog(name) && !keep[name] && !w.retire(name) {
			needed, err := w.neededBy(name)
			if err != nil {
				return
			}
			for _, name := range append(needed, name) {
				keep[name] = true
			}
		}
	}
	for _, file := range files {
		if !keep[file.Name()] && w.data.Step("remove "+file.Name()) == nil {
			_ = os.Remove(w.data.Join(file.Name()))
		}
	}
}

// retire removes an old catalog, unless a reader has it open. A reader that
// comes too late for its lock finds the file gone, and reads CURRENT again.
func (w *Writer) retire(catalog string) bool {
	path := w.data.Join(catalog)
	l := flock.New(path, flock.SetFlag(os.O_RDWR))
	if held, _ := l.TryLock(); !held {
		return false
	}
	err := os.Remove(path)
	if l.Close(); err != nil {
		err = os.Remove(path) // Windows removes no file that is open, and that is lock enough
	}
	return err == nil
}

// neededBy returns the files of the generation that a catalog belongs to.
func (w *Writer) neededBy(catalog string) ([]string, error) {
	info, err := os.Stat(w.data.Join(catalog))
	if err != nil {
		return nil, err
	}
	f, err := w.data.Open(store.Ref{Name: catalog, Size: info.Size(), Spine: info.Size()})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return keepTable.All(f)
}
