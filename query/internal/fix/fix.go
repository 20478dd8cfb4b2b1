// Package fix decides which releases have a fix. Every command and page takes its
// verdicts from here. It works in the four steps that docs/answers.md tells:
//
//  1. Find the changes that answer the question directly (start.go).
//  2. Follow their links, to originals, backports and reverts. Each original is
//     one part of the fix, and each change has an effect on it (trace.go, effect.go).
//  3. Replay the effects that a release has, to learn how it stands to each part (replay.go).
//  4. Judge the release by the parts that it should have (expect.go, judge.go), and
//     weigh that against the vendor's word (listing.go).
//
// Steps 3 and 4 are lists of rules, of which the first that applies decides.
package fix

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/git"
)

// Status is how a release or a stream stands to a fix.
type Status string

// The statuses. Only Present means that the fix is there.
const (
	Present    Status = "present"
	Partial    Status = "partial"
	Reverted   Status = "reverted"
	Unreleased Status = "unreleased" // of a stream only
	Unknown    Status = "unknown"
	Absent     Status = "absent"
	// Disputed is what a [Step] has in place of Unknown, if the evidence disagrees.
	Disputed Status = "disputed"
	// Unconcerned is the status of a release that has no image which the fix is for.
	Unconcerned Status = ""
)

// HasAny reports whether all or some of the fix is there.
func (s Status) HasAny() bool { return s == Present || s == Partial }

// Lacks reports whether all or some of the fix is known not to be there.
func (s Status) Lacks() bool { return s == Absent || s == Partial || s == Reverted }

// An Engine finds fixes in one index. It is safe for concurrent use.
type Engine struct {
	ix     *index.Index
	Tracks Tracks
}

// New returns an engine that judges the releases of some tracks.
func New(ix *index.Index, tracks Tracks) Engine { return Engine{ix, tracks} }

// A Fix is all the changes that bear on one question. It is not safe for concurrent use.
type Fix struct {
	Engine
	Parts []*Part
	// Starts answer the question directly. Mentions only name its id in passing.
	Starts, Mentions []Start
	// Listings are the vendor's word on which releases have it.
	Listings []Listing

	id            string           // that was asked about; empty for a change
	knownIssues   []fact.Note      // oldest release first
	vulnerability bool             // the question is about one
	expected      map[*Track]parts // see expectedOn
	last          replayed
	presences     [][]index.Presence // of each effect
}

// A Part is one original change, with every change that brings it to a branch or
// takes it away again.
type Part struct {
	Original *Effect
	Effects  []*Effect // in the order in which any one release has them
	// twins are the same commit's parts in other repositories, as after a move.
	twins parts
}

type parts []*Part

// Repo returns the name of the repository that the part was made in.
func (p *Part) Repo() string { return p.Original.Change.Repo }

// ByRepo splits a fix into each repository's own, which can be judged apart.
// Repositories that hold the same commits count as one.
func (f *Fix) ByRepo() (fixes []*Fix) {
	for _, p := range f.Parts {
		belongs := func(other *Part) bool { return other.Repo() == p.Repo() || slices.Contains(p.twins, other) }
		i := slices.IndexFunc(fixes, func(own *Fix) bool { return slices.ContainsFunc(own.Parts, belongs) })
		if i < 0 {
			i, fixes = len(fixes), append(fixes, &Fix{Engine: f.Engine, id: f.id, vulnerability: f.vulnerability})
		}
		fixes[i].Parts = append(fixes[i].Parts, p)
	}
	return fixes
}

// Effects returns the effects on all the parts. A change may have several.
func (f *Fix) Effects() (all []*Effect) {
	for _, p := range f.Parts {
		all = append(all, p.Effects...)
	}
	return all
}

// Bugs returns an id, and then the ids that the same fix has on other branches. A
// change that brings other work too is left out, for its bug may be about that.
func (f *Fix) Bugs(id string) (bugs []string) {
	if id != "" {
		bugs = append(bugs, id)
	}
	for _, p := range f.Parts {
		if p.Original.Start.Via == "commit" && id != "" {
			continue
		}
		for _, e := range p.Effects {
			bug, hasOne := SoleBug(e.Change)
			isSameFix := hasOne && !e.Undoes && !e.Partial && !e.Change.Bulk
			if isSameFix && !slices.Contains(bugs, bug) {
				bugs = append(bugs, bug)
			}
		}
	}
	return bugs
}

// assemble traces the starts into parts, and finds the releases that have their changes.
func (f *Fix) assemble(t *tracer) error {
	if err := f.traceParts(t); err != nil {
		return err
	}
	return f.findReleases(t)
}

func (f *Fix) traceParts(t *tracer) error {
	starts, err := t.withTwins(f.Starts)
	if err != nil {
		return err
	}
	f.Parts = nil
	for _, start := range starts {
		if slices.ContainsFunc(f.Parts, start.accountedForBy) {
			continue
		}
		found, err := t.trace(start)
		if err != nil {
			return err
		}
		for _, p := range found {
			f.add(p, start)
		}
	}
	for _, p := range f.Parts {
		p.twins = slices.DeleteFunc(slices.Clone(f.Parts), func(other *Part) bool { return !p.isTwinOf(other) })
	}
	return nil
}

func (f *Fix) findReleases(t *tracer) (err error) {
	for _, e := range f.Effects() {
		if e.Reach, err = t.reach(e.Change.Node); err != nil {
			return err
		}
	}
	return nil
}

// add adds a part that was traced from a start, or joins it to the same part from an earlier one.
func (f *Fix) add(p *Part, start Start) {
	i := slices.IndexFunc(f.Parts, start.bringsAgain)
	if i < 0 {
		i = slices.IndexFunc(f.Parts, func(old *Part) bool { return old.Original.standsForSameCommits(p.Original) })
	}
	if i < 0 {
		f.Parts = append(f.Parts, p)
		return
	}
	f.Parts[i].Effects = strongestOfEachChange(append(f.Parts[i].Effects, p.Effects...))
}

func (p *Part) isTwinOf(other *Part) bool {
	return !p.isPublished() && p.Original.Change.Commit == other.Original.Change.Commit && p.Repo() != other.Repo()
}

// isPublished reports whether the part is known only from a published changelog.
func (p *Part) isPublished() bool { return p.Original.Change.Commit == git.Hash{} }
