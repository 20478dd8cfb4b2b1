package fix

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
)

// facts are what is known of a fix in one release. A new kind of evidence
// gets a field here and a rule in releaseRules.
type facts struct {
	// How many of the parts that the release should have stand each way.
	present, partial, reverted, unknown, absent int
	// listed is set if the vendor's word holds for it.
	listed bool
}

// A releaseRule gives a release's status, if the rule applies.
type releaseRule struct {
	name    string
	applies func(facts) bool
	status  Status
}

var releaseRules = [...]releaseRule{
	{"the vendor lists it, and history shows no revert since", func(f facts) bool { return f.listed }, Present},
	{"it has only some of a part", func(f facts) bool { return f.partial > 0 }, Partial},
	{"it has some parts and not others", func(f facts) bool { return f.present > 0 && f.absent+f.reverted > 0 }, Partial},
	{"a gap hides a part", func(f facts) bool { return f.unknown > 0 }, Unknown},
	{"it has every part", func(f facts) bool { return f.present > 0 }, Present},
	{"what it had is reverted", func(f facts) bool { return f.reverted > 0 }, Reverted},
	{"it has none", func(f facts) bool { return f.absent > 0 }, Absent},
}

func (f facts) status() Status {
	for _, rule := range releaseRules {
		if rule.applies(f) {
			return rule.status
		}
	}
	return Unconcerned
}

func (all parts) factsIn(release int) (f facts) {
	here := inRelease(release)
	for _, p := range all {
		switch s := p.replay(here); {
		case s.Status == Present && !p.twinIsReverted(here):
			f.present++
		case s.Status == Partial:
			f.partial++
		case s.Status == Reverted && !all.replace(s, here):
			f.reverted++
		case s.Status == Unknown:
			f.unknown++
		case s.Status == Absent:
			f.absent++
		}
	}
	return f
}

// twinIsReverted reports whether a revert of the part is known only to another
// repository that has the same commit, as after a move.
func (p *Part) twinIsReverted(here place) bool {
	return slices.ContainsFunc(p.twins, func(twin *Part) bool { return twin.replay(here).Status == Reverted })
}

// judge is the fix's [Judge]: every status of a release comes from here.
func (f *Fix) judge(t *Track, release int) Status {
	listed := f.listingIn(t, release) != nil
	isRepeat := f.last.track == t && f.last.listed == listed && f.haveSameChanges(f.last.release, release)
	if !isRepeat {
		known := f.expectedOn(t).factsIn(release)
		known.listed = listed
		f.last = judged{t, release, listed, known.status()}
	}
	return f.last.status
}

// judged is the status of a release. It holds for the next ones too, until one differs in
// a change or a listing. As few do, that spares a track most of its replays.
type judged struct {
	track   *Track
	release int
	listed  bool
	status  Status
}

// haveSameChanges reports whether two releases stand alike to every change that bears on the fix.
func (f *Fix) haveSameChanges(a, b int) bool {
	if f.presences == nil {
		f.presences = presencesOf(f.Parts)
	}
	for _, in := range f.presences {
		if in[a] != in[b] {
			return false
		}
	}
	return true
}

func presencesOf(all parts) (presences [][]index.Presence) {
	for _, p := range all {
		for _, own := range append(parts{p}, p.twins...) {
			for _, e := range own.Effects {
				presences = append(presences, e.Reach.In)
			}
		}
	}
	return presences
}

// Status says how a release stands to the fix. Where there is no evidence, it is Absent.
func (f *Fix) Status(release int) Status {
	if status := f.judge(f.Tracks.Of(release), release); status != Unconcerned {
		return status
	}
	if parts(f.Parts).factsIn(release).status() == Unknown {
		return Unknown
	}
	return Absent
}

// Concerns reports whether a release has an image that the fix is for, or may have.
func (f *Fix) Concerns(release int) bool {
	return parts(f.Parts).factsIn(release).status() != Unconcerned
}

// Take returns the later release to take for the fix, or -1. See [Tracks.Take].
func (f *Fix) Take(release int) int { return f.Tracks.Take(release, f.judge) }

// A Finding is the status of a release, with the evidence for it.
type Finding struct {
	Status  Status
	Release int
	// Changes are in the release, and decide its status.
	Changes []*Effect
	// Awaited are not in the release, but in a later one of its stream or on its branch.
	Awaited []*Effect
	// If the status is Partial, the release has no counterpart of these changes and commits.
	LacksChanges []*index.Change
	LacksCommits []index.Node
	// NeedsFiles is set if the release has a backport that is not seen to be whole.
	// Only the files could show whether it has the rest in another form.
	NeedsFiles bool
	// Listing is the one that holds for the release, or else the first of its stream.
	// History is the status that commits alone give.
	Listing *Listing
	History Status
}

// Images returns the images of the release that have the changes.
func (f Finding) Images() (names []string) {
	for _, e := range f.Changes {
		names = append(names, e.Reach.Images(f.Release)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// In judges a release.
func (f *Fix) In(release int) Finding {
	return f.explain(f.Tracks.Of(release), release, f.Status(release))
}

func (f *Fix) explain(t *Track, release int, status Status) Finding {
	found, expected := Finding{Status: status, Release: release}, f.expectedOn(t)
	found.Listing, found.History = cmp.Or(f.listingIn(t, release), f.firstListingOn(t)), expected.factsIn(release).status()
	for _, p := range expected {
		s := p.In(release)
		found.Changes, found.LacksCommits = append(found.Changes, s.pieces...), append(found.LacksCommits, s.lacks...)
		switch {
		case s.Status == Absent:
			found.Awaited = append(found.Awaited, p.awaitedOn(t)...)
			if status == Partial {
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
	if a.Commit == (index.Hash{}) {
		return a.Node == b.Node
	}
	return a.Commit == b.Commit
}
