package fix

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// Ahead returns the track of a release, and those that a cluster can upgrade to from it.
func (all Tracks) Ahead(release int) Tracks {
	own := all.Of(release)
	return slices.DeleteFunc(slices.Clone(all), func(t *Track) bool { return t != own && !t.follows(own) })
}

// After returns the releases of the track that are later than some release.
// A hotfix stands where its base does.
func (t *Track) After(release int) []int {
	base, _, _ := strings.Cut(t.all[release].Version, "-assembly.")
	return slices.DeleteFunc(slices.Clone(t.Releases), func(r int) bool { return index.CompareVersions(t.all[r].Version, base) <= 0 })
}

// FirstKeeping returns the first of some releases of the track that has a fix which the
// track does not lose again, or -1. The releases are in order.
func (t *Track) FirstKeeping(among []int, judge Judge) int {
	for _, release := range t.keepingFix(judge) {
		if _, found := slices.BinarySearch(among, release); found {
			return release
		}
	}
	return -1
}
