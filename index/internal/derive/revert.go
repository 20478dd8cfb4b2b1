package derive

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
)

// recent is how many changes before a revert are compared with the words of its title.
const recent = 100

// linkReverts links a change to those that it undoes.
func (h *History) linkReverts(n int32) {
	change, revert := h.Changes[n], h.projects.Revert(h.Commits[n].Heading())
	links := h.revertsByCommits(n)
	// Whatever its title, a change of nothing but reverts brings no fix of its own.
	onlyReverts := len(links) > 0 && !slices.ContainsFunc(h.work[n], func(commit int32) bool {
		return len(message.RevertedCommits(h.Commits[commit].Message)) == 0
	})
	add := func(evidence Evidence, whole bool, named []int32) {
		for _, of := range named {
			if i := slices.IndexFunc(links, func(l Link) bool { return l.Of == of }); i < 0 {
				links = append(links, Link{By: n, Of: of, Evidence: evidence})
			} else if whole {
				links[i].Partial = false
			}
		}
	}
	byName, byTitle := h.earlierPRs(n, revert.ByName), h.earlierPRs(n, revert.ByTitle)
	add(RevertBranch, true, byName)
	add(RevertTitle, true, byTitle)
	for i := 0; i < len(h.work[n]) && change.Size <= Bulk; i++ {
		add(RevertTrailer, true, h.earlierPRs(n, message.RevertedPRs(h.Commits[h.work[n][i]].Message)))
	}
	if onlyQuotes := revert.Titled && len(byName)+len(byTitle) == 0; onlyQuotes {
		for _, title := range revert.Titles() {
			if of, ok := h.lastBefore(n, h.byTopic[h.topicOf(title)]); ok {
				add(RevertTitle, false, []int32{of}) // a title that is also a commit's may mean the commit alone
			}
		}
	}
	saysSo := revert.Titled || revert.Hinted
	if saysSo && len(links) == 0 && change.Size <= Bulk {
		for _, commit := range h.work[n] {
			add(RevertTrailer, true, h.earlierPRs(n, message.PRsRevertedInProse(h.Commits[commit].Message)))
		}
	}
	if saysSo && len(links) == 0 {
		links = h.guessReverted(n, revert)
	}
	for _, l := range links {
		l.Partial = l.Partial || revert.Partial
		h.link(l)
	}
	change.Revert = change.Revert || onlyReverts
}

// guessReverted links a revert that points at nothing by its ids, or else by its
// words. Only an id in a titled revert tells that all is undone.
func (h *History) guessReverted(n int32, revert message.Revert) (links []Link) {
	targets, whole := h.lastFixers(n), revert.Titled
	if of, ok := h.describedBy(n, revert.Quoted); ok && len(targets) == 0 {
		targets, whole = []int32{of}, false
	}
	for _, of := range targets {
		if !h.undoneBefore(of, n) {
			links = append(links, Link{By: n, Of: of, Evidence: RevertTitle, Partial: !whole})
		}
	}
	return links
}

// undoneBefore reports whether a revert of all of a change is in force behind n.
func (h *History) undoneBefore(of, n int32) bool {
	return slices.ContainsFunc(h.Changes[of].Links, func(l Link) bool {
		return l.Of == of && l.Evidence.IsRevert() && !l.Partial && h.Lines.Precedes(of, l.By) && h.Lines.Precedes(l.By, n) && !h.undoneBefore(l.By, n)
	})
}

// lastFixers returns, for each id in n's title or branch, the last change behind n that fixes it.
func (h *History) lastFixers(n int32) (found []int32) {
	for _, claim := range append(h.projects.InTitle(h.Changes[n].Title), h.projects.InBranch(h.Commits[n].Heading())...) {
		if of, ok := h.lastBefore(n, h.fixersOf(claim.ID)); ok && !slices.Contains(found, of) {
			found = append(found, of)
		}
	}
	return found
}

// fixersOf returns the changes that a revert can mean by an id. None is itself a
// revert: a guess must not bring a fix back.
func (h *History) fixersOf(id string) []int32 {
	return slices.DeleteFunc(slices.Clone(h.byIssue[id]), func(of int32) bool {
		c := h.Changes[of]
		cameAlong := c.Size > Bulk && !c.fixesInTitle(id)
		return c.Revert || cameAlong
	})
}

// describedBy returns the last recent change, other than a revert, whose title
// has nearly all the words by which revert n describes what it undoes.
func (h *History) describedBy(n int32, description string) (int32, bool) {
	words := strings.Fields(h.topicOf(description))
	for steps := 0; len(words) >= 3 && steps < recent && len(h.Commits[n].Backs) > 0; steps++ {
		n -= h.Commits[n].Backs[0]
		if !h.Changes[n].Revert && 4*shared(words, strings.Fields(h.topics[n])) >= 3*len(words) {
			return n, true
		}
	}
	return 0, false
}

// addPair adds a pair to the link to l.Of, which it starts as l if need be.
func addPair(links []Link, l Link, pair Pair) []Link {
	i := slices.IndexFunc(links, func(old Link) bool { return old.Of == l.Of })
	if i < 0 {
		i, links = len(links), append(links, l)
	}
	if !slices.Contains(links[i].Pairs, pair) {
		links[i].Pairs = append(links[i].Pairs, pair)
	}
	links[i].Evidence = slices.MinFunc([]Evidence{links[i].Evidence, l.Evidence}, compareEvidence)
	return links
}

// earlierPRs returns the changes that numbers in a revert stand for: the last
// with that number on its line, else the only one, if it was merged before.
func (h *History) earlierPRs(n int32, prs []int) (found []int32) {
	for _, pr := range prs {
		all := h.byPR[pr]
		if of, ok := h.lastBefore(n, all); ok {
			found = append(found, of)
		} else if len(all) == 1 && all[0] != n && h.Changes[all[0]].Merged < h.Changes[n].Merged && pr < h.Changes[n].PR {
			found = append(found, all[0])
		}
	}
	return found
}

// lastBefore returns the last of some ordered changes that is on the line behind n.
func (h *History) lastBefore(n int32, changes []int32) (int32, bool) {
	for _, of := range slices.Backward(changes) {
		if h.Lines.Precedes(of, n) {
			return of, true
		}
	}
	return 0, false
}
