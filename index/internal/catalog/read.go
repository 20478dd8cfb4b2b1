package catalog

import (
	"os"
	"slices"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/release"
)

// Reader reads a catalog. It is safe for concurrent use.
type Reader struct {
	Releases []release.Summary
	Overview func() (Overview, error)

	file *store.File
	// These are set only by Resort: each release's position in the stream files,
	// and the reverse.
	stored, listed []int32
}

// Open opens a catalog until files is closed. Its shared lock on the file keeps
// writers from removing any file of the generation.
func Open(files *store.Files, ref store.Ref) (*Reader, error) {
	file, err := files.Lazily(ref)()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(files.Join(ref.Name)); err != nil {
		return nil, err // it was removed before the lock was taken
	}
	r := &Reader{file: file}
	r.Overview = store.Once(func() (Overview, error) {
		o, err := overviewTable.Get(file, 0)
		r.relist(o.Incomplete)
		r.relistPins(o.Unsourced)
		return o, err
	})
	r.Releases, err = releasesTable.All(file)
	return r, err
}

// Pins returns the pins of a repository.
func (r *Reader) Pins(repo int) ([]streamfile.Pin, error) {
	pins, err := pinsTable.Get(r.file, repo)
	r.relistPins(pins)
	return pins, err
}

// Naming returns the repositories that may name an id.
func (r *Reader) Naming(id string) ([]int, error) { return idsLookup.Find(r.file, store.Key(id)) }

// Resort lists the releases by this version's rules for streams, for an index that
// was written by others and cannot be written to. Call it before anything is read.
func (r *Reader) Resort() {
	all := r.Releases
	r.Releases, r.stored, r.listed = make([]release.Summary, len(all)), make([]int32, len(all)), make([]int32, len(all))
	for i := range r.stored {
		r.stored[i] = int32(i)
	}
	slices.SortStableFunc(r.stored, func(a, b int32) int { return streamfile.CompareSummaries(all[a], all[b]) })
	for position, stored := range r.stored {
		r.Releases[position], r.listed[stored] = all[stored], int32(position)
	}
}

// Stored returns where a release stands among those of the stream files.
func (r *Reader) Stored(position int) int {
	if r.stored == nil {
		return position
	}
	return int(r.stored[position])
}

// Listed is the reverse of Stored.
func (r *Reader) Listed(stored int) int {
	if r.listed == nil {
		return stored
	}
	return int(r.listed[stored])
}

func (r *Reader) relist(releases []int32) {
	if r.listed == nil {
		return
	}
	for i, stored := range releases {
		releases[i] = r.listed[stored]
	}
	slices.Sort(releases)
}

func (r *Reader) relistPins(pins []streamfile.Pin) {
	for _, p := range pins {
		r.relist(p.Releases)
	}
}

// Needs returns the files of the generation that an old catalog belongs to.
func Needs(dir store.Dir, name string) ([]string, error) {
	info, err := os.Stat(dir.Join(name))
	if err != nil {
		return nil, err
	}
	f, err := dir.Open(store.Ref{Name: name, Size: info.Size(), Branches: info.Size()})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return keepTable.All(f)
}
