package query

import (
	"slices"

	"github.com/reldex/reldex/index"
)

// Standing is how a release or a stream stands to a fix.
type Standing string

// The standings. Only Present means that the fix is there.
const (
	Present    Standing = "present"
	Partial    Standing = "partial"    // some of its changes are there, and others are not
	Reverted   Standing = "reverted"   // it was there, and has been taken out
	Unreleased Standing = "unreleased" // it is merged for the stream, but in no indexed release
	Unknown    Standing = "unknown"    // a gap hides the answer
	Absent     Standing = "absent"     // of a release: there is no evidence of it

	// irrelevant is the standing of a release that has no image which the fix is for.
	irrelevant Standing = ""
)

// Verdict is how a stream stands to a fix, as of its latest release.
type Verdict struct {
	Stream string   `json:"stream"`
	Status Standing `json:"status"`
	// First is set if the status is present: the release from which on it is so.
	First       string   `json:"first,omitempty"`
	FirstStable string   `json:"firstStable,omitempty"`
	Errata      string   `json:"errata,omitempty"` // that of FirstStable
	Arches      []string `json:"architectures,omitempty"`
	// Inherited says that the stream has had it from the default branch from its start.
	Inherited bool `json:"inherited,omitempty"`
	// OldestIndexed and GapBefore say that an earlier release than First may have it too.
	OldestIndexed bool `json:"oldestIndexed,omitempty"`
	GapBefore     bool `json:"gapBefore,omitempty"`

	Changes []Landing `json:"changes,omitempty"` // those that decide the status
	Lacks   []Ref     `json:"lacks,omitempty"`   // if it is partial, the changes and commits that have no counterpart
	History []Step    `json:"history,omitempty"` // each release at which the standing changed
}

// Landing is a change in a stream.
type Landing struct {
	Ref
	Images   []string `json:"images,omitempty"`
	Evidence string   `json:"evidence"`
}

// Step is a release at which a stream's standing changed.
type Step struct {
	Release string   `json:"release"`
	Status  Standing `json:"status"`
}

// verdicts judges each stream that there is something to say of. It also returns
// the releases whose gaps could change that.
func (f fix) verdicts(ix *index.Index, all tracks) (verdicts []Verdict, hidden []int) {
	verdicts = []Verdict{}
	judged, reached := make([]Verdict, len(all)), map[index.Stream]bool{}
	for i, t := range all {
		var unknown []int
		judged[i], unknown = f.verdict(ix, t)
		hidden, reached[t.stream] = append(hidden, unknown...), reached[t.stream] || judged[i].Status == Present
	}
	var sources []track // those with the fix from the default branch
	for i, t := range all {
		v := judged[i]
		if v.Status == irrelevant && reached[t.stream] {
			v.Status = Unreleased // on this architecture, which must not pass for the others
		} else if v.Status == irrelevant {
			continue
		}
		if v.Status == Present && !slices.ContainsFunc(v.Changes, func(l Landing) bool { return !l.onDefault }) {
			v.Inherited = v.OldestIndexed && slices.ContainsFunc(sources, t.follows)
			sources = append(sources, t)
		}
		verdicts = addVerdict(verdicts, v)
	}
	return verdicts, hidden
}

// addVerdict folds a verdict into that of another architecture, if they agree.
func addVerdict(verdicts []Verdict, v Verdict) []Verdict {
	i := slices.IndexFunc(verdicts, func(old Verdict) bool {
		return old.Stream == v.Stream && old.Status == v.Status && old.FirstStable == v.FirstStable &&
			old.OldestIndexed == v.OldestIndexed && slices.Equal(old.History, v.History)
	})
	if i < 0 {
		return append(verdicts, v)
	}
	verdicts[i].Arches = append(verdicts[i].Arches, v.Arches...)
	return verdicts
}

func (f fix) verdict(ix *index.Index, t track) (v Verdict, hidden []int) {
	meant := f.meantFor(t)
	if len(meant) == 0 {
		// An entry of a published changelog has no branch to go by.
		meant = slices.DeleteFunc(slices.Clone(f), func(p *part) bool { return p.root.change.Commit != index.Hash{} })
	}
	v, decided, hidden := judge(ix, t, meant.in)
	merged := false
	for _, p := range meant {
		s := p.survey(inRelease(decided))
		status, last := s.status, s.last
		for _, piece := range s.partly.pieces {
			v.Changes = append(v.Changes, piece.landing(decided))
		}
		v.Lacks = append(v.Lacks, s.partly.lacks...)
		switch pending, next := p.at(t.branch()); {
		case last != nil && (status != Reverted || !meant.supersedes(last, inRelease(decided))):
			v.Changes = append(v.Changes, last.landing(decided))
		case status == Absent && v.Status == Partial:
			v.Lacks = append(v.Lacks, refOf(p.root.change))
		case status == Absent && (pending == Present || pending == Partial):
			v.Changes, merged = append(v.Changes, next.landing(decided)), true
		}
	}
	if v.Status == Absent {
		if v.Status = irrelevant; merged {
			v.Status = Unreleased
		}
	}
	v.Changes = slices.CompactFunc(v.Changes, func(a, b Landing) bool { return a.Ref == b.Ref })
	return v, hidden
}

// judge follows a track release by release. It returns the release that decides
// the verdict, and those that gaps hide where it matters.
func judge(ix *index.Index, t track, standing func(release int) Standing) (v Verdict, decided int, hidden []int) {
	all := ix.Releases()
	v, decided = Verdict{Stream: t.stream.String()}, t.releases[len(t.releases)-1]
	if t.arch != "" {
		v.Arches = []string{t.arch}
	}
	standing = t.agreed(ix, standing)
	var unknown []int // since the last release that is known
	for i, release := range t.releases {
		switch status := standing(release); {
		case status == Unknown:
			unknown = append(unknown, release)
			continue
		case status == irrelevant:
			continue
		case status != v.Status:
			if v.History != nil || status != Absent {
				v.History, hidden = append(v.History, Step{all[release].Version, status}), append(hidden, unknown...)
			}
			v.First, v.FirstStable, v.Errata, v.OldestIndexed, v.GapBefore = "", "", "", false, false
			if v.Status = status; status == Present {
				v.First, v.OldestIndexed, v.GapBefore = all[release].Version, i == 0, len(unknown) > 0
			}
		}
		if decided, unknown = release, nil; v.Status == Present && v.FirstStable == "" && all[release].Stable() {
			v.FirstStable, v.Errata = all[release].Version, all[release].Errata
		}
	}
	switch hidden = append(hidden, unknown...); {
	case v.Status == Absent && v.History != nil:
		v.Status = Reverted // not by a commit: an image went back to before it
	case len(unknown) > 0 && (v.Status == Absent || v.Status == irrelevant):
		v.Status = Unknown
	}
	return v, decided, hidden
}
