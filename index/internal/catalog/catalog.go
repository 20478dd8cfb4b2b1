// Package catalog is the file that joins a generation's streams and repositories.
// All of it is derived. It names both by their positions in the generation.
package catalog

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/streamfile"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
)

// Kind is how the name of a catalog's file starts.
const Kind = "catalog"

var (
	releasesTable = store.Table[release.Summary]{Name: "summaries", PerBlock: 512, Fields: streamfile.SummaryFields}
	overviewTable = store.Table[Overview]{Name: "overview", PerBlock: 1, Fields: overviewFields}
	pinsTable     = store.Table[[]streamfile.Pin]{Name: "pins", PerBlock: 1, Fields: streamfile.PinsFields} // by repository
	// keepTable names the files that must stay while a reader has the catalog open.
	keepTable = store.Table[string]{Name: "keep", PerBlock: 1024, Fields: wire.String[string]}
)

// idsLookup finds the repositories that name an id.
const idsLookup store.Lookup = "issues"

// Overview is what most queries need to know of all the repositories.
type Overview struct {
	Incomplete []int32 // the releases of which not every image is known
	Repos      []Repo
	Unsourced  []streamfile.Pin // of images that name a commit but no repository
}

// Repo is the overview of one repository.
type Repo struct {
	Images []string
	// Related are the other repositories that share a root commit, as a fork does.
	Related []int32
	// Alternates are the other repositories that some of its images are built from in other releases.
	Alternates []int32
	Missing    int // pinned commits
}

func overviewFields(c *wire.Codec, o *Overview) {
	wire.Ints(c, &o.Incomplete)
	wire.List(c, &o.Repos, func(c *wire.Codec, r *Repo) {
		wire.Strings(c, &r.Images)
		wire.Ints(c, &r.Related)
		wire.Ints(c, &r.Alternates)
		wire.Int(c, &r.Missing)
	})
	wire.Section(c, 1, func(c *wire.Codec) { streamfile.PinsFields(c, &o.Unsourced) })
	wire.Skip(c)
}

// Resolved is a repository, once its pins have been looked for in its history.
type Resolved struct {
	repofile.Summary
	Pins []streamfile.Pin
}

// Derive returns the catalog of a generation, whose other files are keep.
func Derive(contents *streamfile.Contents, repos []Resolved, keep []string) *store.Draft {
	overview := Overview{Incomplete: contents.Incomplete, Unsourced: contents.Unsourced}
	var ids []store.Pair
	var pins [][]streamfile.Pin
	for i, repo := range repos {
		for _, key := range repo.IDs {
			ids = append(ids, store.NewPair(uint32(key), i))
		}
		overview.Repos, pins = append(overview.Repos, describe(repo.Pins)), append(pins, repo.Pins)
	}
	related := sharing(len(repos), func(i int) []git.Hash { return repos[i].Roots })
	alternates := sharing(len(repos), func(i int) []string { return overview.Repos[i].Images })
	for i := range overview.Repos {
		overview.Repos[i].Related, overview.Repos[i].Alternates = related[i], alternates[i]
	}

	var draft store.Draft
	releasesTable.Put(&draft, contents.Releases...)
	overviewTable.Put(&draft, overview)
	pinsTable.Put(&draft, pins...)
	keepTable.Put(&draft, keep...)
	idsLookup.Put(&draft, ids)
	return &draft
}

func describe(pins []streamfile.Pin) Repo {
	var images, missing []string
	for i, p := range pins {
		if i == 0 || !p.SameImages(&pins[i-1]) {
			images = append(images, p.Images()...)
		}
		if p.Missing {
			missing = append(missing, p.Commit)
		}
	}
	return Repo{Images: sortedSet(images), Missing: len(sortedSet(missing))}
}

// sharing returns, for each of some repositories, the others that have one of its things.
func sharing[T comparable](count int, thingsOf func(repo int) []T) [][]int32 {
	havers := map[T][]int32{}
	for i := range count {
		for _, thing := range thingsOf(i) {
			havers[thing] = append(havers[thing], int32(i))
		}
	}
	others := make([][]int32, count)
	for i := range count {
		for _, thing := range thingsOf(i) {
			others[i] = append(others[i], havers[thing]...)
		}
		others[i] = slices.DeleteFunc(sortedSet(others[i]), func(other int32) bool { return int(other) == i })
	}
	return others
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
