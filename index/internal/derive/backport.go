package derive

import (
	"slices"
	"strings"
)

const (
	// alike is the likeness from which two titles, on changes that other
	// evidence joins, are taken for those of one and the same fix.
	alike = 0.6
	// related is the likeness that rules out a coincidence.
	related = 0.25
	// window is how many seconds apart a title or an id alone can join two changes.
	window = 2 * 365 * 24 * 60 * 60
)

// linkBackports links each change to those that it carries, by the surest
// evidence that there is for it.
func (h *History) linkBackports() {
	twins := make(map[authorship][]int32, len(h.owners))
	for at, commit := range h.Commits {
		if len(h.owners[int32(at)]) > 0 {
			key := authorship{commit.Author, commit.AuthorTime}
			twins[key] = append(twins[key], int32(at))
		}
	}
	for _, n := range h.order {
		if h.Changes[n].cancelsOut() {
			continue
		}
		prs, sure := h.Commits[n].Heading().PickedFrom()
		var links []Link
		if sure {
			links = h.byRobot(n, prs[0])
		}
		if len(links) == 0 {
			links = h.byCommits(n, twins)
		}
		if len(links) == 0 {
			links = h.byName(n, prs)
		}
		if !slices.ContainsFunc(links, func(l Link) bool { return !l.Partial && !l.Adds }) {
			links = h.byTitle(n, links)
		}
		if len(links) == 0 {
			links = h.byID(n)
		}
		for _, l := range links {
			if h.ownsUpToLess(l) {
				l = h.lacking(l)
			}
			h.link(l)
		}
	}
}

// mayCarry reports whether change n can be a copy of another: one on a branch
// that fixes flow from, or one behind n that has been reverted since.
func (h *History) mayCarry(n, of int32) bool {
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
				if a, b := &h.Commits[commit], &h.Commits[original]; a.AuthorTime == b.AuthorTime && h.commitLikeness(commit, original) > alike {
					l.Pairs = append(l.Pairs, Pair{commit, original})
				}
			}
		}
		if h.linked(n, of) || len(l.Pairs) == 0 && likeness(h.topics[n], h.topics[of]) < related {
			continue
		}
		// A robot drops only what the branch has already. People use its name, and edit its work.
		untouched := h.Commits[n].Heading().ByRobot() && likeness(h.topics[n], h.topics[of]) >= alike && len(h.Changes[n].Undone) == 0
		if !untouched && len(l.Pairs) > 0 && h.Changes[of].Size <= Bulk {
			own := slices.DeleteFunc(slices.Clone(h.work[n]), func(commit int32) bool {
				return slices.ContainsFunc(l.Pairs, func(p Pair) bool { return p.By == commit })
			})
			l.Omits = h.leftOut(l, own)
		}
		return []Link{l}
	}
	return nil
}

// byName follows words such as "backport of #12". The number may be another
// repository's, so the titles must be related, or have no words to compare.
func (h *History) byName(n int32, prs []int) (links []Link) {
	for _, pr := range prs {
		for _, of := range h.byPR[pr] {
			agrees := likeness(h.topics[n], h.topics[of]) >= related || len(strings.Fields(h.topics[n])) < 2 && h.near(n, of)
			if agrees && h.mayCarry(n, of) && !slices.ContainsFunc(links, func(l Link) bool { return l.Of == of }) {
				links = append(links, Link{By: n, Of: of, Evidence: PickNamed})
			}
		}
	}
	return links
}
