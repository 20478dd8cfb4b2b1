package query

import (
	"slices"

	"github.com/reldex/reldex/index"
)

// A place is a release or the tip of a branch, as far as it has a change.
type place func(*event) index.Presence

func inRelease(release int) place {
	return func(e *event) index.Presence { return e.reach.In[release] }
}

func onBranch(is func(index.Branch) bool) place {
	return func(e *event) index.Presence {
		if slices.ContainsFunc(e.reach.Branches, is) {
			return index.Present
		}
		return index.Absent
	}
}

func (t track) branch() place {
	return onBranch(func(b index.Branch) bool { return b.Serves(t.stream) })
}

// A fix is the parts that a question is about. They have been located.
type fix []*part

// meantFor keeps the parts that a track should have: those that have come its
// way, and those that hold on the default branch. A change made only for another
// stream is not missing from this one, nor is an attempt that was replaced.
func (f fix) meantFor(t track) fix {
	return slices.DeleteFunc(slices.Clone(f), func(p *part) bool {
		if p.root.change.Branch.Default {
			trunk := onBranch(func(b index.Branch) bool { return b.Default })
			if status, last := p.at(trunk); status != Reverted || !f.supersedes(last, trunk) {
				return false
			}
		}
		return !slices.ContainsFunc(p.events, func(e *event) bool {
			return !e.undoes && (t.branch()(e) == index.Present ||
				slices.ContainsFunc(t.releases, func(release int) bool { return e.reach.In[release] == index.Present }))
		})
	})
}

// in says how a release stands to all the parts together.
func (f fix) in(release int) Standing {
	var present, partial, reverted, unknown, absent bool
	here := inRelease(release)
	for _, p := range f {
		switch status, last := p.at(here); status {
		case Present:
			present = present || !f.revertedElsewhere(p, here)
		case Partial:
			partial = true
		case Reverted:
			reverted = reverted || !f.supersedes(last, here)
		case Unknown:
			unknown = true
		case Absent:
			absent = true
		}
	}
	switch {
	case partial, present && (absent || reverted):
		return Partial
	case unknown:
		return Unknown
	case present:
		return Present
	case reverted:
		return Reverted
	case absent:
		return Absent
	}
	return irrelevant
}

// supersedes reports whether the fix was made anew in a repository, in another
// way, when or after an attempt there was reverted.
func (f fix) supersedes(revert *event, here place) bool {
	return slices.ContainsFunc(f, func(p *part) bool {
		s := p.survey(here)
		return s.status == Present && !p.root.change.Aside && s.first.change.Repo == revert.change.Repo && compareEvents(s.first, revert) >= 0
	})
}

// revertedElsewhere reports whether a part's revert is known only to another
// repository that has the same commit, as after a move.
func (f fix) revertedElsewhere(p *part, here place) bool {
	return slices.ContainsFunc(f, func(twin *part) bool {
		if twin.root.change.Commit != p.root.change.Commit || twin.root.change.Repo == p.root.change.Repo {
			return false
		}
		status, _ := twin.at(here)
		return status == Reverted && p.root.change.Commit != index.Hash{}
	})
}

// standingIn is the standing of one release, for a question about that release.
func (f fix) standingIn(t track, release int) Standing {
	if status := f.meantFor(t).in(release); status != irrelevant {
		return status
	}
	if f.in(release) == Unknown {
		return Unknown
	}
	return Absent
}

// arrival returns the release of a track from which on a fix is present, or -1.
// A release that a gap hides does not break the run.
func arrival(ix *index.Index, t track, standing func(release int) Standing) int {
	standing = t.agreed(ix, standing)
	first := -1
	for _, release := range slices.Backward(t.releases) {
		switch standing(release) {
		case Present:
			first = release
		case Unknown, irrelevant:
		default:
			return first
		}
	}
	return first
}
