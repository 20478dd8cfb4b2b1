package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// A track is the releases that one cluster could follow: those of a stream on
// one architecture, with those whose architecture is not known. Oldest first.
type track struct {
	stream    index.Stream
	arch      string
	releases  []int
	namesakes bool // two of them have one version
}

type tracks []track

// tracksOf returns the tracks of one architecture, or of all, in order.
func tracksOf(ix *index.Index, arch string) (found tracks, err error) {
	if arch, err = parseArch(arch); err != nil {
		return nil, err
	}
	first := 0
	for _, stream := range ix.Streams() {
		releases := ix.Releases()[first : first+stream.Releases]
		var arches []string
		for i := range releases {
			if own := releases[i].Arch; own != "" && (arch == "" || own == arch) && !slices.Contains(arches, own) {
				arches = append(arches, own)
			}
		}
		if slices.Sort(arches); len(arches) == 0 {
			arches = []string{""}
		}
		for _, arch := range arches {
			t := track{stream: stream.Stream, arch: arch, releases: make([]int, 0, len(releases)/len(arches))}
			for i := range releases {
				if s := &releases[i]; s.Arch == arch || s.Arch == "" {
					t.namesakes = t.namesakes || len(t.releases) > 0 && ix.Releases()[t.releases[len(t.releases)-1]].Version == s.Version
					t.releases = append(t.releases, first+i)
				}
			}
			if len(t.releases) > 0 {
				found = append(found, t)
			}
		}
		first += stream.Releases
	}
	return found, nil
}

// only keeps the tracks of the stream with a name.
func (all tracks) only(name string) (tracks, error) {
	want := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "v")
	var kept tracks
	var names []string
	for _, t := range all {
		if names = append(names, t.stream.String()); t.stream.String() == want {
			kept = append(kept, t)
		}
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("stream %q is %w; these are: %s", name, ErrNotIndexed, strings.Join(slices.Compact(names), ", "))
	}
	return kept, nil
}

// of returns the track of a release.
func (all tracks) of(release int) track {
	for _, t := range all {
		if slices.Contains(t.releases, release) {
			return t
		}
	}
	return track{releases: []int{release}}
}

func (all tracks) positions() (positions []int) {
	for _, t := range all {
		positions = append(positions, t.releases...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// agreed makes the releases that share a version stand together, for an answer
// names only the version: if they differ, the fix is there in part.
func (t track) agreed(ix *index.Index, standing func(release int) Standing) func(int) Standing {
	if !t.namesakes {
		return standing
	}
	all := ix.Releases()
	return func(release int) Standing {
		own := standing(release)
		for _, other := range t.releases {
			if all[other].Version == all[release].Version && other != release && (standing(other) == Present) != (own == Present) {
				return Partial
			}
		}
		return own
	}
}

// follows reports whether a cluster on one track can upgrade to another.
func (t track) follows(earlier track) bool {
	return t.stream.Product == earlier.stream.Product && t.stream.Build == earlier.stream.Build &&
		t.stream.Compare(earlier.stream) > 0 && (t.arch == earlier.arch || t.arch == "" || earlier.arch == "")
}
