package query

import (
	"slices"

	"github.com/reldex/reldex/index"
)

// in says how a release stands to a part, and which change decided that.
func (p *part) in(release int) (status Standing, last *event) {
	var mayBring, mayUndo bool
	for _, e := range p.events {
		switch presence := e.reach.In[release]; {
		case presence == index.Unused:
		case presence == index.Unknown:
			mayBring, mayUndo = mayBring || !e.undoes, mayUndo || e.undoes
		case presence == index.Absent:
			if status == irrelevant {
				status = Absent
			}
		case !e.undoes && !e.partial:
			status, last = Present, e
		case !e.undoes && status != Present:
			status, last = Partial, e
		case e.undoes && (status == Present || status == Partial) && e.partial:
			status, last = Partial, e
		case e.undoes && (status == Present || status == Partial):
			status, last = Reverted, e
		}
	}
	if status == Present && mayUndo || status != Present && mayBring {
		return Unknown, last
	}
	return status, last
}

// A fix is the parts that a question is about. They have been located.
type fix []*part

// meantFor keeps the parts that a track should have: those from the default
// branch, and those that have come its way. A change made only for another
// stream's branch is not missing from this one.
func (f fix) meantFor(t track) fix {
	return slices.DeleteFunc(slices.Clone(f), func(p *part) bool {
		return !p.root.change.Branch.Default && !slices.ContainsFunc(p.events, func(e *event) bool {
			return !e.undoes && (e.mergedFor(t.stream) ||
				slices.ContainsFunc(t.releases, func(release int) bool { return e.reach.In[release] == index.Present }))
		})
	})
}

func (e *event) mergedFor(stream index.Stream) bool {
	return slices.ContainsFunc(e.reach.Branches, func(b index.Branch) bool { return b.Serves(stream) })
}

// in says how a release stands to all the parts together.
func (f fix) in(release int) Standing {
	var present, partial, reverted, unknown, absent bool
	for _, p := range f {
		switch status, last := p.in(release); status {
		case Present:
			present = true
		case Partial:
			partial = true
		case Reverted:
			reverted = reverted || !f.supersedes(last, release)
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
func (f fix) supersedes(revert *event, release int) bool {
	return slices.ContainsFunc(f, func(p *part) bool {
		status, last := p.in(release)
		return status == Present && last.change.Repo == revert.change.Repo && compareEvents(last, revert) >= 0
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
func arrival(t track, standing func(release int) Standing) int {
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
