package derive

import (
	"hash/crc32"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/message"
)

func (h *History) addChange(n int32, tip Tip) {
	commit := &h.Commits[n]
	heading := commit.Heading()
	h.Changes[n] = &Change{
		Hash: commit.Hash, PR: heading.PR, Title: heading.Title, Head: heading.Head,
		Branch: tip.Branch, Default: tip.Default, Merged: commit.CommitTime, Routine: heading.Routine(commit.Author),
	}
	h.order = append(h.order, n)
	h.projects.Learn(heading.Title)
	if heading.PR != 0 {
		h.byPR[heading.PR] = append(h.byPR[heading.PR], n)
	}
}

// describe finds a change's work, topic and ids.
func (h *History) describe(n int32) {
	change := h.Changes[n]
	var undone map[int32]bool
	h.work[n], undone = h.workOf(n)
	change.Size = len(h.work[n])
	for _, commit := range h.work[n] {
		h.owners[commit] = append(h.owners[commit], n)
	}
	if topic := h.topicOf(change.Title); topic != "" {
		h.topics[n], h.byTopic[topic] = topic, append(h.byTopic[topic], n)
	}

	heading := h.Commits[n].Heading()
	change.Revert = h.projects.Revert(heading).Titled
	change.mention(h.projects.InTitle(change.Title), InTitle, dag.None, h.topics[n], true)
	change.mention(h.projects.InBranch(heading), InBranch, dag.None, h.topics[n], !change.Revert)
	for _, at := range append(slices.Clip(h.Lines.Brought[n]), n) {
		if len(h.projects.Issues(h.Commits[at].Message)) == 0 {
			continue
		}
		inner := h.Commits[at].Heading()
		topic := h.topicOf(inner.Title)
		// A revert quotes what it undoes, and a robot quotes release notes.
		claims := !undone[at] && !change.Revert
		change.mention(h.projects.InTitle(inner.Title), InCommit, at, topic, claims)
		change.mention(h.projects.InBody(inner.Body), InCommit, at, topic, claims && !change.Routine && !h.projects.Revert(inner).Titled)
	}
	change.Aside = len(change.Mentions) > 0 && h.projects.IsAside(change.Title)
	for _, id := range change.fixes(InCommit) {
		h.byIssue[id] = append(h.byIssue[id], n)
	}
}

// workOf returns the commits of a change that leave a trace: not the merges,
// nor a commit that the change itself reverts, nor that revert.
func (h *History) workOf(n int32) (work []int32, undone map[int32]bool) {
	if len(h.Commits[n].Backs) < 2 {
		return []int32{n}, nil
	}
	brought := h.Lines.Brought[n]
	isInside := func(commit int32) bool {
		_, found := slices.BinarySearch(brought, commit)
		return found
	}
	for _, at := range slices.Backward(brought) {
		if undone[at] {
			continue
		}
		for _, target := range h.revertedBy(at, isInside) {
			if isInside(target) {
				if undone == nil {
					undone = map[int32]bool{}
				}
				undone[at], undone[target] = true, true
			}
		}
		if !undone[at] && len(h.Commits[at].Backs) < 2 {
			work = append(work, at)
		}
	}
	slices.Reverse(work)
	return work, undone
}

// mention records claims. Places come in order of weight, and what the title or
// the branch says of an id stands, even if it is only a mention.
func (c *Change) mention(claims []message.Claim, place Place, commit int32, topic string, mayFix bool) {
	for _, claim := range claims {
		m := Mention{claim.ID, place, claim.Fix && mayFix, commit, crc32.ChecksumIEEE([]byte(topic))}
		switch i := slices.IndexFunc(c.Mentions, func(old Mention) bool { return old.ID == m.ID }); {
		case i < 0:
			c.Mentions = append(c.Mentions, m)
		case m.Fix && !c.Mentions[i].Fix && (c.Mentions[i].Place != InTitle || place == InTitle):
			c.Mentions[i] = m
		case m.Fix && place == InCommit && c.Mentions[i].Place != InCommit && c.Size == 1:
			c.Mentions[i].Topic = m.Topic
		}
	}
}

// fixes returns the ids that a change claims at a place or a weightier one.
func (c *Change) fixes(upTo Place) (ids []string) {
	for _, m := range c.Mentions {
		if m.Fix && m.Place <= upTo {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

func (h *History) topicOf(title string) string { return strings.Join(h.projects.Topic(title), " ") }

// likeness is the share of the longer topic's words that the other has too.
func likeness(a, b string) float64 {
	left, right := strings.Fields(a), strings.Fields(b)
	if len(left) < len(right) {
		left, right = right, left
	}
	return float64(shared(left, right)) / float64(max(len(left), 1))
}

// shared counts the words that are among some others.
func shared(words, others []string) (count int) {
	for _, word := range words {
		if slices.Contains(others, word) {
			count++
		}
	}
	return count
}
