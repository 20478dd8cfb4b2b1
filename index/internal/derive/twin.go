package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
)

const (
	// maxTwins bounds the work for a commit that shares its authorship or its subject with many.
	maxTwins = 200
	// review is for how many seconds after it was copied a commit may still be reworded.
	review = 60 * 24 * 60 * 60
)

// authorship survives a cherry-pick.
type authorship struct {
	author string
	time   int64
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
	var own []int32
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
				return cmp.Or(cmp.Compare(h.Lines.Line[a.Of], h.Lines.Line[b.Of]), compareEvidence(a.Evidence, b.Evidence), cmp.Compare(a.Of, b.Of))
			})
			pair := best.Pairs[0]
			best.Pairs = nil
			links = addPair(links, best, pair)
		} else {
			own = append(own, commit)
		}
	}
	same := func(l Link) bool { return h.sameFix(n, l.Of) }
	for i, l := range links {
		if same(l) {
			links[i].Omits = h.leftOut(l, own)
			continue
		}
		// Beside the fix that the title names, another only came along.
		l.Adds = len(own) > 0 || slices.ContainsFunc(links, same)
		links[i] = h.lacking(l)
	}
	return links
}

// sameFix reports whether the titles of two changes that share commits say that
// they are one fix. Those of syncs and bumps cannot.
func (h *History) sameFix(n, of int32) bool {
	a, b := h.topics[n], h.topics[of]
	return likeness(a, b) >= alike && h.Changes[of].Size <= Bulk && !isChore(b) &&
		!differInVersion(a, b) && !dropsCVEs(h.Changes[n], h.Changes[of])
}

func differInVersion(a, b string) bool { return hasOwnVersion(a, b) && hasOwnVersion(b, a) }

// hasOwnVersion reports whether a topic has a version that another lacks.
func hasOwnVersion(topic, other string) bool {
	others := strings.Fields(other)
	return slices.ContainsFunc(strings.Fields(topic), func(word string) bool {
		return strings.Contains(word, ".") && !slices.Contains(others, word)
	})
}

// likest returns those of a commit's twins that can be its original. A script
// gives many commits one authorship, and an amended commit keeps it whatever it
// becomes, so the subjects must agree as well.
func (h *History) likest(commit int32, twins []int32) (originals []int32) {
	twins, need := twins[:min(len(twins), maxTwins)], related
	for _, twin := range twins {
		if twin != commit && h.owners[twin][0] == h.owners[commit][0] {
			need = 1
		}
	}
	for _, twin := range twins {
		if twin == commit || h.commitLikeness(commit, twin) >= need && h.mayBeCopies(commit, twin) {
			originals = append(originals, twin)
		}
	}
	return originals
}

// mayBeCopies rules out twins that a script wrote side by side, and those of
// which one only served as a template: it names another version, or was
// reworded long after the supposed copy was made.
func (h *History) mayBeCopies(commit, original int32) bool {
	a, b := &h.Commits[commit], &h.Commits[original]
	if a.CommitTime == a.AuthorTime && b.CommitTime == b.AuthorTime {
		return false
	}
	if h.Changes[h.owners[commit][0]].Routine && h.Changes[h.owners[original][0]].Routine {
		return a.Message == b.Message // a robot's subject says little, and its body says for which branch
	}
	left, right := a.Heading().Title, b.Heading().Title
	if left == right {
		return true
	}
	left, right = h.topicOf(left), h.topicOf(right)
	return left == right || !differInVersion(left, right) && b.CommitTime-a.CommitTime < review
}
