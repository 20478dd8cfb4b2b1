package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// Target is the lowest stable release of a stream that closes all that the stream can.
type Target struct {
	Stream string `json:"stream"`
	// Release is empty if no indexed release of the stream is known to close anything.
	Release string `json:"release"`
	// Closes counts the affected and unknown findings that it closes, and Leaves the others.
	Closes int `json:"closes"`
	Leaves int `json:"leaves"`
	// BySeverity counts those that it closes, by their status today.
	BySeverity []SeverityCounts `json:"bySeverity"`
}

// targetStreams is the release's own, and the next two.
const targetStreams = 3

// upgrades finds where open findings are closed.
type upgrades struct {
	ix       *index.Index
	from     int
	tracks   fix.Tracks // that lie ahead
	releases []int      // the scanned one, and all after it
	streams  []*upgrade
	open     int
}

// An upgrade is the way to one stream.
type upgrade struct {
	track  *fix.Track
	stable []int // its stable releases after the scanned one
	target int
	closes []*Finding
}

func newUpgrades(ix *index.Index, all fix.Tracks, from int) *upgrades {
	u := &upgrades{ix: ix, from: from, tracks: all.Ahead(from), releases: []int{from}}
	for _, t := range u.tracks {
		later := t.After(from)
		u.releases = append(u.releases, later...)
		isRepeat := slices.ContainsFunc(u.streams, func(s *upgrade) bool { return s.track.Stream == t.Stream })
		if len(u.streams) < targetStreams && !isRepeat && t.Stream.Build != "hotfix" {
			stable := slices.DeleteFunc(later, func(release int) bool { return !ix.Releases()[release].Stable() })
			u.streams = append(u.streams, &upgrade{track: t, stable: stable, target: -1})
		}
	}
	slices.Sort(u.releases)
	u.releases = slices.Compact(u.releases)
	return u
}

// add takes in an open finding, and gives it the release to take. With no judge, nothing closes it.
func (u *upgrades) add(f *Finding, judge fix.Judge) {
	u.open++
	if judge == nil {
		return
	}
	for _, s := range u.streams {
		if first := s.track.FirstKeeping(s.stable, judge); first >= 0 {
			s.target, s.closes = max(s.target, first), append(s.closes, f)
		}
	}
	switch take := u.tracks.Take(u.from, judge); {
	case take < 0:
	case u.ix.Releases()[take].Stable():
		f.Take = versionOf(u.ix, take)
	default:
		f.Candidate = versionOf(u.ix, take)
	}
}

func (u *upgrades) targets() []Target {
	targets := []Target{}
	if u.open == 0 {
		return targets
	}
	for _, s := range u.streams {
		target := Target{
			Stream: s.track.Stream.String(), Release: versionOf(u.ix, s.target),
			Closes: len(s.closes), Leaves: u.open - len(s.closes), BySeverity: countBySeverity(s.closes),
		}
		for _, f := range s.closes {
			f.ClosedBy = append(f.ClosedBy, target.Release)
		}
		targets = append(targets, target)
	}
	return targets
}
