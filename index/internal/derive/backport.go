package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
)

const (
	// alike is the likeness from which two titles, on changes that other
	// evidence joins, are taken for those of one and the same fix.
	alike = 0.6
	// related is the likeness that rules out a coincidence.
	related = 0.25
	// window is how many seconds apart a title or an id alone can join two changes.
	window = 2 * 365 * 24 * 60 * 60
)

// authorship survives a cherry-pick.
type authorship struct {
	author string
	time   int64
}

// linkBackports links each change to those that it carries, by the surest
// evidence that there is for it.
func (h *History) linkBackports() {
	twins := make(map[authorship][]int32, len(h.owners))
	for at, commit := range h.Commits {
		if len(h.owners[int32(at)]) > 0 {
			key := authorship{commit.Author, commit.AuthorTime}
			twins[key] = append(twins[key], int32(at))
		}
	}
	for _, n := range h.order {
		prs, sure := h.Commits[n].Heading().PickedFrom()
		var links []Link
		if sure {
			links = h.byRobot(n, prs[0])
		}
		if len(links) == 0 {
			links = h.byCommits(n, twins)
		}
		if len(links) == 0 {
			links = h.byName(n, prs)
		}
		if !slices.ContainsFunc(links, func(l Link) bool { return !l.Partial }) {
			for _, l := range h.byTitle(n) {
				links = append(slices.DeleteFunc(links, func(old Link) bool { return old.Of == l.Of }), l)
			}
		}
		if len(links) == 0 {
			links = h.byID(n)
		}
		for _, l := range links {
			h.link(l)
		}
	}
}

// mayCarry reports whether change n can be a copy of another: one on a branch
// that fixes flow from, or one behind n that has been reverted since.
func (h *History) mayCarry(n, of int32) bool {
	if h.linked(n, of) {
		return false
	}
	if h.Lines.Precedes(of, n) {
		return slices.ContainsFunc(h.Changes[of].Links, func(l Link) bool {
			return l.Of == of && l.Evidence.IsRevert() && h.Lines.Precedes(l.By, n)
		})
	}
	return h.Lines.Line[of] < h.Lines.Line[n]
}

func (h *History) linked(a, b int32) bool {
	return a == b || slices.ContainsFunc(h.Changes[a].Links, func(l Link) bool { return l.By == b || l.Of == b })
}

// byRobot follows a branch named cherry-pick-N-to-…. A fork's history also has
// its upstream's numbers, so the title or a commit must agree.
func (h *History) byRobot(n int32, pr int) []Link {
	for _, of := range h.byPR[pr] {
		l := Link{By: n, Of: of, Evidence: PickBranch}
		for _, commit := range h.work[n][:min(len(h.work[n]), Bulk)] {
			for _, original := range h.work[of] {
				if a, b := &h.Commits[commit], &h.Commits[original]; a.AuthorTime == b.AuthorTime && h.commitLikeness(commit, original) > alike {
					l.Pairs = append(l.Pairs, Pair{commit, original})
				}
			}
		}
		if !h.linked(n, of) && (len(l.Pairs) > 0 || likeness(h.topics[n], h.topics[of]) >= related) {
			return []Link{l}
		}
	}
	return nil
}

func (h *History) commitLikeness(a, b int32) float64 {
	left, right := h.Commits[a].Heading().Title, h.Commits[b].Heading().Title
	if left == right {
		return 1
	}
	return likeness(h.topicOf(left), h.topicOf(right))
}

// byCommits finds the originals of a change's commits, by their trailers or
// their authorship. Of the changes that hold one, it takes the nearest to the
// default branch.
func (h *History) byCommits(n int32, twins map[authorship][]int32) (links []Link) {
	if len(h.work[n]) > Bulk {
		return nil
	}
	explained := 0
	for _, commit := range h.work[n] {
		var found []Link
		consider := func(original int32, evidence Evidence) {
			owners := h.owners[original]
			if len(owners) == 0 && h.Changes[original] != nil {
				owners = []int32{original}
			}
			for _, of := range owners {
				if h.mayCarry(n, of) {
					found = append(found, Link{By: n, Of: of, Evidence: evidence, Pairs: []Pair{{commit, original}}})
				}
			}
		}
		for _, hash := range message.PickedCommits(h.Commits[commit].Message) {
			if original, known := h.find(hash); known {
				consider(original, PickTrailer)
			}
		}
		if all := twins[authorship{h.Commits[commit].Author, h.Commits[commit].AuthorTime}]; len(all) > 1 || len(h.owners[commit]) > 1 {
			for _, original := range h.likest(commit, all) {
				consider(original, SameCommit)
			}
		}
		if len(found) > 0 {
			best := slices.MinFunc(found, func(a, b Link) int {
				return cmp.Or(cmp.Compare(h.Lines.Line[a.Of], h.Lines.Line[b.Of]), cmp.Compare(a.Evidence, b.Evidence), cmp.Compare(a.Of, b.Of))
			})
			pair := best.Pairs[0]
			best.Pairs = nil
			links = addPair(links, best, pair)
			explained++
		}
	}
	same := func(l Link) bool { return likeness(h.topics[n], h.topics[l.Of]) >= alike }
	for i, l := range links {
		links[i].Partial = !same(l) && !h.covers(l)
		// Beside the fix that the title names, another only came along.
		links[i].Adds = !same(l) && (explained < len(h.work[n]) || slices.ContainsFunc(links, same))
	}
	return links
}

// likest returns those of a commit's twins that can be its original. A script
// gives many commits one authorship, and an amended commit keeps it whatever it
// becomes, so the subjects must agree as well.
func (h *History) likest(commit int32, twins []int32) (originals []int32) {
	need := related
	for _, twin := range twins {
		if twin != commit && h.owners[twin][0] == h.owners[commit][0] {
			need = 1
		}
	}
	for _, twin := range twins[:min(len(twins), 200)] {
		if h.commitLikeness(commit, twin) >= need {
			originals = append(originals, twin)
		}
	}
	return originals
}

// byName follows words such as "backport of #12". The number may be another
// repository's, so the titles must be related, or have no words to compare.
func (h *History) byName(n int32, prs []int) (links []Link) {
	for _, pr := range prs {
		for _, of := range h.byPR[pr] {
			agrees := likeness(h.topics[n], h.topics[of]) >= related || len(strings.Fields(h.topics[n])) < 2 && h.near(n, of)
			if agrees && h.mayCarry(n, of) && !slices.ContainsFunc(links, func(l Link) bool { return l.Of == of }) {
				links = append(links, Link{By: n, Of: of, Evidence: PickNamed})
			}
		}
	}
	return links
}

// byTitle joins changes whose title says enough, and stands once on each branch.
func (h *History) byTitle(n int32) []Link {
	topic := strings.TrimPrefix(strings.TrimPrefix(h.topics[n], "reapply "), "re apply ")
	if h.Changes[n].Routine || strings.Count(topic, " ") < 2 || len(topic) < 16 || isChore(topic) {
		return nil
	}
	if of, ok := h.sole(n, h.byTopic[topic]); ok {
		return []Link{{By: n, Of: of, Evidence: SameTitle}}
	}
	return nil
}

// isChore reports whether a topic is an update that does not say to what: on
// another branch the same words bring other content.
func isChore(topic string) bool {
	verb, _, _ := strings.Cut(topic, " ")
	return slices.Contains([]string{"bump", "bumping", "update", "updating", "sync", "vendor", "rebase", "merge", "upgrade"}, verb) &&
		strings.Count(topic, " ") < 4 && !strings.Contains(topic, ".") && !strings.Contains(topic, "cve")
}

// byID joins changes that fix one id, if each is its branch's only one to.
func (h *History) byID(n int32) (links []Link) {
	change := h.Changes[n]
	if change.Size > Bulk {
		return nil
	}
	for _, id := range change.fixes(InCommit) {
		of, ok := h.sole(n, h.byIssue[id])
		if !ok || h.Changes[of].Revert != change.Revert || slices.ContainsFunc(links, func(l Link) bool { return l.Of == of }) {
			continue
		}
		// A story's id, unlike a bug's, also stands on unrelated work.
		if isBug := message.IsCVE(id) || strings.HasPrefix(id, "OCPBUGS") || !strings.Contains(id, "-"); isBug || likeness(h.topics[n], h.topics[of]) >= related {
			links = append(links, Link{By: n, Of: of, Evidence: SameIssue, Partial: !hasCVEsOf(change, h.Changes[of]) || h.Changes[of].Size > Bulk, Adds: !hasCVEsOf(h.Changes[of], change)})
		}
	}
	return links
}

// hasCVEsOf reports whether a change fixes every CVE that another does.
func hasCVEsOf(change, other *Change) bool {
	own := change.fixes(InCommit)
	return !slices.ContainsFunc(other.fixes(InCommit), func(id string) bool { return message.IsCVE(id) && !slices.Contains(own, id) })
}

// sole picks the original of n from a group of changes with something in
// common, provided that no branch has two of them in force.
func (h *History) sole(n int32, group []int32) (best int32, ok bool) {
	if len(group) > 2*Bulk {
		return 0, false
	}
	for i, of := range group {
		for _, earlier := range group[:i] {
			if h.Lines.Precedes(earlier, of) && !h.linked(of, earlier) && !h.mayCarry(of, earlier) {
				return 0, false
			}
		}
		if h.mayCarry(n, of) && h.near(n, of) && (!ok || h.Lines.Line[of] < h.Lines.Line[best]) {
			best, ok = of, true
		}
	}
	return best, ok
}

func (h *History) near(a, b int32) bool {
	apart := h.Changes[a].Merged - h.Changes[b].Merged
	return -window < apart && apart < window
}
