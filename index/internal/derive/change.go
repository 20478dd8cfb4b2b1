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
	h.work[n], change.Undone, undone = h.workOf(n)
	change.Size = len(h.work[n])
	for _, commit := range h.work[n] {
		h.owners[commit] = append(h.owners[commit], n)
	}
	for _, commit := range h.Lines.Brought[n] {
		if len(h.Commits[commit].Backs) > 1 {
			h.mergeOwners[commit] = append(h.mergeOwners[commit], n)
		}
	}
	if topic := h.topicOf(change.Title); topic != "" {
		h.topics[n], h.byTopic[topic] = topic, append(h.byTopic[topic], n)
	}

	heading := h.Commits[n].Heading()
	change.Revert = h.projects.Revert(heading).Titled
	change.mention(h.projects.InTitle(change.Title), InTitle, dag.None, h.topics[n], !change.cancelsOut())
	change.mention(h.projects.InBranch(heading), InBranch, dag.None, h.topics[n], !change.Revert && !change.cancelsOut())
	for _, at := range append(slices.Clip(h.Lines.Brought[n]), n) {
		if len(h.projects.Issues(h.Commits[at].Message)) == 0 {
			continue
		}
		inner := h.Commits[at].Heading()
		topic := h.topicOf(inner.Title)
		// A revert quotes what it undoes, and a robot quotes release notes.
		claims := !undone[at] && !change.Revert
		ships := len(h.Commits[at].Backs) < 2 && !h.projects.IsUpkeep(inner.Title)
		record := func(named []message.NamedID, mayFix bool) {
			change.mention(named, InCommit, at, topic, mayFix)
			if mayFix && ships {
				change.mentionAgain(named, at, topic)
			}
		}
		record(h.projects.InTitle(inner.Title), claims)
		record(h.projects.InBody(inner.Body), claims && !change.Routine && !h.projects.Revert(inner).Titled)
	}
	change.Aside = len(change.Mentions) > 0 && h.projects.IsAside(change.Title)
	for _, id := range change.fixes() {
		h.byIssue[id] = append(h.byIssue[id], n)
	}
}

// workOf returns the commits of a change that leave a trace: not the merges, nor a
// commit that the change itself reverts, nor that revert. It also returns the
// reverted commits, and the set of those together with their reverts.
func (h *History) workOf(n int32) (work, reverted []int32, undone map[int32]bool) {
	if len(h.Commits[n].Backs) < 2 {
		return []int32{n}, nil, nil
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
				// Under another subject, as "Address the review", it may do more than revert.
				undone[at] = h.projects.Revert(h.Commits[at].Heading()).Titled || strings.HasPrefix(h.Commits[at].Message, "Reapply ")
				undone[target], reverted = true, append(reverted, target)
			}
		}
		if !undone[at] && len(h.Commits[at].Backs) < 2 {
			work = append(work, at)
		}
	}
	slices.Reverse(work)
	return work, reverted, undone
}

// cancelsOut reports whether a change reverts all that it brings.
func (c *Change) cancelsOut() bool { return c.Size == 0 && len(c.Undone) > 0 }

// mention records claims. Places come in order of weight, and what the title
// says of an id stands, even if it is only a mention.
func (c *Change) mention(claims []message.NamedID, place Place, commit int32, topic string, mayFix bool) {
	for _, claim := range claims {
		m := Mention{claim.ID, place, claim.Fix && mayFix, commit, crc32.ChecksumIEEE([]byte(topic))}
		i := slices.IndexFunc(c.Mentions, func(old Mention) bool { return old.ID == m.ID })
		if i < 0 {
			c.Mentions = append(c.Mentions, m)
			continue
		}
		mayOverrule := c.Mentions[i].Place != InTitle || place == InTitle
		switch {
		case m.Fix && !c.Mentions[i].Fix && mayOverrule:
			c.Mentions[i] = m
		case m.Fix && place == InCommit && c.Mentions[i].Place != InCommit && c.Size == 1:
			c.Mentions[i].Topic = m.Topic
		}
	}
}

// mentionAgain records a further commit's claim to an id that only commits name.
// If two commits of a change say "Fixes: OCPBUGS-1", the fix is both of them.
func (c *Change) mentionAgain(claims []message.NamedID, commit int32, topic string) {
	for _, claim := range claims {
		has := func(is func(Mention) bool) bool {
			return slices.ContainsFunc(c.Mentions, func(m Mention) bool { return m.ID == claim.ID && m.Fix && is(m) })
		}
		if claim.Fix && has(func(m Mention) bool { return m.Place == InCommit }) && !has(func(m Mention) bool { return m.Commit == commit }) {
			c.Mentions = append(c.Mentions, Mention{claim.ID, InCommit, true, commit, crc32.ChecksumIEEE([]byte(topic))})
		}
	}
}

// fixes returns the ids that a change claims to fix.
func (c *Change) fixes() (ids []string) {
	for _, m := range c.Mentions {
		if m.Fix && !slices.Contains(ids, m.ID) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// fixesInTitle reports whether a change's title claims to fix an id.
func (c *Change) fixesInTitle(id string) bool {
	return slices.ContainsFunc(c.Mentions, func(m Mention) bool { return m.ID == id && m.Fix && m.Place == InTitle })
}

// topicOf returns the topic of a title. It remembers each, for a title is mostly
// also that of a commit, and of its backports. All projects must have been learnt.
func (h *History) topicOf(title string) string {
	topic, known := h.titleTopics[title]
	if !known {
		topic = strings.Join(h.projects.Topic(title), " ")
		h.titleTopics[title] = topic
	}
	return topic
}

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
