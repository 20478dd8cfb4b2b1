package triage

import (
	"slices"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
)

// A Target is the lowest release of a stream that closes as many findings as any, of those that can be reached.
type Target struct {
	From   int // the scanned release
	Stream release.Stream
	// Advice has no release to take if none that can be reached is known to close anything.
	advice.Advice
	Closes []*Finding
	Leaves int
	// Gone are the images whose findings it closes only by no longer having them.
	Gone []string
}

// targetStreams is the release's own, and the next two.
const targetStreams = 3

// An outlook finds where the open findings of one scanned release are closed.
type outlook struct {
	*payloads
	from    int
	tracks  fix.Tracks
	guide   *advice.Guide
	streams []release.Stream // that get a target
	// later are the releases of those streams after the scanned one, in order.
	later []int
	open  []openFinding
}

type openFinding struct {
	*Finding
	isClosedIn []bool // for each of the outlook's later releases; nil if it is in none
}

func newOutlook(p *payloads, tracks fix.Tracks, from int) *outlook {
	o := &outlook{payloads: p, from: from, tracks: tracks, guide: advice.New(p.ix, tracks, from)}
	for _, t := range tracks.Ahead(from) {
		if len(o.streams) < targetStreams && !slices.Contains(o.streams, t.Stream) && t.Stream.Build != "hotfix" {
			o.streams, o.later = append(o.streams, t.Stream), append(o.later, t.After(from)...)
		}
	}
	slices.Sort(o.later)
	return o
}

// advise gives a finding the release to take, if it is open. later is nil if nothing can show it to be closed.
func (o *outlook) advise(f *Finding, later fix.Judge) (err error) {
	f.Advice = advice.Advice{Take: NoRelease, OutOfReach: NoRelease}
	if f.Verdict.Status.Clear() {
		return nil
	}
	var closing []int
	if later != nil {
		closing = o.tracks.LaterWithFix(o.from, later)
	}
	if len(closing) == 0 {
		o.open = append(o.open, openFinding{Finding: f})
		return nil
	}
	isClosedIn := make([]bool, len(o.later))
	for _, release := range closing {
		if i, isLater := slices.BinarySearch(o.later, release); isLater {
			isClosedIn[i] = true
		}
	}
	o.open = append(o.open, openFinding{f, isClosedIn})
	if f.Advice, err = o.choose(closing); err == nil && f.Advice.Take != NoRelease {
		f.Gone, err = o.lacking(f.Advice.Take, f.images())
	}
	return err
}

// choose advises the first of some releases that can be reached.
func (o *outlook) choose(releases []int) (advice.Advice, error) {
	chosen, err := o.guide.First(releases)
	if chosen.Take == NoRelease && len(releases) > 0 {
		chosen.OutOfReach = releases[0]
	}
	return chosen, err
}

func (o *outlook) targets() (targets []Target, err error) {
	if len(o.open) == 0 {
		return nil, nil
	}
	closes := map[int]int{} // by release
	for _, f := range o.open {
		for i, isClosed := range f.isClosedIn {
			if isClosed {
				closes[o.later[i]]++
			}
		}
	}
	for _, stream := range o.streams {
		best := slices.DeleteFunc(slices.Clone(o.later), func(r int) bool { return closes[r] == 0 || release.StreamOf(o.version(r)) != stream })
		slices.SortStableFunc(best, func(a, b int) int { return closes[b] - closes[a] })
		target := Target{From: o.from, Stream: stream, Leaves: len(o.open)}
		if target.Advice, err = o.choose(best); err != nil {
			return nil, err
		}
		if err := o.addClosed(&target); err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// addClosed tells a target and the findings that it closes of each other.
func (o *outlook) addClosed(target *Target) (err error) {
	at, isLater := slices.BinarySearch(o.later, target.Take)
	if !isLater {
		return nil
	}
	var images []string
	for _, f := range o.open {
		if f.isClosedIn != nil && f.isClosedIn[at] {
			target.Closes, f.ClosedBy = append(target.Closes, f.Finding), append(f.ClosedBy, target.Take)
			images = append(images, f.images()...)
		}
	}
	slices.Sort(images)
	target.Leaves -= len(target.Closes)
	target.Gone, err = o.lacking(target.Take, slices.Compact(images))
	return err
}
