package fix

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
)

// partCounts are how many of the parts that a release should have stand each way.
type partCounts struct{ present, partial, reverted, unknown, absent int }

// A historyRule gives a release's status by its commits alone, if the rule applies.
type historyRule struct {
	name    string
	applies func(partCounts) bool
	status  Status
}

var historyRules = [...]historyRule{
	{"it has only some of a part", func(n partCounts) bool { return n.partial > 0 }, Partial},
	{"it has some parts and not others", func(n partCounts) bool { return n.present > 0 && n.absent+n.reverted > 0 }, Partial},
	{"a gap hides a part", func(n partCounts) bool { return n.unknown > 0 }, Unknown},
	{"it has every part", func(n partCounts) bool { return n.present > 0 }, Present},
	{"what it had is reverted", func(n partCounts) bool { return n.reverted > 0 }, Reverted},
	{"it has none", func(n partCounts) bool { return n.absent > 0 }, Absent},
}

func (n partCounts) status() Status {
	for _, rule := range historyRules {
		if rule.applies(n) {
			return rule.status
		}
	}
	return Unconcerned
}

// evidence is all that speaks of a fix in one release.
type evidence struct {
	history    Status
	listed     bool       // the vendor says that it is fixed
	knownIssue *fact.Note // the vendor says that it is not
}

// status weighs the evidence. No kind of it outranks another.
func (e evidence) status() Status {
	speaksFor := e.listed || e.history == Present
	speaksAgainst := e.knownIssue != nil || e.history.Lacks()
	switch {
	case speaksFor && speaksAgainst:
		return Disputed
	case speaksFor:
		return Present
	}
	return e.history
}

func (all parts) countIn(release int) (n partCounts) {
	here := inRelease(release)
	for _, p := range all {
		switch s := p.replay(here); {
		case s.Status == Present && !p.twinIsReverted(here):
			n.present++
		case s.Status == Partial:
			n.partial++
		case s.Status == Reverted && !all.replace(s, here):
			n.reverted++
		case s.Status == Unknown:
			n.unknown++
		case s.Status == Absent:
			n.absent++
		}
	}
	return n
}

// twinIsReverted reports whether a revert of the part is known only to another
// repository that has the same commit, as after a move.
func (p *Part) twinIsReverted(here place) bool {
	return slices.ContainsFunc(p.twins, func(twin *Part) bool { return twin.replay(here).Status == Reverted })
}

// evidenceIn gathers what speaks of a release. Every status of a release comes from here.
func (f *Fix) evidenceIn(t *Track, release int) evidence {
	if f.last.track != t || !f.haveSameChanges(f.last.release, release) {
		f.last = replayed{t, release, f.expectedOn(t).countIn(release).status()}
	}
	e := evidence{history: f.last.status, listed: f.listingIn(t, release) != nil}
	e.knownIssue = f.knownIssueIn(t, release, e.history, e.listed)
	return e
}

// judge is the fix's [Judge].
func (f *Fix) judge(t *Track, release int) Status {
	if status := f.evidenceIn(t, release).status(); status != Disputed {
		return status
	}
	return Unknown
}

// replayed is the status of a release by its history. It holds for the next ones too,
// until one differs in a change. As few do, that spares a track most of its replays.
type replayed struct {
	track   *Track
	release int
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
	if parts(f.Parts).countIn(release).status() == Unknown {
		return Unknown
	}
	return Absent
}

// Concerns reports whether a release has an image that the fix is for, or may have.
func (f *Fix) Concerns(release int) bool {
	return parts(f.Parts).countIn(release).status() != Unconcerned
}

// ByHistory returns how a release stands by commits alone. It is Unconcerned if they say nothing.
func (f *Fix) ByHistory(release int) Status {
	return f.evidenceIn(f.Tracks.Of(release), release).history
}
