package index

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/reldex/reldex/index/internal/store"
)

// Index is one generation of an index, open for reading. It is safe for
// concurrent use. What its methods return stays valid after Close, and must not
// be modified.
type Index struct {
	dir      string
	current  []byte // the bytes of CURRENT
	manifest manifest
	files    *opener
	catalog  *store.File
	releases []Summary
	shelves  []func() (*store.File, error)
	repos    []*history

	overview func() (overview, error)
	segments func() ([]segment, error)
}

// Open opens the current generation of the index in dir. It reads little: other
// files are opened as they are needed.
func Open(dir string) (*Index, error) {
	for {
		m, current, err := readManifest(dir)
		if err != nil {
			return nil, err
		}
		ix := newIndex(dir, m, current)
		if err = ix.openCatalog(); err == nil {
			return ix, nil
		}
		ix.Close()
		// A writer may have replaced this generation, and cleared it away, just now.
		if !ix.Replaced() {
			return nil, err
		}
	}
}

func newIndex(dir string, m manifest, current []byte) *Index {
	ix := &Index{dir: dir, current: current, manifest: m, files: &opener{Dir: store.Dir{Path: filepath.Join(dir, dataDir)}}}
	for _, shelf := range m.shelves {
		ix.shelves = append(ix.shelves, ix.files.lazily(shelf.file))
	}
	for i, repo := range m.repos {
		h := newHistory(ix.files, repo)
		h.number = int32(i + 1)
		h.pins = sync.OnceValues(func() ([]pin, error) { return pinsTable.Get(ix.catalog, i) })
		ix.repos = append(ix.repos, h)
	}
	ix.overview = sync.OnceValues(func() (overview, error) { return overviewTable.Get(ix.catalog, 0) })
	ix.segments = sync.OnceValues(ix.openSegments)
	return ix
}

// openCatalog takes the shared lock on the catalog that keeps writers from
// removing any file of the generation.
func (ix *Index) openCatalog() (err error) {
	if ix.catalog, err = ix.files.lazily(ix.manifest.catalog)(); err != nil {
		return err
	}
	if _, err := os.Stat(ix.files.Join(ix.manifest.catalog.Name)); err != nil {
		return err // it was removed before the lock was taken
	}
	ix.releases, err = summariesTable.All(ix.catalog)
	return err
}

// Replaced reports whether a later generation has been published.
func (ix *Index) Replaced() bool {
	current, err := os.ReadFile(filepath.Join(ix.dir, currentFile))
	return err == nil && !bytes.Equal(current, ix.current)
}

// Close closes the index's files. No other call may be under way, or follow.
func (ix *Index) Close() error { return ix.files.Close() }

// An opener opens files, and closes them all together.
type opener struct {
	store.Dir
	mu   sync.Mutex
	open []io.Closer
}

// lazily returns a function that opens a file the first time that it is called.
func (o *opener) lazily(ref store.Ref) func() (*store.File, error) {
	return sync.OnceValues(func() (*store.File, error) {
		f, err := o.Open(ref)
		if err == nil {
			o.keep(f)
		}
		return f, err
	})
}

func (o *opener) keep(f io.Closer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.open = append(o.open, f)
}

func (o *opener) Close() (err error) {
	for _, f := range o.open {
		err = errors.Join(err, f.Close())
	}
	o.open = nil
	return err
}
