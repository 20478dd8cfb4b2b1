package fix

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
)

// A Track is the releases that one cluster could follow: those of a stream on
// one architecture, with those whose architecture is not known.
type Track struct {
	Stream   release.Stream
	Arch     string
	Releases []int // their positions in the index, oldest first

	all []index.Summary // the index's releases
}

// Tracks are in the order of their streams.
type Tracks []*Track

// TracksOf returns the tracks of one architecture or, if that is "", of all.
func TracksOf(ix *index.Index, arch string) (tracks Tracks) {
	all, first := ix.Releases(), 0
	for _, stream := range ix.Streams() {
		releases := all[first : first+stream.Releases]
		for _, arch := range archesOf(releases, arch) {
			t := &Track{Stream: stream.Stream, Arch: arch, all: all}
			for i := range releases {
				if releases[i].Arch == arch || releases[i].Arch == "" {
					t.Releases = append(t.Releases, first+i)
				}
			}
			tracks = append(tracks, t.split()...)
		}
		first += stream.Releases
	}
	return tracks
}

// isHotfix reports whether the track is of hotfixes, such as 4.14.13-assembly.art1.
func (t *Track) isHotfix() bool { return t.Stream.Build == "hotfix" }

// split gives each hotfix a track of its own: each is built for one customer, and
// none follows from another. Any other track stays whole, unless it is empty.
func (t *Track) split() (tracks Tracks) {
	size := max(len(t.Releases), 1)
	if t.isHotfix() {
		size = 1
	}
	for releases := range slices.Chunk(t.Releases, size) {
		tracks = append(tracks, &Track{t.Stream, t.Arch, releases, t.all})
	}
	return tracks
}

// archesOf returns the known architectures of some releases, or only the wanted one. If there is none, it returns "".
func archesOf(releases []index.Summary, wanted string) (arches []string) {
	for i := range releases {
		arch := releases[i].Arch
		isWanted := wanted == "" || arch == wanted
		if isWanted && arch != "" && !slices.Contains(arches, arch) {
			arches = append(arches, arch)
		}
	}
	if len(arches) == 0 {
		return []string{""}
	}
	slices.Sort(arches)
	return arches
}

// Of returns the track of a release.
func (all Tracks) Of(release int) *Track {
	for _, t := range all {
		if _, found := slices.BinarySearch(t.Releases, release); found {
			return t
		}
	}
	return &Track{Releases: []int{release}}
}

// Latest returns the position of the track's last release.
func (t *Track) Latest() int { return t.Releases[len(t.Releases)-1] }

func (t *Track) branch() place {
	return onBranch(func(b git.Branch) bool { return b.Serves(t.Stream) })
}

func (t *Track) anyRelease(e *Effect, presence index.Presence) bool {
	return slices.ContainsFunc(t.Releases, func(release int) bool { return e.Reach.In[release] == presence })
}

// follows reports whether a cluster on an earlier track can upgrade to this one.
func (t *Track) follows(earlier *Track) bool {
	sameArch := t.Arch == earlier.Arch || t.Arch == "" || earlier.Arch == ""
	from := earlier.Stream
	if earlier.isHotfix() {
		from.Build = ""
	}
	sameKind := t.Stream.Product == from.Product && t.Stream.Build == from.Build
	return sameArch && sameKind && t.Stream != earlier.Stream && t.Stream.Compare(from) >= 0
}

// A Judge gives the status of a release on a track.
type Judge func(t *Track, release int) Status

// Statuses judges each release of the track. An answer names only a version, so
// two builds of one version stand together: if only one has the fix, both are Partial.
func (t *Track) Statuses(judge Judge) []Status {
	statuses := make([]Status, len(t.Releases))
	firstBuild := 0
	for i, release := range t.Releases {
		statuses[i] = judge(t, release)
		if t.all[release].Version != t.all[t.Releases[firstBuild]].Version {
			firstBuild = i
		}
		if (statuses[i] == Present) != (statuses[firstBuild] == Present) {
			copy(statuses[firstBuild:], slices.Repeat([]Status{Partial}, i+1-firstBuild))
		}
	}
	return statuses
}
