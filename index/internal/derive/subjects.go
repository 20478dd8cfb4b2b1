package derive

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
)

// maxListed is how many subjects a squash can list and still be one piece of work.
// A longer list is mostly that of a branch which was merged into it.
const maxListed = 25

// subjectsOf returns the subjects of a change's commits. Those of a squash are the ones that it lists.
func (h *History) subjectsOf(n int32) (subjects []string) {
	for _, commit := range h.work[n] {
		heading := h.Commits[commit].Heading()
		listed := message.ListedSubjects(heading.Body)
		if commit == n && len(listed) > 0 {
			return listed
		}
		subjects = append(subjects, heading.Title)
	}
	return subjects
}

// ships reports whether a commit with a subject changes what a release does, as far as the subject tells.
func (h *History) ships(subject string) bool {
	return !h.projects.IsUpkeep(subject) && !h.projects.IsGenerated(subject) && !message.IsHousekeeping(subject)
}

// mainTopics returns the topics of the subjects that make a change what it is:
// those that ship or, if none does, all.
func (h *History) mainTopics(n int32) (topics []string) {
	subjects := h.subjectsOf(n)
	if len(subjects) > maxListed {
		return nil
	}
	if len(subjects) > 1 { // a sole subject is the main one, whether or not it ships
		shipping := slices.DeleteFunc(slices.Clone(subjects), func(s string) bool { return !h.ships(s) })
		if len(shipping) > 0 {
			subjects = shipping
		}
	}
	for _, subject := range subjects {
		topics = append(topics, h.topicOf(subject))
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// indexSubjects files each person's change under its main topics, and under its time.
func (h *History) indexSubjects() {
	h.mainTopicsOf, h.byMainTopic = make([][]string, len(h.Commits)), map[string][]int32{}
	for _, n := range h.order {
		if h.Changes[n].Routine || h.Changes[n].Size > maxListed {
			continue
		}
		h.mainTopicsOf[n], h.byTime = h.mainTopics(n), append(h.byTime, n)
		for _, topic := range h.mainTopicsOf[n] {
			h.byMainTopic[topic] = append(h.byMainTopic[topic], n)
		}
	}
	slices.SortStableFunc(h.byTime, func(a, b int32) int { return int(h.Changes[a].Merged - h.Changes[b].Merged) })
}

// bySubjects finds the changes all of whose main subjects change n has too. A
// squash or a pick by hand loses the commits' authorship, but keeps their words.
func (h *History) bySubjects(n int32) (links []Link) {
	lacks := func(topic string) bool { return !slices.Contains(h.mainTopicsOf[n], topic) }
	var matched []string
	for _, topic := range h.mainTopicsOf[n] {
		if !isDistinctive(topic) {
			continue
		}
		of, ok := h.soleOriginal(n, h.byMainTopic[topic])
		if !ok || slices.ContainsFunc(h.mainTopicsOf[of], lacks) {
			continue
		}
		// Two people may both write a short subject, such as "handle nil pointers".
		isLong := len(strings.Fields(strings.Join(h.mainTopicsOf[of], " "))) >= 6
		if isLong || h.shareAuthor(n, of) {
			links, matched = withNew(links, []Link{{By: n, Of: of, Evidence: SameSubjects}}), append(matched, h.mainTopicsOf[of]...)
		}
	}
	hasOwn := slices.ContainsFunc(h.mainTopicsOf[n], func(topic string) bool { return !slices.Contains(matched, topic) })
	for i, l := range links {
		links[i].Adds = hasOwn && !h.sameFix(n, l.Of)
	}
	return links
}

// shareAuthor reports whether one person wrote a commit of each of two changes.
func (h *History) shareAuthor(a, b int32) bool {
	name := func(commit int32) string {
		name, _, _ := strings.Cut(h.Commits[commit].Author, " <")
		return name
	}
	return slices.ContainsFunc(h.work[a], func(one int32) bool {
		return !message.IsRobot(name(one)) && slices.ContainsFunc(h.work[b], func(other int32) bool { return name(one) == name(other) })
	})
}

// onlyAdapts reports whether the commits that a backport adds to its originals only
// fit those to the branch. They do not if one of them is what the title is about:
// then the copied ones merely prepare for a fix of the backport's own.
func (h *History) onlyAdapts(n int32, links []Link) bool {
	if len(links) == 0 || slices.ContainsFunc(links, func(l Link) bool { return !l.Adds || l.Evidence == SameIssue || l.Evidence == SameTitle }) {
		return false
	}
	copied, own := h.splitSubjects(n, links)
	title := contentWords(h.topics[n])
	nearest := func(subjects []string) (most int) {
		for _, subject := range subjects {
			most = max(most, sharedWords(title, contentWords(h.topicOf(subject))))
		}
		return most
	}
	isSupport := func(subject string) bool {
		return !h.ships(subject) || message.Adapts(subject) || message.UpdatesDependency(subject)
	}
	further := slices.DeleteFunc(slices.Clone(own), isSupport)
	switch {
	case len(own) == 0, slices.ContainsFunc(own, func(subject string) bool { return namesCVE(h.topicOf(subject)) }):
		return false
	case slices.ContainsFunc(own, h.ships) && !slices.ContainsFunc(copied, h.ships):
		return false
	case len(further) > 0:
		return len(further) <= len(copied) && nearest(copied) > nearest(own)
	}
	return len(own) <= len(copied)+3 && nearest(copied) >= nearest(own)
}

// splitSubjects tells the subjects that a change has from its originals from those of its own.
func (h *History) splitSubjects(n int32, links []Link) (copied, own []string) {
	subjects := h.subjectsOf(n)
	for i, subject := range subjects {
		isCopy := func(l Link) bool {
			if len(l.Pairs) == 0 || len(subjects) != len(h.work[n]) {
				return slices.Contains(h.mainTopicsOf[l.Of], h.topicOf(subject))
			}
			return l.copies(h.work[n][i])
		}
		if slices.ContainsFunc(links, isCopy) {
			copied = append(copied, subject)
		} else {
			own = append(own, subject)
		}
	}
	return copied, own
}
