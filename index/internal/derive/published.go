package derive

import (
	"slices"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/message"
)

// Published describes an entry of a published changelog, whose title is led by its ids.
func Published(commit Commit, pr int, from, to string) *Change {
	heading := message.Heading{PR: pr, Title: commit.Message}
	var none message.Projects
	change := &Change{
		Hash: commit.Hash, PR: pr, Title: heading.Title, Merged: commit.CommitTime, Size: 1,
		Routine: heading.Routine(""), Revert: none.Revert(heading).Titled, Aside: none.IsAside(heading.Title), From: from, To: to,
	}
	change.mention(none.InTitle(change.Title), InTitle, dag.None, change.Title, true)
	return change
}

// LinkPublished links each published revert to the entries and changes before
// it that it names. Entries are the last of the history's changes.
func (h *History) LinkPublished(first int32) {
	for n := first; int(n) < len(h.Changes); n++ {
		if entry := h.Changes[n]; entry != nil {
			if topic := h.topicOf(entry.Title); topic != "" {
				h.byTopic[topic] = append(h.byTopic[topic], n)
			}
			h.byPR[entry.PR] = append(h.byPR[entry.PR], n)
			for _, id := range entry.fixes() {
				h.byIssue[id] = append(h.byIssue[id], n)
			}
		}
	}
	for n := first; int(n) < len(h.Changes); n++ {
		entry := h.Changes[n]
		if entry == nil || !entry.Revert {
			continue
		}
		revert := h.projects.Revert(message.Heading{Title: entry.Title})
		isLater := func(of int32) bool { return h.Changes[of].PR >= entry.PR }
		var named []int32
		for _, title := range revert.Titles() {
			named = append(named, h.byTopic[h.topicOf(title)]...)
		}
		named = slices.DeleteFunc(named, isLater)
		if len(named)+len(revert.ByTitle) == 0 {
			for _, issue := range h.projects.Issues(entry.Title) {
				named = append(named, slices.DeleteFunc(h.fixersOf(issue.ID), isLater)...)
			}
		}
		for _, pr := range revert.ByTitle {
			if pr != 0 && pr != entry.PR {
				named = append(named, h.byPR[pr]...)
			}
		}
		slices.Sort(named)
		for _, of := range slices.Compact(named) {
			h.link(Link{By: n, Of: of, Evidence: RevertTitle, Partial: revert.Partial})
		}
	}
}
