package derive

import (
	"slices"
	"strings"
)

// unpaired returns the work of a link's Of that its pairs do not take in.
func (h *History) unpaired(l Link) []int32 {
	paired := func(commit int32) bool {
		return slices.ContainsFunc(l.Pairs, func(p Pair) bool { return p.Of == commit })
	}
	if paired(l.Of) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(h.work[l.Of]), paired)
}

// leftOut returns what a backport that passes for the same fix cannot have of
// its original. Any commit may have been rewritten as one of its own, which are
// those that copy nothing, or squashed into one that quotes it. Nor does a fix
// need its tests.
func (h *History) leftOut(l Link, own []int32) []int32 {
	matters := func(commit int32) bool { return !h.projects.IsUpkeep(h.Commits[commit].Heading().Title) }
	if !slices.ContainsFunc(h.work[l.Of], matters) { // then the tests are the fix
		matters = func(int32) bool { return true }
	}
	if slices.ContainsFunc(own, matters) {
		return nil
	}
	return slices.DeleteFunc(h.unpaired(l), func(commit int32) bool {
		subject := h.Commits[commit].Heading().Title
		return !matters(commit) || slices.ContainsFunc(h.work[l.By], func(copied int32) bool {
			return strings.Contains(h.Commits[copied].Heading().Body, subject)
		})
	})
}
