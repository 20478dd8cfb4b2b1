package derive

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
)

const (
	// alike is the likeness from which two titles, on changes that other
	// evidence joins, are taken for those of one and the same fix.
	alike = 0.6
	// related is the likeness that rules out a coincidence.
	related = 0.25
	// window is how many seconds apart a title or an id alone can join two changes.
	window = 2 * 365 * day
	day    = 24 * 60 * 60
)

// linkBackports links each change to those that it carries.
func (h *History) linkBackports() {
	h.indexAuthorships()
	h.indexSubjects()
	for _, n := range h.order {
		if h.Changes[n].cancelsOut() {
			continue
		}
		links := h.originalsOf(n)
		h.Changes[n].Adapted = h.onlyAdapts(n, links)
		for _, l := range links {
			if h.saysItIsPartial(l) {
				l = h.narrowedToPairs(l)
			}
			h.link(l)
		}
	}
}

// originalsOf tries each kind of evidence, the surest first. A kind that reads
// only words is tried while no link accounts for all of the change.
func (h *History) originalsOf(n int32) (links []Link) {
	prs, byRobot := h.Commits[n].Heading().PickedFrom()
	if byRobot {
		links = h.byRobot(n, prs[0])
	}
	if len(links) == 0 {
		links = h.byCommits(n)
	}
	if len(links) == 0 {
		links = h.byName(n, prs)
	}
	if !hasWholeOriginal(links) {
		links = withNew(links, h.byTitle(n))
	}
	if len(links) == 0 {
		links = h.byID(n)
	}
	if !hasWholeOriginal(links) {
		links = withNew(links, h.bySubjects(n))
	}
	if !hasWholeOriginal(links) {
		links = withNew(links, h.bySimilarTitle(n))
	}
	return links
}

// hasWholeOriginal reports whether one of a change's links is to the very same fix.
func hasWholeOriginal(links []Link) bool {
	return slices.ContainsFunc(links, func(l Link) bool { return !l.Partial && !l.Adds })
}

// withNew appends the links to changes that no earlier link leads to.
func withNew(links, more []Link) []Link {
	for _, l := range more {
		if !slices.ContainsFunc(links, func(old Link) bool { return old.Of == l.Of }) {
			links = append(links, l)
		}
	}
	return links
}

// mayBeBackportOf reports whether change n can be a copy of another: one on a branch
// that fixes flow from, or one behind n that has been reverted since.
func (h *History) mayBeBackportOf(n, of int32) bool {
	if h.linked(n, of) {
		return false
	}
	if h.Lines.Precedes(of, n) {
		return slices.ContainsFunc(h.Changes[of].Links, func(l Link) bool {
			return l.Of == of && l.Evidence.IsRevert() && h.Lines.Precedes(l.By, n)
		})
	}
	return h.Lines.Line[of] < h.Lines.Line[n]
}

// onlyFirstIsRevert reports whether change n takes something away, and another does not. A
// revert has the words, the numbers and even the branch's name of what it undoes,
// so none of those can make it a backport of that.
func (h *History) onlyFirstIsRevert(n, of int32) bool { return h.takesAway(n) && !h.takesAway(of) }

// takesAway reports whether a change is a revert, other than of a revert.
func (h *History) takesAway(n int32) bool {
	change := h.Changes[n]
	for _, l := range change.Links {
		saysSo := change.Revert || l.Evidence == RevertBranch
		if saysSo && l.By == n && l.Evidence.IsRevert() && h.Changes[l.Of].Merged < change.Merged {
			return !h.takesAway(l.Of)
		}
	}
	depth := message.RevertDepth(change.Title)
	restores := depth > 0 && depth%2 == 0
	return change.Revert && !restores
}

func (h *History) linked(a, b int32) bool {
	return a == b || slices.ContainsFunc(h.Changes[a].Links, func(l Link) bool { return l.By == b || l.Of == b })
}

// byRobot follows a branch named cherry-pick-N-to-…. A fork's history also has
// its upstream's numbers, so the title or a commit must agree.
func (h *History) byRobot(n int32, pr int) []Link {
	for _, of := range h.byPR[pr] {
		l := Link{By: n, Of: of, Evidence: PickBranch}
		for _, commit := range h.work[n][:min(len(h.work[n]), Bulk)] {
			for _, original := range h.work[of] {
				if h.Commits[commit].AuthorTime == h.Commits[original].AuthorTime && h.commitLikeness(commit, original) > alike {
					l.Pairs = append(l.Pairs, Pair{commit, original})
				}
			}
		}
		titlesAgree := likeness(h.topics[n], h.topics[of]) >= related && !h.onlyFirstIsRevert(n, of)
		agrees := titlesAgree || len(l.Pairs) > 0
		if h.linked(n, of) || !agrees {
			continue
		}
		// A robot drops only what the branch has already. People use its name, and edit its work.
		untouched := h.Commits[n].Heading().ByRobot() && likeness(h.topics[n], h.topics[of]) >= alike && len(h.Changes[n].Undone) == 0
		if !untouched && len(l.Pairs) > 0 && h.Changes[of].Size <= Bulk {
			own := slices.DeleteFunc(slices.Clone(h.work[n]), l.copies)
			l.Omits = h.leftOut(l, own)
		}
		return []Link{l}
	}
	return nil
}

// copies reports whether a commit of the link's By is known to be a copy.
func (l Link) copies(commit int32) bool {
	return slices.ContainsFunc(l.Pairs, func(p Pair) bool { return p.By == commit })
}

// byName follows words such as "backport of #12". The number may be another
// repository's, so the titles must be related, or have no words to compare.
func (h *History) byName(n int32, prs []int) (links []Link) {
	for _, pr := range prs {
		for _, of := range h.byPR[pr] {
			wordless := len(strings.Fields(h.topics[n])) < 2 && h.mergedClose(n, of)
			agrees := wordless || likeness(h.topics[n], h.topics[of]) >= related
			if agrees && h.mayBeBackportOf(n, of) && !h.onlyFirstIsRevert(n, of) {
				links = withNew(links, []Link{{By: n, Of: of, Evidence: PickNamed}})
			}
		}
	}
	return links
}
