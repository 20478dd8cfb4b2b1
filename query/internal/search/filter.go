package search

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
)

// None is the position of no release.
const None = -1

// A Filter narrows a search. It judges a fix as `which` does, so it never contradicts a hit's verdicts.
type Filter struct {
	// Repos and ImageRepos each name the repositories to keep, unless they are nil.
	Repos, ImageRepos []string
	Stream            string // that must have the fix, unless it is ""
	Year              int    // in which it must have been merged, unless it is 0
	// These are releases, or None. To must have the fix, and From must not.
	From, To int
	// Update is set if both are. It also keeps the changes that are only a part of their bug's fix.
	Update *Update
	// FixedAfter is a release that must lack a fix which a later one has, or None.
	FixedAfter int
}

// everything returns a filter that keeps every hit.
func everything() Filter { return Filter{From: None, To: None, FixedAfter: None} }

// IsSet reports whether the filter leaves anything out.
func (f Filter) IsSet() bool {
	namesRelease := f.From != None || f.To != None || f.FixedAfter != None
	return namesRelease || f.Stream != "" || f.narrowsChanges()
}

func (f Filter) narrowsChanges() bool { return f.Repos != nil || f.ImageRepos != nil || f.Year != 0 }

// KeepsProblems reports whether to look for risks, known issues and changed packages. They belong to no
// repository and no year, and a filter for the fixes of one release does not ask for them.
func (f Filter) KeepsProblems() bool {
	hasOneEnd := (f.From == None) != (f.To == None)
	return !hasOneEnd && !f.narrowsChanges()
}

// Sufferer returns the release that a risk or a known issue must concern, or [None].
func (f Filter) Sufferer() int {
	if f.Update != nil {
		return f.To
	}
	return f.FixedAfter
}

// KeepsRepo reports whether a repository may have hits.
func (f Filter) KeepsRepo(r index.Repo) bool {
	return allows(f.Repos, r.Name) && allows(f.ImageRepos, r.Name)
}

// allows reports whether a list, unless it is nil, has one of some names.
func allows(list []string, names ...string) bool {
	return list == nil || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(list, name) })
}

func (f Filter) keeps(hit *Hit) bool {
	return f.keepsApartFromFacets(hit) && f.keepsByRepo(hit) && f.keepsByYear(hit) && f.keepsByStream(hit)
}

func (f Filter) keepsApartFromFacets(hit *Hit) bool {
	switch {
	case !allows(f.ImageRepos, hit.repos()...), f.FixedAfter != None && !hit.comesAfter(f.FixedAfter):
		return false
	case hit.IsSuspect:
		return true
	}
	isInTo := f.To == None || hit.Fix.Status(f.To) == fix.Present
	isInFrom := f.From != None && hit.Fix.Status(f.From) == fix.Present
	return isInTo && !isInFrom
}

func (f Filter) keepsByRepo(hit *Hit) bool { return allows(f.Repos, hit.repos()...) }

func (f Filter) keepsByYear(hit *Hit) bool {
	return f.Year == 0 || slices.Contains(hit.years(), f.Year)
}

func (f Filter) keepsByStream(hit *Hit) bool {
	return f.Stream == "" || slices.ContainsFunc(hit.Fix.Tracks, func(t *fix.Track) bool { return t.Stream.String() == f.Stream && hit.isOn(t) })
}

// comesAfter reports whether a release lacks the fix, and a later one has it.
func (h *Hit) comesAfter(release int) bool {
	return len(h.Fix.Tracks.LaterWithFix(release, h.Fix.Judge())) > 0
}

// repos returns the repository of a hit's match. For a note, it returns those of its fix.
func (h *Hit) repos() (names []string) {
	if h.Match != nil {
		return []string{h.Match.Repo}
	}
	for _, part := range h.Fix.Parts {
		names = append(names, part.Repo())
	}
	return distinct(names)
}

// years returns those in which the fix, or a backport of all of it, was merged.
func (h *Hit) years() (years []int) {
	for _, e := range h.Fix.Effects() {
		if !e.Undoes && !e.Partial && !e.Change.Merged.IsZero() {
			years = append(years, e.Change.Merged.Year())
		}
	}
	return distinct(years)
}

// isOn reports whether a track has the fix, or its stream's notes list the hit as a known issue.
func (h *Hit) isOn(t *fix.Track) bool {
	note := h.Found.Note
	isStreamsIssue := note != nil && note.Known && release.StreamOf(note.Release) == t.Stream
	return isStreamsIssue || h.Fix.On(t).Status == fix.Present
}

func distinct[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
