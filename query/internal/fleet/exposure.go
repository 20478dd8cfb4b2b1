package fleet

import (
	"slices"
	"time"

	"github.com/reldex/reldex/index/update"
)

// Exposure is how a release stands to a fix. A greater one is worse.
type Exposure int

// The exposures.
const (
	Clear Exposure = iota
	Unknown
	Exposed
)

// A Stretch is a time in which a cluster was not clear. Either end may be unknown.
type Stretch struct {
	Exposure  Exposure
	From, To  time.Time
	IsOngoing bool
	// Releases are the versions that made it so. A part of the history that was pruned has none.
	Releases []string
	// EndedBy is the version whose update ended it.
	EndedBy string
}

// Steps returns a cluster's history or, if it tells none, the releases that it runs now.
func Steps(c *update.Cluster) []update.Step {
	switch {
	case len(c.History) > 0:
		return c.History
	case c.Target != "" && c.Target != c.Version:
		return []update.Step{{Version: c.Version, Digest: c.Digest, IsComplete: true}, {Version: c.Target}}
	}
	return []update.Step{{Version: c.Version, Digest: c.Digest, IsComplete: true}}
}

// Running returns the steps of which some part may still run: the last that is complete, and all after it.
func Running(steps []update.Step) []update.Step {
	for i, step := range slices.Backward(steps) {
		if step.IsComplete {
			return steps[i:]
		}
	}
	return steps
}

// Stretches finds when a cluster was exposed, or may have been. A release runs from the start of the
// update to it until a later update is complete, and the worst of those that run counts.
func Stretches(steps []update.Step, exposureOf func(update.Step) Exposure) (all []Stretch) {
	current := Clear
	become := func(next Exposure, at time.Time, step update.Step) {
		if next != current && current != Clear {
			last := &all[len(all)-1]
			last.To, last.IsOngoing, last.EndedBy = at, false, step.Version
		}
		if next != current && next != Clear {
			all = append(all, Stretch{Exposure: next, From: at, IsOngoing: true})
		}
		current = next
		if isCause := next != Clear && next == exposureOf(step); isCause && step.Version != "" {
			last := &all[len(all)-1]
			last.Releases = slices.Compact(append(last.Releases, step.Version))
		}
	}
	for _, step := range steps {
		become(max(current, exposureOf(step)), step.Started, step)
		if step.IsComplete {
			become(exposureOf(step), step.Completed, step)
		}
	}
	return all
}
