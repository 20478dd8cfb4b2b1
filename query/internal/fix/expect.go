package fix

import (
	"slices"

	"github.com/reldex/reldex/index"
)

// An expectRule says whether the releases of a track should have a part, if the rule applies.
type expectRule struct {
	name     string
	applies  func(*Fix, *Part, *Track) bool
	expected bool
}

var expectRules = [...]expectRule{
	{"a part that has reached a stream belongs to all of it", reachedStream, true},
	{"a change for another stream alone is not missing from this one", isForOneBranch, false},
	{"an attempt that was reverted and replaced is missing from none", wasReplaced, false},
	{"a vulnerability's fix in one repository says nothing of the streams that it never reached", isUnneededVulnerabilityFix, false},
	{"what was written after the vendor listed the fix is not missing from that stream", wasWrittenAfterListing, false},
	{"the rest of what is on the default branch belongs to every stream", func(*Fix, *Part, *Track) bool { return true }, true},
}

// reachedStream reports whether a change that brings a part is in one of a track's
// releases, or on its branch.
func reachedStream(_ *Fix, p *Part, t *Track) bool {
	return slices.ContainsFunc(p.Effects, func(e *Effect) bool {
		came := t.anyRelease(e, index.Present) || t.branch()(e) == index.Present
		return came && !e.Undoes
	})
}

func isForOneBranch(_ *Fix, p *Part, _ *Track) bool { return !p.Original.Change.Branch.Default }

func wasReplaced(f *Fix, p *Part, _ *Track) bool {
	return parts(f.Parts).replace(p.replay(onDefaultBranch()), onDefaultBranch())
}

// isUnneededVulnerabilityFix keeps one repository from holding back a verdict on the rest.
// Many repositories fix one vulnerability, each in its own time, and an older branch
// may never have had it. Nor does a late sync, which only brings upstream's fix along.
func isUnneededVulnerabilityFix(f *Fix, p *Part, t *Track) bool {
	if !f.vulnerability || t.anyRelease(p.Original, index.Unknown) {
		return false
	}
	repoFixedIt := slices.ContainsFunc(f.Parts, func(other *Part) bool { return other.Repo() == p.Repo() && reachedStream(f, other, t) })
	return !repoFixedIt || p.Original.Start.Via == "commit"
}

// wasWrittenAfterListing is true of later work on the default branch that names an old bug. The
// vendor cannot have meant that, provided that the listed release has another part of the fix.
func wasWrittenAfterListing(f *Fix, p *Part, t *Track) bool {
	listing := f.firstListingOn(t)
	if listing == nil {
		return false
	}
	listed, isIndexed := t.lastUpTo(listing.Version)
	if !isIndexed || t.all[listed].Version != listing.Version || t.all[listed].Created.IsZero() {
		return false
	}
	hasAnotherPart := slices.ContainsFunc(f.Parts, func(other *Part) bool { return other.In(listed).Status == Present })
	return hasAnotherPart && p.Original.Change.Merged.After(t.all[listed].Created)
}

// expectedOn returns the parts that the releases of a track should have.
func (f *Fix) expectedOn(t *Track) parts {
	if known, ok := f.expected[t]; ok {
		return known
	}
	var expected parts
	for _, p := range f.Parts {
		if f.expectRuleFor(p, t).expected {
			expected = append(expected, p)
		}
	}
	if len(expected) == 0 { // an entry of a published changelog has no branch to go by
		expected = slices.DeleteFunc(slices.Clone(f.Parts), func(p *Part) bool { return !p.isPublished() })
	}
	if f.expected == nil {
		f.expected = map[*Track]parts{}
	}
	f.expected[t] = expected
	return expected
}

func (f *Fix) expectRuleFor(p *Part, t *Track) expectRule {
	return expectRules[slices.IndexFunc(expectRules[:], func(r expectRule) bool { return r.applies(f, p, t) })]
}

// replace reports whether a state is that of a reverted attempt, and one of the
// parts is a new fix that its repository got with the revert or after it. A change for
// tests, documentation or logging is no new fix.
func (all parts) replace(attempt State, here place) bool {
	return attempt.Status == Reverted && slices.ContainsFunc(all, func(p *Part) bool {
		anew := p.replay(here)
		return anew.Status == Present && !p.Original.Change.Aside &&
			anew.First.Change.Repo == attempt.Last.Change.Repo && inOrder(anew.First, attempt.Last) >= 0
	})
}
