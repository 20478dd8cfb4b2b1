package derive

import (
	"slices"
	"strings"
)

// recent is how many changes back a revert's own words can refer.
const recent = 100

// linkReverts links a change to those that it undoes.
func (h *History) linkReverts(n int32) {
	revert := h.projects.Revert(h.Commits[n].Heading())
	links := h.revertsByCommits(n)
	evidence, named := RevertBranch, h.earlierPRs(n, revert.ByName)
	if len(named) == 0 {
		evidence, named = RevertTitle, h.earlierPRs(n, revert.ByTitle)
	}
	if len(named) == 0 && revert.Titled {
		if of, ok := h.lastBefore(n, h.byTopic[h.topicOf(revert.Quoted)]); ok {
			named = []int32{of}
		}
	}
	for _, of := range named {
		if i := slices.IndexFunc(links, func(l Link) bool { return l.Of == of }); i >= 0 {
			// A title that quotes a one-commit change may mean the commit alone.
			links[i].Partial = links[i].Partial && evidence == RevertTitle && len(revert.ByTitle) == 0
		} else {
			links = append(links, Link{By: n, Of: of, Evidence: evidence})
		}
	}
	if len(links) == 0 && (revert.Titled || revert.Hinted) {
		// These are guesses. Only the id of a titled revert tells that all is undone.
		of, byID := h.lastFixer(n)
		ok := byID
		if !ok {
			of, ok = h.describedBy(n, revert.Quoted)
		}
		if ok && !h.undoneBefore(of, n) {
			links = []Link{{By: n, Of: of, Evidence: RevertTitle, Partial: !byID || !revert.Titled}}
		}
	}
	for _, l := range links {
		l.Partial = l.Partial || revert.Partial
		h.link(l)
	}
}

// undoneBefore reports whether a revert of all of a change is in force behind n.
func (h *History) undoneBefore(of, n int32) bool {
	return slices.ContainsFunc(h.Changes[of].Links, func(l Link) bool {
		return l.Of == of && l.Evidence.IsRevert() && !l.Partial && h.Lines.Precedes(of, l.By) && h.Lines.Precedes(l.By, n) && !h.undoneBefore(l.By, n)
	})
}

// lastFixer returns the last change behind n that fixes an id in n's title. It
// is never a revert: a guess must not bring a fix back.
func (h *History) lastFixer(n int32) (int32, bool) {
	var candidates []int32
	for _, issue := range h.projects.Issues(h.Changes[n].Title) {
		for _, of := range h.byIssue[issue.ID] {
			if c := h.Changes[of]; !c.Revert && (c.Size <= Bulk || slices.Contains(c.fixes(InTitle), issue.ID)) {
				candidates = append(candidates, of)
			}
		}
	}
	slices.Sort(candidates)
	return h.lastBefore(n, candidates)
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
	links[i].Evidence = min(links[i].Evidence, l.Evidence)
	return links
}

// covers reports whether a link's pairs take in all the work of its Of.
func (h *History) covers(l Link) bool {
	paired := func(commit int32) bool {
		return slices.ContainsFunc(l.Pairs, func(p Pair) bool { return p.Of == commit })
	}
	return paired(l.Of) || !slices.ContainsFunc(h.work[l.Of], func(commit int32) bool { return !paired(commit) })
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
