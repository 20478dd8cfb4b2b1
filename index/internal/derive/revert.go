package derive

import (
	"slices"

	"github.com/reldex/reldex/index/internal/message"
)

// linkReverts links a change to those that it undoes.
func (h *History) linkReverts(n int32) {
	revert := h.projects.Revert(h.Commits[n].Heading())
	links := h.revertsByTrailer(n)
	evidence, named := RevertBranch, h.earlierPRs(n, revert.ByName)
	if len(named) == 0 {
		evidence, named = RevertTitle, h.earlierPRs(n, revert.ByTitle)
	}
	if len(named) == 0 && revert.Titled {
		if of, ok := h.quotedBy(n, revert.Quoted, len(links) == 0); ok {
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
	for _, l := range links {
		l.Partial = l.Partial || revert.Partial
		h.link(l)
	}
}

// revertsByTrailer follows the "This reverts commit" lines in a change's work.
func (h *History) revertsByTrailer(n int32) (links []Link) {
	for _, commit := range h.work[n] {
		for _, hash := range message.RevertedCommits(h.Commits[commit].Message) {
			target, known := h.find(hash)
			if !known || h.replaces(n, target) {
				continue
			}
			owners := h.owners[target]
			if h.Changes[target] != nil {
				owners = []int32{target}
			}
			// The change on this line is meant; failing that, the revert is itself a copy.
			if i := slices.IndexFunc(owners, func(of int32) bool { return h.Lines.Precedes(of, n) }); i >= 0 {
				owners = owners[i:]
			}
			if len(owners) > 0 && owners[0] != n {
				links = addPair(links, Link{By: n, Of: owners[0], Evidence: RevertTrailer}, Pair{commit, target})
			}
		}
	}
	for i, l := range links {
		links[i].Partial = !h.covers(l)
	}
	return links
}

// replaces reports whether a rebase that reverts a commit also brings its
// author's version of it. That is how a fork trades its patch for upstream's.
func (h *History) replaces(rebase, target int32) bool {
	return h.Changes[rebase].Size > Bulk && slices.ContainsFunc(h.Lines.Brought[rebase], func(commit int32) bool {
		return h.Commits[commit].Author == h.Commits[target].Author && h.commitLikeness(commit, target) >= related &&
			!h.projects.Revert(h.Commits[commit].Heading()).Titled
	})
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

// quotedBy finds the change whose title a revert quotes. If guess is set, the
// last change that fixes an id in the revert's title will do.
func (h *History) quotedBy(n int32, quoted string, guess bool) (int32, bool) {
	if of, ok := h.lastBefore(n, h.byTopic[h.topicOf(quoted)]); ok || !guess {
		return of, ok
	}
	var candidates []int32
	for _, issue := range h.projects.Issues(h.Changes[n].Title) {
		for _, of := range h.byIssue[issue.ID] {
			if slices.Contains(h.Changes[of].fixes(InTitle), issue.ID) {
				candidates = append(candidates, of)
			}
		}
	}
	slices.Sort(candidates)
	return h.lastBefore(n, candidates)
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
