package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// The catalog is the file that joins a generation's shelves and histories. All
// of it is derived.
var (
	summariesTable = store.Table[Summary]{Name: "summaries", PerBlock: 512, Fields: summaryFields}
	overviewTable  = store.Table[overview]{Name: "overview", PerBlock: 1, Fields: overviewFields}
	pinsTable      = store.Table[[]pin]{Name: "pins", PerBlock: 1, Fields: pinsFields} // by repository
	// keepTable names the files that must stay while a reader has the catalog open.
	keepTable = store.Table[string]{Name: "keep", PerBlock: 1024, Fields: wire.String[string]}
)

// issuesLookup finds the repositories that name an id.
const issuesLookup store.Lookup = "issues"

type overview struct {
	sketchy []int32
	repos   []repoOverview
}

type repoOverview struct {
	images  []string
	kin     []int32 // the other repositories that share a root commit, and so some history
	heirs   []int32 // the other repositories that some of its images are built from in other releases
	missing int     // pinned commits
}

func overviewFields(c *wire.Codec, o *overview) {
	wire.Ints(c, &o.sketchy)
	wire.List(c, &o.repos, func(c *wire.Codec, r *repoOverview) {
		wire.Strings(c, &r.images)
		wire.Ints(c, &r.kin)
		wire.Ints(c, &r.heirs)
		wire.Int(c, &r.missing)
	})
}

// writeCatalog writes the catalog of a manifest, given each repository's
// resolved pins and basis.
func writeCatalog(dir store.Dir, m *manifest, o *outline, pins [][]pin, bases []basis) (store.Ref, error) {
	view := overview{sketchy: o.sketchy, repos: make([]repoOverview, len(m.repos))}
	var issues []store.Pair
	byRoot := map[Hash][]int32{}
	for i, b := range bases {
		for _, key := range b.issues {
			issues = append(issues, store.NewPair(uint32(key), i))
		}
		for _, root := range b.roots {
			byRoot[root] = append(byRoot[root], int32(i))
		}
	}
	for i := range view.repos {
		r := &view.repos[i]
		for _, root := range bases[i].roots {
			r.kin = append(r.kin, byRoot[root]...)
		}
		r.kin = slices.DeleteFunc(sortedSet(r.kin), func(other int32) bool { return int(other) == i })
		var missing []string
		for j, p := range pins[i] {
			if j == 0 || p.images != pins[i][j-1].images {
				r.images = append(r.images, strings.Split(p.images, imageSeparator)...)
			}
			if p.missing {
				missing = append(missing, p.commit)
			}
		}
		r.images, r.missing = sortedSet(r.images), len(sortedSet(missing))
	}
	view.findHeirs()
	var keep []string
	for _, file := range m.files() {
		keep = append(keep, file.Name)
	}

	var draft store.Draft
	summariesTable.Put(&draft, o.releases...)
	overviewTable.Put(&draft, view)
	pinsTable.Put(&draft, pins...)
	keepTable.Put(&draft, keep...)
	issuesLookup.Put(&draft, issues)
	return dir.Save("catalog", &draft)
}

func (o *overview) findHeirs() {
	homes := map[string][]int32{}
	for i, r := range o.repos {
		for _, image := range r.images {
			homes[image] = append(homes[image], int32(i))
		}
	}
	for i := range o.repos {
		r := &o.repos[i]
		for _, image := range r.images {
			r.heirs = append(r.heirs, homes[image]...)
		}
		r.heirs = slices.DeleteFunc(sortedSet(r.heirs), func(other int32) bool { return int(other) == i })
	}
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}

// Repo describes a repository that releases name.
type Repo struct {
	Name    string   // as [RepoName] gives it
	Images  []string // that any release builds from it
	Commits int
	Newest  time.Time // when its newest commit was made
	Missing int       // how many pinned commits it lacks
	Problem string    // why, as far as is known
}

// Repos lists the repositories, by name.
func (ix *Index) Repos() ([]Repo, error) {
	view, err := ix.overview()
	repos := make([]Repo, len(view.repos))
	for i, r := range view.repos {
		h := ix.repos[i]
		repos[i] = Repo{Name: h.name, Images: r.images, Commits: h.commits, Newest: h.newest, Missing: r.missing}
		if r.missing > 0 {
			repos[i].Problem = cmp.Or(h.problem, "its history has not been fetched")
		}
	}
	return repos, err
}

// Pin is a commit that some releases have images built from.
type Pin struct {
	Commit   string
	Releases []int // positions
	Missing  bool  // the index lacks the commit
}

// Pins lists the commits of a repository that releases are pinned to. One may
// be listed more than once, with different releases.
func (ix *Index) Pins(repo string) ([]Pin, error) {
	i, known := ix.manifest.findRepo(repo)
	if !known {
		return nil, nil
	}
	stored, err := ix.repos[i].pins()
	pins := make([]Pin, len(stored))
	for i, p := range stored {
		pins[i] = Pin{Commit: p.commit, Missing: p.missing, Releases: make([]int, len(p.releases))}
		for j, release := range p.releases {
			pins[i].Releases[j] = int(release)
		}
	}
	return pins, err
}

// Stats describes a generation as a whole.
type Stats struct {
	Format    int
	Published time.Time
	Bytes     int64
	Outdated  bool // its derived data was made by other rules than this code's
}

// Stats describes the generation.
func (ix *Index) Stats() Stats {
	stats := Stats{Format: format, Published: ix.manifest.published, Outdated: ix.manifest.rules != derive.Rules}
	for _, file := range ix.manifest.files() {
		stats.Bytes += file.Size
	}
	return stats
}
