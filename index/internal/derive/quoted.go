package derive

import (
	"slices"

	"github.com/reldex/reldex/index/internal/message"
)

// demoteRepeatedIDs turns a change's claim into a mention if it only repeats a subject
// that its branch has already. A squash lists the subjects of all that was merged
// into its own branch, and a sync may bring an old commit again.
func (h *History) demoteRepeatedIDs(n int32) {
	change := h.Changes[n]
	for i, m := range change.Mentions {
		if m.Fix && m.Place == InCommit && h.onlyRepeats(n, m) {
			change.Mentions[i].Fix = false
		}
	}
}

func (h *History) onlyRepeats(n int32, m Mention) bool {
	earlier := slices.DeleteFunc(slices.Clone(h.byIssue[m.ID]), func(of int32) bool { return !h.Lines.Precedes(of, n) || h.undoneBefore(of, n) })
	if len(earlier) == 0 {
		return false
	}
	commit := &h.Commits[m.Commit]
	listed := slices.DeleteFunc(message.ListedSubjects(commit.Heading().Body), func(subject string) bool {
		return !slices.Contains(h.projects.InTitle(subject), message.NamedID{ID: m.ID, Fix: true})
	})
	if len(listed) == 0 { // a commit of its own names the id: is it a copy?
		return slices.ContainsFunc(earlier, func(of int32) bool {
			return slices.ContainsFunc(h.work[of], func(old int32) bool {
				return h.Commits[old].AuthorTime == commit.AuthorTime && h.commitLikeness(old, m.Commit) == 1
			})
		})
	}
	var merged []string
	for _, of := range earlier {
		for _, subject := range append(h.subjectsOf(of), h.Changes[of].Title) {
			merged = append(merged, h.topicOf(subject))
		}
	}
	return !slices.ContainsFunc(listed, func(subject string) bool { return !slices.Contains(merged, h.topicOf(subject)) })
}
