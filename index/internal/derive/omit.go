package derive

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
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

// narrowedToPairs returns a link that vouches for no more than its pairs. A backport that
// has a commit which ships does not need the original's tests or generated files.
func (h *History) narrowedToPairs(l Link) Link {
	unpaired := h.unpaired(l)
	if h.Changes[l.Of].Size > Bulk {
		l.Partial = l.Partial || len(unpaired) > 0
		return l
	}
	if slices.ContainsFunc(l.Pairs, func(p Pair) bool { return h.commitShips(p.Of) }) {
		unpaired = slices.DeleteFunc(unpaired, func(commit int32) bool { return !h.commitShips(commit) })
	}
	l.Partial, l.Omits = l.Partial || len(unpaired) > 0, unpaired
	return l
}

func (h *History) commitShips(commit int32) bool { return h.ships(h.Commits[commit].Heading().Title) }

// saysItIsPartial reports whether a backport's title says that it is not the whole
// fix: it is a partial backport, or shares only the bug and is for its tests.
func (h *History) saysItIsPartial(l Link) bool {
	change, original := h.Changes[l.By], h.Changes[l.Of]
	saysPartial := message.PicksPart(change.Title) && !message.PicksPart(original.Title)
	onlyTests := l.Evidence == SameIssue && change.Aside && !original.Aside
	return saysPartial || onlyTests
}

// leftOut returns the commits of an original that a backport under the same title
// surely lacks. Own are the backport's commits that copy nothing: if one of them
// ships, it may be any of the others rewritten, so nothing is surely lacking. Nor
// is a commit that the backport quotes, as a squash does, or one that does not ship.
func (h *History) leftOut(l Link, own []int32) []int32 {
	matters := h.commitShips
	if !slices.ContainsFunc(h.work[l.Of], matters) { // then the tests are the fix
		matters = func(int32) bool { return true }
	}
	if slices.ContainsFunc(own, matters) {
		return nil
	}
	return slices.DeleteFunc(h.unpaired(l), func(commit int32) bool {
		subject := h.Commits[commit].Heading().Title
		return !matters(commit) || slices.ContainsFunc(h.work[l.By], func(copied int32) bool {
			lines := strings.Split(h.Commits[copied].Heading().Body, "\n")
			return slices.ContainsFunc(lines, func(line string) bool { return strings.Trim(line, "*- \r") == subject })
		})
	})
}
