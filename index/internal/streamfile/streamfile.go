// Package streamfile stores the releases of one stream. The facts are in one file,
// which holds once what the releases have in common. A second file is derived from
// them: their [Contents], and a lookup of their images' digests.
package streamfile

import (
	"cmp"
	"errors"
	"slices"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

var (
	releasesTable = store.Table[stored]{Name: "releases", PerBlock: 2, Fields: storedFields}
	imagesTable   = store.Table[release.Image]{Name: "images", PerBlock: 8, Fields: imageFields}
	filesTable    = store.Table[release.File]{Name: "files", PerBlock: 256, Fields: fileFields}
	gatesTable    = store.Table[release.GateSet]{Name: "gates", PerBlock: 8, Fields: gateSetFields}

	contentsTable = store.Table[Contents]{Name: "outline", PerBlock: 1, Fields: contentsFields}
)

// digestsLookup finds the first release that has an image.
const digestsLookup store.Lookup = "digests"

// Entry names the files of a stream. In format 1 they are one and the same.
type Entry struct {
	Stream         release.Stream
	Releases       int
	Facts, Derived store.Ref
}

// stored is a release with its shared parts given by number.
type stored struct {
	release.Release
	images, files, gates []int32
}

func storedFields(c *wire.Codec, s *stored) {
	ownFields(c, &s.Release)
	wire.Ints(c, &s.images)
	wire.Ints(c, &s.files)
	wire.Ints(c, &s.gates)
}

// Reader reads a stream's files, as far as they are needed.
type Reader struct {
	Entry
	facts, derived func() (*store.File, error)
}

// Open returns a reader that is good until files is closed.
func Open(files *store.Files, e Entry) *Reader {
	return &Reader{e, files.Lazily(e.Facts), files.Lazily(e.Derived)}
}

// Contents reads what the stream's releases are pinned to.
func (r *Reader) Contents() (Contents, error) { return contentsTable.Read(r.derived, 0) }

// Release reads one release, by its place in the stream.
func (r *Reader) Release(at int) (*release.Release, error) {
	f, err := r.facts()
	if err != nil {
		return nil, err
	}
	s, err := releasesTable.Get(f, at)
	if err != nil {
		return nil, err
	}
	images, files, gates := imagesTable.Cursor(f), filesTable.Cursor(f), gatesTable.Cursor(f)
	return s.assemble(images.Get, files.Get, gates.Get)
}

// All reads every release. They share the memory of their common parts.
func (r *Reader) All() ([]*release.Release, error) {
	all, err1 := releasesTable.ReadAll(r.facts)
	images, err2 := imagesTable.ReadAll(r.facts)
	files, err3 := filesTable.ReadAll(r.facts)
	gates, err4 := gatesTable.ReadAll(r.facts)
	err := cmp.Or(err1, err2, err3, err4)
	releases := make([]*release.Release, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		releases[i], err = all[i].assemble(getter(images), getter(files), getter(gates))
	}
	return releases, err
}

// Images reads the distinct images of all releases.
func (r *Reader) Images() ([]release.Image, error) { return imagesTable.ReadAll(r.facts) }

// MayHaveImage is a quick test before [Reader.WithImage]. It is seldom wrongly true, and never wrongly false.
func (r *Reader) MayHaveImage(digest string) (bool, error) {
	f, err := r.derived()
	if err != nil {
		return false, err
	}
	candidates, err := digestsLookup.Find(f, store.Key(digest))
	return len(candidates) > 0, err
}

// WithImage returns the places of the releases that have an image with a digest.
func (r *Reader) WithImage(digest string) (places []int, err error) {
	f, err := r.derived()
	if err != nil {
		return nil, err
	}
	candidates, err := digestsLookup.Find(f, store.Key(digest))
	if len(candidates) == 0 {
		return nil, err
	}
	for at := slices.Min(candidates); at < r.Releases; at++ {
		found, err := r.Release(at)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(found.Images, func(im release.Image) bool { return im.Digest() == digest }) {
			places = append(places, at)
		}
	}
	return places, nil
}

func getter[T any](all []T) func(int) (T, error) {
	return func(i int) (T, error) { return all[i], nil }
}

func (s stored) assemble(image func(int) (release.Image, error), file func(int) (release.File, error), gate func(int) (release.GateSet, error)) (*release.Release, error) {
	r := s.Release
	var imagesErr, filesErr, gatesErr error
	r.Images, imagesErr = gather(s.images, image)
	r.Files, filesErr = gather(s.files, file)
	r.Gates, gatesErr = gather(s.gates, gate)
	return &r, errors.Join(imagesErr, filesErr, gatesErr)
}

// gather returns the parts that have some numbers. It reads them in the order of their
// table, where neighbours share a block.
func gather[T any](numbers []int32, get func(int) (T, error)) (parts []T, err error) {
	var order []int
	for i := range numbers {
		order = append(order, i)
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(numbers[i], numbers[j]) })
	parts = slices.Grow(parts, len(numbers))[:len(numbers)]
	for _, i := range order {
		if parts[i], err = get(int(numbers[i])); err != nil {
			return nil, err
		}
	}
	return parts, nil
}
