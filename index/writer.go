package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/release"
)

const tempDir = "tmp"

// WriterOptions are the settings of [OpenWriter]. The zero value works.
type WriterOptions struct {
	// Wait is how long to wait for another writer: ten seconds if it is zero,
	// and not at all if it is negative.
	Wait time.Duration
	// MustExist refuses to create an index.
	MustExist bool

	before func(step string) error // see store.Dir
}

// Writer stages the next generation of an index. Nothing that it does shows
// until [Writer.Publish], and nothing unpublished survives [Writer.Close]. It is
// safe for concurrent use. After an error from the disk, only Close is useful.
type Writer struct {
	*fact.Writer

	dir  string
	data store.Dir
	lock *flock.Flock

	// staging is held for reading while files are being made, and for writing
	// while they are published and the leftovers are removed.
	staging sync.RWMutex
	builds  chan struct{} // bounds how many histories are in memory at once

	mu           sync.Mutex
	next         manifest
	dirty        bool                           // next differs from what is published
	removed      []string                       // the versions of the releases that were removed
	edits        map[release.Stream]*streamEdit // of the streams that have been looked at
	pending      int                            // releases that are in no file yet
	factSets     map[factset.ID]*factset.Staged // those that have been looked at
	updating     map[string]*sync.Mutex         // by repository
	lastContents *streamfile.Contents           // see lastInReleases
}

// OpenWriter takes the index in dir for writing, and creates it if need be.
func OpenWriter(ctx context.Context, dir string, o WriterOptions) (*Writer, error) {
	// An index that cannot be read is refused before anything is touched.
	_, _, err := readManifest(dir)
	if errors.Is(err, ErrNoIndex) && !o.MustExist {
		err = mustBeVacant(dir)
	}
	if err != nil {
		return nil, err
	}
	w := &Writer{
		dir: dir, data: store.Dir{Path: filepath.Join(dir, dataDir), Before: o.before},
		builds: make(chan struct{}, maxBuilds()),
		edits:  map[release.Stream]*streamEdit{}, factSets: map[factset.ID]*factset.Staged{}, updating: map[string]*sync.Mutex{},
	}
	w.Writer = fact.NewWriter(w.withFactSet)
	err = os.MkdirAll(w.data.Path, 0o755)
	if err == nil {
		w.lock, err = lock(ctx, dir, cmp.Or(o.Wait, 10*time.Second))
	}
	if err != nil {
		return nil, err
	}
	w.next, _, err = readManifest(dir)
	w.dirty = w.next.outdated() // the first publish migrates it
	if errors.Is(err, ErrNoIndex) {
		err = w.Publish(ctx)
	}
	if err == nil {
		err = errors.Join(os.RemoveAll(w.TempDir()), os.Mkdir(w.TempDir(), 0o755))
	}
	if err != nil {
		return nil, errors.Join(err, w.lock.Close())
	}
	w.sweep()
	return w, nil
}

// mustBeVacant keeps a new index from the names that it would write to or empty, if
// somebody else has them. A first run that was killed leaves its lock, and may go on.
func mustBeVacant(dir string) error {
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	var foreign []string
	for _, name := range []string{holderFile, stagedFile} {
		if exists(name) && !exists(lockFile) {
			foreign = append(foreign, name)
		}
	}
	temporary, err := os.ReadDir(filepath.Join(dir, tempDir))
	isEmptyFolder := err == nil && len(temporary) == 0
	if exists(tempDir) && !isEmptyFolder {
		foreign = append(foreign, tempDir)
	}
	files, _ := os.ReadDir(filepath.Join(dir, dataDir))
	for _, file := range files {
		if store.KindOf(file.Name()) == "" {
			foreign = append(foreign, filepath.Join(dataDir, file.Name()))
		}
	}
	if len(foreign) > 0 {
		return fmt.Errorf("%s is no index, and has %q where one would write: name another directory", dir, foreign[0])
	}
	return nil
}

// TempDir returns a directory on the index's disk that is emptied when the
// writer closes, or when the next one opens.
func (w *Writer) TempDir() string { return filepath.Join(w.dir, tempDir) }

// Published opens the generation that was published last.
func (w *Writer) Published() (*Index, error) { return Open(w.dir) }

// Close discards what was not published, and lets the next writer in.
func (w *Writer) Close() error {
	w.staging.Lock()
	defer w.staging.Unlock()
	w.sweep()
	_ = os.Remove(filepath.Join(w.dir, holderFile))
	return errors.Join(os.RemoveAll(w.TempDir()), w.lock.Close())
}

// repo returns the staged entry of a repository, which may be empty.
func (w *Writer) repo(name string) repoEntry {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i, known := w.next.findRepo(name); known {
		return w.next.repos[i]
	}
	return repoEntry{name: name}
}

// setRepo stages a change to a repository's entry.
func (w *Writer) setRepo(name string, change func(*repoEntry)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	i, known := w.next.findRepo(name)
	if !known {
		w.next.repos = slices.Insert(w.next.repos, i, repoEntry{name: name})
	}
	change(&w.next.repos[i])
	w.dirty = true
}
