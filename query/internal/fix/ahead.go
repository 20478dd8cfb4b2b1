package fix

import (
	"slices"
	"sort"
	"strings"

	"github.com/reldex/reldex/index/release"
)

// Ahead returns the track of a release, and those that a cluster can upgrade to from it.
func (all Tracks) Ahead(release int) Tracks {
	own := all.Of(release)
	return slices.DeleteFunc(slices.Clone(all), func(t *Track) bool { return t != own && !t.follows(own) })
}

// After returns the releases of the track that are later than some release.
func (t *Track) After(release int) []int { return slices.Clone(t.laterThan(release, t.Releases)) }

// laterThan cuts some of the track's releases down to those that are later than another.
// A hotfix stands where its base does.
func (t *Track) laterThan(than int, oldestFirst []int) []int {
	base, _, _ := strings.Cut(t.all[than].Version, "-assembly.")
	isLater := func(i int) bool { return release.CompareVersions(t.all[oldestFirst[i]].Version, base) > 0 }
	return oldestFirst[sort.Search(len(oldestFirst), isLater):]
}

// LaterWithFix returns the releases ahead of one that have a fix, and after which their track does
// not lose it, nearest first. There are none if the release itself has the fix.
func (all Tracks) LaterWithFix(release int, judge Judge) (later []int) {
	if judge(all.Of(release), release) == Present {
		return nil
	}
	for _, t := range all.Ahead(release) {
		later = append(later, t.laterThan(release, t.keepingFix(judge))...)
	}
	return later
}

// Judge returns the judge of the fix.
func (f *Fix) Judge() Judge { return f.judge }

// keepingFix returns the releases that have a fix, and after which the track does not lose it.
func (t *Track) keepingFix(judge Judge) (releases []int) {
	for i, status := range t.Statuses(judge) {
		switch status {
		case Present:
			releases = append(releases, t.Releases[i])
		case Partial, Reverted, Absent:
			releases = nil
		}
	}
	return releases
}
