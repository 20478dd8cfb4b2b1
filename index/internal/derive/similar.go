package derive

import (
	"slices"
	"sort"
	"strings"

	"github.com/reldex/reldex/index/internal/message"
)

// How long before and after a backport its original can be merged, if only similar words join them.
const (
	similarBefore = 150 * day
	similarAfter  = 30 * day
)

var (
	// Each of contraryWords makes another change of a title: "test the leak" does not stop it.
	contraryWords = []string{
		"not", "dont", "don", "never", "without", "test", "tests", "e2e", "doc", "docs", "changelog", "revert", "remove",
		"disable", "skip", "drop", "follow", "followup", "part", "more", "again", "also", "second",
	}
	fillerWords = []string{
		"an", "and", "as", "at", "be", "by", "from", "in", "is", "it", "on", "or", "s", "that", "when", "with",
	}
)

// bySimilarTitle finds an original whose title was shortened, lengthened or cut off.
// The words of one title must all be in the other, the two must be merged within months,
// and no other change may fit. A short title also needs a common author or id.
func (h *History) bySimilarTitle(n int32) []Link {
	change := h.Changes[n]
	if change.Default || h.mainTopicsOf[n] == nil || change.Revert || h.isVague(n) {
		return nil
	}
	since := func(time int64) int {
		return sort.Search(len(h.byTime), func(i int) bool { return h.Changes[h.byTime[i]].Merged >= time })
	}
	var group []int32
	for _, other := range h.byTime[since(change.Merged-similarBefore):since(change.Merged+similarAfter)] {
		if other == n || h.areSimilar(n, other) {
			group = append(group, other)
		}
	}
	slices.Sort(group)
	of, ok := h.soleOriginal(n, group)
	if !ok || h.hasEarlierBackport(of, n) || clauses(h.Changes[of].Title) > clauses(change.Title) {
		return nil
	}
	return []Link{{By: n, Of: of, Evidence: SimilarTitle, Partial: dropsCVEs(change, h.Changes[of]), Adds: clauses(change.Title) > clauses(h.Changes[of].Title)}}
}

// clauses counts the things that a title says, after its ids and labels.
func clauses(title string) int {
	title = title[strings.LastIndex(title, ": ")+1:]
	return 1 + strings.Count(title, " and ") + strings.Count(title, ", ") + strings.Count(title, "; ")
}

// isVague reports whether the same title may well stand on other content: "various
// fixes", or an update that names neither a version nor its purpose.
func (h *History) isVague(n int32) bool {
	words, title := h.titleWords(n), h.Changes[n].Title
	bareUpdate := len(words) < 8 && !strings.Contains(h.topics[n], ".") && message.UpdatesDependency(title)
	bareUpkeep := len(words) < 4 && message.IsHousekeeping(title)
	return bareUpdate || bareUpkeep || isChore(h.topics[n]) ||
		slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"various", "misc", "assorted", "typo", "typos", "latest"}, word)
		})
}

func (h *History) areSimilar(a, b int32) bool {
	short, long := h.titleWords(a), h.titleWords(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(short) < 2 || 2*len(short) < len(long) || !hasWord(long, short[0]) || sharedWords(short, long) < len(short) {
		return false
	}
	isContrary := slices.ContainsFunc(long, func(word string) bool { return !hasWord(short, word) && slices.Contains(contraryWords, word) })
	if isContrary || h.Changes[b].Revert || h.isVague(b) {
		return false
	}
	return len(short) >= 5 || h.shareAuthor(a, b) || shareID(h.Changes[a], h.Changes[b])
}

// hasEarlierBackport reports whether the branch of change n has a backport of a change already.
func (h *History) hasEarlierBackport(of, n int32) bool {
	return slices.ContainsFunc(h.Changes[of].Links, func(l Link) bool { return l.Of == of && h.Lines.Precedes(l.By, n) })
}

func shareID(a, b *Change) bool {
	return slices.ContainsFunc(a.Mentions, func(one Mention) bool {
		return slices.ContainsFunc(b.Mentions, func(other Mention) bool { return one.ID == other.ID })
	})
}

func (h *History) titleWords(n int32) []string {
	if h.words[n] == nil {
		h.words[n] = contentWords(h.topics[n])
	}
	return h.words[n]
}

// contentWords returns the distinct words of a topic that say something.
func contentWords(topic string) []string {
	words := []string{}
	for word := range strings.FieldsSeq(topic) {
		if !slices.Contains(fillerWords, word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// sharedWords counts the words that are among some others, in some form.
func sharedWords(words, others []string) (count int) {
	for _, word := range words {
		if hasWord(others, word) {
			count++
		}
	}
	return count
}

// hasWord reports whether some words have a word, or a longer or shorter form of it:
// "gather" for "gatherer". A version or a number has only one form.
func hasWord(words []string, word string) bool {
	return slices.ContainsFunc(words, func(other string) bool {
		size := min(len(word), len(other))
		isForm := size >= 4 && word[:size] == other[:size] && !strings.ContainsAny(word+other, "0123456789")
		return isForm || word == other
	})
}
