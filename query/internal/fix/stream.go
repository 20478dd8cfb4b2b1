package fix

import (
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
)

// A Verdict is how a track stands to a fix, as of its latest release that is known.
type Verdict struct {
	Track *Track
	Finding
	// Steps are the releases at which the status changed. If it is Present, the last is the first with the fix.
	Steps []Step
	// FirstStable is the first stable release from the last step on if the status is Present, and else -1.
	FirstStable int
	// OldestIndexed and GapBefore say that a release before the last step may have the fix too.
	OldestIndexed, GapBefore bool
	// Inherited says that the track has had the fix from the default branch from its start.
	Inherited bool
	// Hidden are the releases whose gaps could change the verdict.
	Hidden []int
}

// A Step is a release at which a track's status changed.
type Step struct {
	Release int
	Status  Status
}

// Follow judges a track release by release. Of the finding, it sets only the status and the release.
func (t *Track) Follow(judge Judge) Verdict {
	v := Verdict{Track: t, Finding: Finding{Release: t.Latest()}, FirstStable: -1}
	var unknown []int // since the last release that is known
	for i, status := range t.Statuses(judge) {
		release := t.Releases[i]
		switch {
		case status == Unconcerned:
			continue
		case status == Unknown:
			unknown = append(unknown, release)
			continue
		case status == Absent && v.Steps == nil: // the fix has not come yet
		case status != v.Status:
			v.Steps, v.Hidden, v.FirstStable = append(v.Steps, Step{release, status}), append(v.Hidden, unknown...), -1
			v.OldestIndexed, v.GapBefore = status == Present && i == 0 && !t.isHotfix(), status == Present && len(unknown) > 0
		}
		v.Status, v.Release, unknown = status, release, nil
		if status == Present && v.FirstStable < 0 && t.all[release].Stable() {
			v.FirstStable = release
		}
	}
	v.Hidden = append(v.Hidden, unknown...)
	switch {
	case v.Steps != nil && v.Status == Absent:
		v.Status = Reverted // not by a commit: an image went back to before the fix
	case v.Steps == nil && len(unknown) > 0:
		v.Status = Unknown
	}
	return v
}

// On judges a track. Its status is Absent or Unconcerned if there is no evidence for it.
func (f *Fix) On(t *Track) Verdict {
	if len(f.expectedOn(t)) == 0 && f.firstListingOn(t) == nil {
		return Verdict{Track: t, FirstStable: -1}
	}
	v := t.Follow(func(t *Track, release int) Status { return f.evidenceIn(t, release).status() })
	if v.Status == Disputed {
		v.Status = Unknown
	}
	v.Finding = f.explain(t, v.Release, v.Status)
	if v.Status == Absent && len(v.Awaited) > 0 && !t.isHotfix() {
		v.Status = Unreleased
	}
	return v
}

// Verdicts judges each track that there is evidence for.
func (f *Fix) Verdicts() (verdicts []Verdict) {
	fixedStreams := map[release.Stream]bool{}
	var fromDefault Tracks
	for _, t := range f.Tracks {
		v := f.On(t)
		if v.Status == Present && !t.isHotfix() {
			fixedStreams[t.Stream] = true
		}
		if v.Status == Present && allOnDefaultBranch(v.Changes) {
			v.Inherited = v.OldestIndexed && slices.ContainsFunc(fromDefault, t.follows)
			fromDefault = append(fromDefault, t)
		}
		verdicts = append(verdicts, v)
	}
	for i, v := range verdicts {
		if v.hasNoEvidence() && fixedStreams[v.Track.Stream] {
			verdicts[i].Status = Unreleased // on this architecture, which must not pass for the others
		}
	}
	return slices.DeleteFunc(verdicts, Verdict.hasNoEvidence)
}

func (v Verdict) hasNoEvidence() bool { return v.Status == Absent || v.Status == Unconcerned }

func allOnDefaultBranch(effects []*Effect) bool {
	return len(effects) > 0 && !slices.ContainsFunc(effects, func(e *Effect) bool { return !e.Change.Branch.Default })
}

// A Merge is how a branch stands to a fix that no indexed stream has a claim to.
type Merge struct {
	Branch  string
	Status  Status // Unreleased or Reverted
	Changes []*Effect
}

// Merges judges each branch that the fix was merged into.
func (f *Fix) Merges() (merges []Merge) {
	for _, p := range f.Parts {
		for _, e := range p.Effects {
			branch := e.Change.Branch.Name
			if e.Undoes || branch == "" {
				continue
			}
			i := slices.IndexFunc(merges, func(m Merge) bool { return m.Branch == branch })
			if i < 0 {
				i, merges = len(merges), append(merges, Merge{Branch: branch, Status: Unreleased})
			}
			if s := p.replay(onBranch(func(b git.Branch) bool { return b.Name == branch })); s.Status == Reverted {
				merges[i].Status, e = Reverted, s.Last
			}
			merges[i].Changes = append(merges[i].Changes, e)
		}
	}
	return merges
}
