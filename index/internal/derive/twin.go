package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
)

const (
	// maxCandidates bounds the work for a commit that shares its authorship or its subject with many.
	maxCandidates = 200
	// review is for how many seconds after it was copied a commit may still be reworded.
	review = 60 * day
)

// authorship survives a cherry-pick.
type authorship struct {
	author string
	time   int64
}

func (h *History) indexAuthorships() {
	h.byAuthorship = make(map[authorship][]int32, len(h.owners))
	for at, commit := range h.Commits {
		if len(h.owners[int32(at)]) > 0 {
			key := authorship{commit.Author, commit.AuthorTime}
			h.byAuthorship[key] = append(h.byAuthorship[key], int32(at))
		}
	}
}

// commitLikeness compares two commits' subjects. A revert is unlike what it quotes.
func (h *History) commitLikeness(a, b int32) float64 {
	left, right := h.Commits[a].Heading().Title, h.Commits[b].Heading().Title
	switch {
	case left == right:
		return 1
	case message.RevertDepth(left)%2 != message.RevertDepth(right)%2:
		return 0
	}
	return likeness(h.topicOf(left), h.topicOf(right))
}

// byCommits finds the originals of a change's commits.
func (h *History) byCommits(n int32) (links []Link) {
	if len(h.work[n]) > Bulk {
		return nil
	}
	var own []int32 // the commits that copy none
	for _, commit := range h.work[n] {
		if l, pair, found := h.originalOf(n, commit); found {
			links = addPair(links, l, pair)
		} else {
			own = append(own, commit)
		}
	}
	own = h.pairBySubject(links, own)
	same := func(l Link) bool { return h.sameFix(n, l.Of) }
	for i, l := range links {
		if same(l) {
			links[i].Omits = h.leftOut(l, own)
			continue
		}
		// Beside the fix that the title names, another only came along.
		l.Adds = len(own) > 0 || slices.ContainsFunc(links, same)
		links[i] = h.narrowedToPairs(l)
	}
	return links
}

// originalOf finds what one commit of change n copies, by its trailer, its authorship or the
// pull request that its subject names. Of the changes that hold that, it takes the
// nearest to the default branch.
func (h *History) originalOf(n, commit int32) (best Link, pair Pair, found bool) {
	consider := func(original int32, evidence Evidence) {
		owners := h.owners[original]
		if len(owners) == 0 && h.Changes[original] != nil {
			owners = []int32{original}
		}
		for _, of := range owners {
			better := !found || cmp.Or(cmp.Compare(h.Lines.Line[of], h.Lines.Line[best.Of]), compareEvidence(evidence, best.Evidence), cmp.Compare(of, best.Of)) < 0
			if better && h.mayBeBackportOf(n, of) {
				best, pair, found = Link{By: n, Of: of, Evidence: evidence}, Pair{commit, original}, true
			}
		}
	}
	c := &h.Commits[commit]
	for _, hash := range message.PickedCommits(c.Message) {
		if original, known := h.find(hash); known {
			consider(original, PickTrailer)
		}
	}
	if twins := h.byAuthorship[authorship{c.Author, c.AuthorTime}]; len(twins) > 1 || len(h.owners[commit]) > 1 {
		for _, original := range h.copiedAmong(commit, twins) {
			consider(original, SameCommit)
		}
	}
	if heading := c.Heading(); !found && commit != n { // a whole merge may be picked as one commit
		for _, original := range h.byPR[heading.PR] {
			if h.Changes[original].Title == heading.Title {
				consider(original, PickNamed)
			}
		}
	}
	return best, pair, found
}

// pairBySubject pairs commits with those of the linked changes that have the same subject,
// as a commit that is made again by hand has. It returns the commits that are left.
func (h *History) pairBySubject(links []Link, commits []int32) (left []int32) {
	left = commits
	for i := range links {
		if h.Changes[links[i].Of].Size > Bulk {
			continue
		}
		for _, original := range h.unpaired(links[i]) {
			at := slices.IndexFunc(left, func(commit int32) bool { return h.commitLikeness(commit, original) == 1 })
			if at >= 0 {
				links[i].Pairs = append(links[i].Pairs, Pair{left[at], original})
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	return left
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

// copiedAmong returns those of a commit's twins, the commits with its authorship, that can be
// its original. A script gives many commits one authorship, and an amended commit keeps it
// whatever it becomes, so the subjects must agree as well.
func (h *History) copiedAmong(commit int32, twins []int32) (originals []int32) {
	twins, need := twins[:min(len(twins), maxCandidates)], related
	for _, twin := range twins {
		if twin != commit && h.owners[twin][0] == h.owners[commit][0] {
			need = 1
		}
	}
	for _, twin := range twins {
		isCopy := twin != commit && h.commitLikeness(commit, twin) >= need && h.mayBeCopies(commit, twin)
		if twin == commit || isCopy {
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
	reworded := !differInVersion(left, right) && b.CommitTime-a.CommitTime < review
	return left == right || reworded
}
