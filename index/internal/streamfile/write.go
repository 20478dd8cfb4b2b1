package streamfile

import (
	"cmp"
	"errors"
	"slices"

	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// Write sorts a stream's releases, and writes them as new files.
func Write(dir store.Dir, stream release.Stream, releases []*release.Release) (e Entry, err error) {
	slices.SortFunc(releases, compareReleases)
	images, files, gates := newPool(imagesTable), newPool(filesTable), newPool(gatesTable)
	all := make([]stored, len(releases))
	for i, r := range releases {
		all[i] = stored{*r, images.add(r.Images), files.add(r.Files), gates.add(r.Gates)}
	}
	var draft store.Draft
	releasesTable.Put(&draft, all...)
	imagesTable.Put(&draft, images.parts...)
	filesTable.Put(&draft, files.parts...)
	gatesTable.Put(&draft, gates.parts...)

	e = Entry{Stream: stream, Releases: len(releases)}
	if e.Facts, err = dir.Save("stream", &draft); err != nil {
		return e, err
	}
	e.Derived, err = dir.Save("pins", derive(releases))
	return e, err
}

// Compare holds a stream's entry and derived file against what its releases give.
func Compare(dir store.Dir, e Entry, releases []*release.Release) error {
	misfiled := func(r *release.Release) bool { return release.StreamOf(r.Version) != e.Stream }
	if len(releases) != e.Releases || slices.ContainsFunc(releases, misfiled) || !slices.IsSortedFunc(releases, compareReleases) {
		return errors.New("its releases are not those of the stream, in order")
	}
	return dir.Compare(e.Derived, derive(releases))
}

// derive returns the derived file of a stream's sorted releases.
func derive(releases []*release.Release) *store.Draft {
	var digests []store.Pair
	seen := map[string]bool{}
	for i, r := range releases {
		for _, im := range r.Images {
			if !seen[im.PullSpec] {
				seen[im.PullSpec] = true
				digests = append(digests, store.NewPair(store.Key(im.Digest()), i))
			}
		}
	}
	var draft store.Draft
	digestsLookup.Put(&draft, digests)
	contentsTable.Put(&draft, ContentsOf(releases))
	return &draft
}

// CompareSummaries orders releases as an index lists them.
func CompareSummaries(a, b release.Summary) int {
	return cmp.Or(release.CompareVersions(a.Version, b.Version), cmp.Compare(a.Arch, b.Arch), a.Created.Compare(b.Created), cmp.Compare(a.Digest, b.Digest))
}

func compareReleases(a, b *release.Release) int {
	if c := CompareSummaries(a.Summary, b.Summary); c != 0 {
		return c
	}
	return slices.Compare(Encode(a), Encode(b))
}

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
