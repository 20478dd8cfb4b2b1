package fix

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
)

// A Finding is the status of a release, with the evidence for it.
type Finding struct {
	Status  Status
	Release int
	// Changes are in the release, and decide its status.
	Changes []*Effect
	// Awaited are not in the release, but in a later one of its stream or on its branch.
	Awaited []*Effect
	// If the status is Partial or disputed, the release has no counterpart of these changes and commits.
	LacksChanges []*index.Change
	LacksCommits []index.Node
	// NeedsFiles is set if the release has a backport that is not seen to be whole.
	// Only the files could show whether it has the rest in another form.
	NeedsFiles bool
	// Listing is the one that speaks for the release, or else the first of its stream.
	Listing *Listing
	// KnownIssue is the release note by which the release still has the bug.
	KnownIssue *fact.Note
	// History is the status that commits alone give.
	History Status
	// Disputed is set if the status is Unknown because those three disagree.
	Disputed bool
	// NoEvidence is set if the status is Absent only because nothing speaks for the fix.
	NoEvidence bool
}

// In judges a release.
func (f *Fix) In(release int) Finding {
	t := f.Tracks.Of(release)
	found := f.explain(t, release, f.Status(release))
	isKnownChange := f.id == "" && len(f.Parts) > 0
	comesLater := len(found.Awaited) > 0 || found.Listing != nil
	isOwnKnownIssue := found.KnownIssue != nil && found.KnownIssue.Release == f.versionOf(release)
	found.NoEvidence = found.Status == Absent && !isKnownChange && !comesLater && !isOwnKnownIssue
	return found
}

func (f *Fix) explain(t *Track, release int, status Status) Finding {
	known, expected := f.evidenceIn(t, release), f.expectedOn(t)
	found := Finding{
		Status: status, Release: release, Disputed: status == Unknown && known.status() == Disputed,
		Listing: f.listingShown(t, release), KnownIssue: known.knownIssue, History: known.history,
	}
	for _, p := range expected {
		s := p.In(release)
		found.Changes, found.LacksCommits = append(found.Changes, s.pieces...), append(found.LacksCommits, s.lacks...)
		switch {
		case s.Status == Absent:
			awaited := p.awaitedOn(t)
			found.Awaited = append(found.Awaited, awaited...)
			neverComes := found.Disputed && awaited == nil
			if status == Partial || neverComes {
				found.LacksChanges = append(found.LacksChanges, p.Original.Change)
			}
		case s.Last != nil && !expected.replace(s, inRelease(release)):
			found.Changes = append(found.Changes, s.Last)
			if s.Status == Partial && !s.Last.Undoes {
				found.NeedsFiles = true
			}
		}
	}
	found.Changes, found.Awaited = Distinct(found.Changes), Distinct(found.Awaited)
	return found
}

// awaitedOn returns the change by which a track gets the part in the end, if it does.
func (p *Part) awaitedOn(t *Track) []*Effect {
	for _, end := range []place{t.branch(), inRelease(t.Latest())} {
		if s := p.replay(end); s.Status.HasAny() {
			return []*Effect{s.Last}
		}
	}
	return nil
}

// Distinct keeps the first effect of each change, in whichever repository.
func Distinct(effects []*Effect) (kept []*Effect) {
	for _, e := range effects {
		if !slices.ContainsFunc(kept, func(old *Effect) bool { return sameChange(old.Change, e.Change) }) {
			kept = append(kept, e)
		}
	}
	return kept
}

// sameChange reports whether two changes are one, though perhaps held by two repositories.
func sameChange(a, b *index.Change) bool {
	if a.Commit == (git.Hash{}) {
		return a.Node == b.Node
	}
	return a.Commit == b.Commit
}
