package index

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// A shelf is the file of one stream's releases. What they have in common, it
// holds once.
var (
	releasesTable = store.Table[shelved]{Name: "releases", PerBlock: 2, Fields: shelvedFields}
	imagesTable   = store.Table[Image]{Name: "images", PerBlock: 8, Fields: imageFields}
	filesTable    = store.Table[File]{Name: "files", PerBlock: 256, Fields: fileFields}
	gatesTable    = store.Table[GateSet]{Name: "gates", PerBlock: 8, Fields: gateSetFields}

	outlineTable = store.Table[outline]{Name: "outline", PerBlock: 1, Fields: outlineFields}
)

// digestsLookup finds the first of a shelf's releases that has an image.
const digestsLookup store.Lookup = "digests"

// shelved is a release with its parts given by number.
type shelved struct {
	Release
	images, files, gates []int32
}

func shelvedFields(c *wire.Codec, s *shelved) {
	ownFields(c, &s.Release)
	wire.Ints(c, &s.images)
	wire.Ints(c, &s.files)
	wire.Ints(c, &s.gates)
}

// Releases lists the releases: stream by stream, oldest first. Other methods
// name a release by its position in this list.
func (ix *Index) Releases() []Summary { return ix.releases }

// StreamSize is a stream and its number of releases.
type StreamSize struct {
	Stream
	Releases int
}

// Streams lists the streams, in the order in which [Index.Releases] has them.
func (ix *Index) Streams() []StreamSize {
	streams := make([]StreamSize, len(ix.manifest.shelves))
	for i, shelf := range ix.manifest.shelves {
		streams[i] = StreamSize{shelf.stream, shelf.releases}
	}
	return streams
}

// Release reads all that is known of the release at a position.
func (ix *Index) Release(position int) (*Release, error) {
	at := position
	for i, entry := range ix.manifest.shelves {
		if 0 <= at && at < entry.releases {
			f, err := ix.shelves[i]()
			if err != nil {
				return nil, err
			}
			return readRelease(f, at)
		}
		at -= entry.releases
	}
	return nil, fmt.Errorf("no release at position %d", position)
}

// WithImage returns the positions of the releases that have an image with a digest.
func (ix *Index) WithImage(digest string) (positions []int, err error) {
	first := 0
	for i, entry := range ix.manifest.shelves {
		f, err := ix.shelves[i]()
		if err != nil {
			return nil, err
		}
		found, err := digestsLookup.Find(f, store.Key(digest))
		if err != nil {
			return nil, err
		}
		for at := slices.Min(append(found, entry.releases)); at < entry.releases; at++ {
			r, err := readRelease(f, at)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(r.Images, func(im Image) bool { return im.Digest() == digest }) {
				positions = append(positions, first+at)
			}
		}
		first += entry.releases
	}
	return positions, nil
}

func readRelease(f *store.File, at int) (*Release, error) {
	s, err := releasesTable.Get(f, at)
	if err != nil {
		return nil, err
	}
	images, files, gates := imagesTable.Cursor(f), filesTable.Cursor(f), gatesTable.Cursor(f)
	defer images.Close()
	defer files.Close()
	defer gates.Close()
	return s.assemble(images.Get, files.Get, gates.Get)
}

// readShelf reads all of a shelf's releases, which then share their parts' memory.
func readShelf(dir store.Dir, ref store.Ref) ([]*Release, error) {
	f, err := dir.Open(ref)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	all, err1 := releasesTable.All(f)
	images, err2 := imagesTable.All(f)
	files, err3 := filesTable.All(f)
	gates, err4 := gatesTable.All(f)
	err = cmp.Or(err1, err2, err3, err4)
	releases := make([]*Release, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		releases[i], err = all[i].assemble(getter(images), getter(files), getter(gates))
	}
	return releases, err
}

func getter[T any](all []T) func(int) (T, error) {
	return func(i int) (T, error) { return all[i], nil }
}

func (s shelved) assemble(image func(int) (Image, error), file func(int) (File, error), gate func(int) (GateSet, error)) (*Release, error) {
	r := s.Release
	return &r, errors.Join(gather(&r.Images, s.images, image), gather(&r.Files, s.files, file), gather(&r.Gates, s.gates, gate))
}

func gather[T any](parts *[]T, numbers []int32, get func(int) (T, error)) error {
	*parts = slices.Grow(*parts, len(numbers))
	for _, n := range numbers {
		part, err := get(int(n))
		if err != nil {
			return err
		}
		*parts = append(*parts, part)
	}
	return nil
}

// writeShelf sorts a stream's releases, and writes them as a new shelf.
func writeShelf(dir store.Dir, releases []*Release) (store.Ref, error) {
	slices.SortFunc(releases, compareReleases)
	images, files, gates := newPool(imagesTable), newPool(filesTable), newPool(gatesTable)
	var digests []store.Pair
	all := make([]shelved, len(releases))
	for i, r := range releases {
		seen := len(images.parts)
		all[i] = shelved{*r, images.add(r.Images), files.add(r.Files), gates.add(r.Gates)}
		for _, im := range images.parts[seen:] {
			digests = append(digests, store.NewPair(store.Key(im.Digest()), i))
		}
	}
	var draft store.Draft
	releasesTable.Put(&draft, all...)
	imagesTable.Put(&draft, images.parts...)
	filesTable.Put(&draft, files.parts...)
	gatesTable.Put(&draft, gates.parts...)
	digestsLookup.Put(&draft, digests)
	outlineTable.Put(&draft, outlineOf(releases))
	return dir.Save("stream", &draft)
}

func compareReleases(a, b *Release) int {
	if c := cmp.Or(CompareVersions(a.Version, b.Version), cmp.Compare(a.Arch, b.Arch), a.Created.Compare(b.Created), cmp.Compare(a.Digest, b.Digest)); c != 0 {
		return c
	}
	return slices.Compare(a.encode(), b.encode())
}

func (r *Release) encode() []byte { return wire.Append(nil, r, releaseFields) }

// A pool numbers the distinct parts that it is given.
type pool[T any] struct {
	table   store.Table[T]
	parts   []T
	numbers map[string]int32
}

func newPool[T any](table store.Table[T]) *pool[T] {
	return &pool[T]{table: table, numbers: map[string]int32{}}
}

func (p *pool[T]) add(parts []T) []int32 {
	numbers := make([]int32, len(parts))
	var record []byte
	for i := range parts {
		record = wire.Append(record[:0], &parts[i], p.table.Fields)
		n, known := p.numbers[string(record)]
		if !known {
			n, p.parts = int32(len(p.parts)), append(p.parts, parts[i])
			p.numbers[string(record)] = n
		}
		numbers[i] = n
	}
	return numbers
}
