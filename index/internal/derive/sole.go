package derive

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/ids"
)

// byTitle finds the change with the same title, if that says enough and stands once on each branch.
func (h *History) byTitle(n int32) []Link {
	topic := strings.TrimPrefix(strings.TrimPrefix(h.topics[n], "reapply "), "re apply ")
	if h.Changes[n].Routine || !isDistinctive(topic) {
		return nil
	}
	of, ok := h.soleOriginal(n, h.byTopic[topic])
	if !ok {
		return nil
	}
	l := Link{By: n, Of: of, Evidence: SameTitle}
	if change, original := h.Changes[n], h.Changes[of]; !namesCVE(topic) {
		l.Partial, l.Adds = dropsCVEs(change, original), dropsCVEs(original, change)
	}
	return []Link{l}
}

// isDistinctive reports whether two changes can hardly have a topic by chance.
func isDistinctive(topic string) bool {
	return strings.Count(topic, " ") >= 2 && len(topic) >= 16 && !isChore(topic)
}

// isChore reports whether a topic is an update that does not say to what: on
// another branch the same words bring other content.
func isChore(topic string) bool {
	verb, _, _ := strings.Cut(topic, " ")
	return slices.Contains([]string{"bump", "bumping", "update", "updating", "sync", "synchronize", "vendor", "rebase", "merge", "upgrade"}, verb) &&
		strings.Count(topic, " ") < 4 && !strings.Contains(topic, ".") && !namesCVE(topic)
}

func isVulnerability(id string) bool { return ids.KindOf(id).IsVulnerability() }

func namesCVE(topic string) bool { return strings.Contains(topic, "cve 20") }

// byID joins changes that fix one id, if each is its branch's only one to.
func (h *History) byID(n int32) (links []Link) {
	change := h.Changes[n]
	if change.Size > Bulk {
		return nil
	}
	for _, m := range change.Mentions {
		if !m.Fix && m.Place != InBranch {
			continue
		}
		of, ok := h.soleOriginal(n, h.byIssue[m.ID])
		if !ok || h.Changes[of].Revert != change.Revert || slices.ContainsFunc(links, func(l Link) bool { return l.Of == of }) {
			continue
		}
		need := 0.0
		switch {
		case h.Lines.Precedes(of, n): // what follows a revert is as often another approach
			need = alike
		case !m.Fix: // a backport's branch is often named for its original's bug
			need = related
		case ids.KindOf(m.ID) == ids.JiraTask: // a story's id, unlike a bug's, also stands on unrelated work
			need = related
		}
		if original := h.Changes[of]; likeness(h.topics[n], h.topics[of]) >= need {
			links = append(links, Link{By: n, Of: of, Evidence: SameIssue, Partial: fixesMoreThan(original, change) || original.Size > Bulk, Adds: fixesMoreThan(change, original)})
		}
	}
	return links
}

// fixesMoreThan reports whether a change fixes something that another does not. Of
// its title's ids only CVEs count, for each branch has bugs of its own.
func fixesMoreThan(change, other *Change) bool {
	theirs := other.fixes()
	return slices.ContainsFunc(change.Mentions, func(m Mention) bool {
		counts := m.Place == InCommit || isVulnerability(m.ID)
		return m.Fix && counts && !slices.Contains(theirs, m.ID)
	})
}

// dropsCVEs reports whether a change lists its CVEs, and lacks one of another's.
func dropsCVEs(change, other *Change) bool {
	own := change.fixes()
	return slices.ContainsFunc(own, isVulnerability) &&
		slices.ContainsFunc(other.fixes(), func(id string) bool { return isVulnerability(id) && !slices.Contains(own, id) })
}

// soleOriginal picks the original of n from a group of changes with something in
// common, provided that no branch has two of them in force. Of several attempts
// on one branch, it picks the last that was merged before n.
func (h *History) soleOriginal(n int32, group []int32) (best int32, ok bool) {
	if len(group) > 2*Bulk {
		return 0, false
	}
	for i, of := range group {
		for _, earlier := range group[:i] {
			if h.Lines.Precedes(earlier, of) && !h.linked(of, earlier) && !h.mayBeBackportOf(of, earlier) {
				return 0, false
			}
		}
		mayBeOriginal := h.mayBeBackportOf(n, of) && !h.onlyFirstIsRevert(n, of) && h.mergedClose(n, of)
		if !mayBeOriginal {
			continue
		}
		if !ok || h.isLikelierOriginal(n, of, best) {
			best, ok = of, true
		}
	}
	return best, ok
}

// isLikelierOriginal compares a candidate for the original of change n with the best earlier one.
func (h *History) isLikelierOriginal(n, candidate, best int32) bool {
	merged, line := h.Changes[n].Merged, h.Lines.Line
	if line[candidate] == line[best] {
		return h.Changes[candidate].Merged < merged // a later attempt
	}
	// Nobody backports what was taken out long ago. A change that each branch makes
	// for itself, under one title, is better linked to its like on another branch.
	isStale := func(of int32) bool { return line[of] != line[n] && h.wasRevertedBy(of, merged-review) }
	if isStale(candidate) != isStale(best) {
		return isStale(best)
	}
	return line[candidate] < line[best]
}

// wasRevertedBy reports whether all of a change stood reverted on its own branch at some time.
func (h *History) wasRevertedBy(of int32, time int64) bool {
	return slices.ContainsFunc(h.Changes[of].Links, func(l Link) bool {
		undoesAll := l.Of == of && l.Evidence.IsRevert() && !l.Partial && h.Lines.Line[l.By] == h.Lines.Line[of]
		return undoesAll && l.By > of && h.Changes[l.By].Merged < time && !h.wasRevertedBy(l.By, time)
	})
}

func (h *History) mergedClose(a, b int32) bool {
	apart := h.Changes[a].Merged - h.Changes[b].Merged
	return -window < apart && apart < window
}
