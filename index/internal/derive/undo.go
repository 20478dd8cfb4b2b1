package derive

import (
	"slices"
	"sync"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/message"
)

// quotedSubjects returns, for each subject that a revert quotes, the commits
// that have it, in order.
func quotedSubjects(commits []Commit) map[string][]int32 {
	found := map[string][]int32{}
	for i := range commits {
		if subject, ok := message.RevertedSubject(commits[i].Message); ok {
			found[message.Subject(subject)] = nil
		}
	}
	for i := range commits {
		subject := message.Subject(commits[i].Message)
		if earlier, quoted := found[subject]; quoted {
			found[subject] = append(earlier, int32(i))
		}
	}
	return found
}

// revertedBy returns the commits that a commit says it reverts. If its hashes
// lead nowhere, as after a rebase, that is the last eligible commit before it
// with the subject that it quotes, to the letter if there is one. With a merge go the commits that it merged.
func (h *History) revertedBy(commit int32, eligible func(int32) bool) (targets []int32) {
	text := h.Commits[commit].Message
	for _, hash := range message.RevertedCommits(text) {
		if target, known := h.find(hash); known {
			targets = append(append(targets, target), h.merged(target)...)
		}
	}
	if subject, ok := message.RevertedSubject(text); ok && len(targets) == 0 {
		sameSubject := h.bySubject[message.Subject(subject)]
		before, _ := slices.BinarySearch(sameSubject, commit)
		for _, target := range slices.Backward(sameSubject[max(0, before-maxCandidates):before]) {
			if exact := message.FirstLine(h.Commits[target].Message) == subject; exact && eligible(target) {
				return []int32{target}
			} else if len(targets) == 0 && eligible(target) {
				targets = []int32{target}
			}
		}
	}
	return targets
}

// merged returns the commits that a merge inside a change brought to its first parent.
func (h *History) merged(merge int32) (commits []int32) {
	if h.Changes[merge] != nil || len(h.Commits[merge].Backs) < 2 {
		return nil
	}
	had := h.graph.Ancestors(h.graph.FirstParent(merge))
	for at, has := range h.graph.Ancestors(merge)[:merge] {
		if has && !had[at] {
			commits = append(commits, int32(at))
		}
	}
	return commits
}

// changesHolding returns the changes that a revert of a commit takes from.
func (h *History) changesHolding(commit int32) []int32 {
	if h.Changes[commit] != nil {
		return []int32{commit}
	}
	if len(h.Commits[commit].Backs) < 2 {
		return h.owners[commit]
	}
	return h.mergeOwners[commit]
}

// revertsByCommits follows the reverts among the commits of a change's work.
func (h *History) revertsByCommits(n int32) (links []Link) {
	behind := func(of int32) bool { return h.Lines.Precedes(of, n) }
	var byAuthor map[string][]int32
	for _, commit := range h.work[n] {
		for _, target := range h.revertedBy(commit, func(target int32) bool { return slices.ContainsFunc(h.owners[target], behind) }) {
			if byAuthor == nil {
				byAuthor = h.rebasedWork(n)
			}
			if h.replaces(byAuthor[h.Commits[target].Author], target) {
				continue
			}
			owners := h.changesHolding(target)
			// The change on this line is meant; failing that, the revert is itself a copy.
			if i := slices.IndexFunc(owners, behind); i >= 0 {
				owners = owners[i:]
			}
			if len(owners) > 0 && owners[0] != n {
				links = addPair(links, Link{By: n, Of: owners[0], Evidence: RevertTrailer}, Pair{commit, target})
			}
		}
	}
	for i, l := range links {
		links[i].Partial = len(h.unpaired(l)) > 0
	}
	return links
}

// rebasedWork groups what a rebase brought in by author. It is empty for any other change.
func (h *History) rebasedWork(n int32) map[string][]int32 {
	byAuthor := map[string][]int32{}
	if h.Changes[n].Size > Bulk {
		for _, commit := range h.Lines.Brought[n] {
			author := h.Commits[commit].Author
			byAuthor[author] = append(byAuthor[author], commit)
		}
	}
	return byAuthor
}

// replaces reports whether one of an author's commits in a rebase is a version of
// one that the rebase reverts. That is how a fork trades its patch for upstream's.
// Upstream's version may be reworded. If it is much reworded and descends from the
// patch, it is taken for the author's later work instead.
func (h *History) replaces(commits []int32, target int32) bool {
	later := sync.OnceValue(func() dag.Descendants { return h.graph.Descendants(target) })
	return slices.ContainsFunc(commits[:min(len(commits), maxCandidates)], func(commit int32) bool {
		likeness := h.commitLikeness(commit, target)
		if likeness < related || h.projects.Revert(h.Commits[commit].Heading()).Titled {
			return false
		}
		return likeness >= alike || !later().Has(commit)
	})
}
