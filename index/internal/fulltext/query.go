package fulltext

import (
	"slices"
	"strings"
)

const (
	// maxWords is how many words can be marked, or be in a phrase. Each has a bit in a mask.
	maxWords = 40
	// maxTyped is the most words that a person is taken to have typed. A longer
	// text was pasted: it has no slips, and is in the words that the program uses.
	maxTyped = 12
	// minSentence is the fewest words that are taken for pasted if a full stop ends them.
	minSentence = 6
)

// The weights of the terms that may stand for a word, against 1 for the word itself.
const (
	joinedWeight   = 0.8
	splitWeight    = 0.7
	slipWeight     = 0.9
	synonymWeight  = 0.75
	initialsWeight = 0.9
)

// Query is what a user typed. All of it is text, but that double quotes around
// words ask for them side by side. It is not safe for concurrent use.
type Query struct {
	text     string
	stems    stemmer
	words    []string // each counts once towards a match
	terms    []term
	phrases  [][]string // of stems
	literal  bool
	pasted   bool
	keywords []keyword // if it was pasted
	// Ranking sets one of these: the weight of each typed word, or of each stem of a pasted text.
	weights    []float64
	importance map[string]float64
	// identifiers has, by word, the words that each whole identifier is made of.
	identifiers map[int]uint64
}

// A term stands for one word of a query, or for several: "lb" may stand for "load balancer".
type term struct {
	stems  []string // one field must have them all
	words  uint64   // the words that it stands for
	weight float64
	loose  bool // it only means the same, and so says nothing of how rare the words are
}

// Parse reads a query. It cannot fail.
func Parse(text string) *Query {
	q := &Query{text: text, stems: stemmer{}}
	all := pieces(nil, text)
	q.phrases = q.quoted(text)
	masks := q.chooseWords(all)
	isSentence := len(q.words) >= minSentence && strings.HasSuffix(strings.TrimSpace(text), ".")
	q.pasted = len(q.words) > maxTyped || isSentence
	if q.pasted {
		q.keywords = q.keywordsOf(all)
	}
	all = all[:len(masks)]
	wordsOf := func(first, last int) (words uint64) {
		for _, mask := range masks[first : last+1] {
			words |= mask
		}
		return words
	}
	q.stems.terms(all, !q.pasted, func(stem string, first, last int) {
		t := term{stems: []string{stem}, words: wordsOf(first, last), weight: 1}
		if first < last {
			t.weight = joinedWeight
		}
		q.add(t)
	})
	if q.pasted {
		return q
	}
	q.addSynonyms(all, wordsOf)
	for short := range initialsOfNames(all) {
		q.add(term{[]string{q.stems.stem(short.text)}, wordsOf(short.first, short.last), initialsWeight, true})
	}
	if !q.HasPhrases() {
		q.addIdentifiers(text, all, wordsOf)
	}
	return q
}

// addIdentifiers makes a word of each identifier, such as RHEL_VERSION or KubeletDown, so
// that it counts for more than its parts. Hyphens do not make one: prose has them too.
func (q *Query) addIdentifiers(text string, all []piece, wordsOf func(first, last int) uint64) {
	q.identifiers = map[int]uint64{}
	q.stems.terms(all, false, func(stem string, first, last int) {
		isWhole := first < last && !all[first].glued && !continuesAfter(all, last)
		typed := text[all[first].start:all[last].end]
		isNew := !slices.Contains(q.words, typed) && len(q.words) < maxWords
		if isWhole && isNew && !strings.Contains(typed, "-") && wordsOf(first, last) != 0 {
			q.addIdentifier(typed, stem, wordsOf(first, last))
		}
	})
}

func (q *Query) addIdentifier(typed, stem string, parts uint64) {
	whole := uint64(1) << len(q.words)
	for i, t := range q.terms {
		if t.loose && t.words == parts {
			q.terms[i].words |= whole // its initials, or another name for it
		}
	}
	q.add(term{stems: []string{stem}, words: whole, weight: 1})
	q.identifiers[len(q.words)], q.words = parts, append(q.words, typed)
}

// chooseWords sets the words to look for. It returns the mask of each piece, as
// far as it read, which is zero for one that does not count.
func (q *Query) chooseWords(all []piece) (masks []uint64) {
	onlyStops := !slices.ContainsFunc(all, func(p piece) bool { return !p.isStop() })
	for _, p := range all {
		// The times, ports and line numbers of a pasted log are in no commit.
		logNumber := len(all) > 2*maxTyped && len(p.text) < 5 && isNumber(p.text)
		filler := p.isStop() && !onlyStops
		noise := logNumber || filler
		at := slices.Index(q.words, p.text)
		switch {
		case noise && !q.inPhrase(p.text):
			masks = append(masks, 0)
		case at >= 0:
			masks = append(masks, 1<<at)
		case len(q.words) == maxWords:
			return masks
		default:
			masks, q.words = append(masks, 1<<len(q.words)), append(q.words, p.text)
		}
	}
	return masks
}

// Pasted reports whether the text is taken for a pasted paragraph, error or log, and not for typed words.
func (q *Query) Pasted() bool { return q.pasted }

// add adds a term, unless it is empty or its words have it already.
func (q *Query) add(t term) {
	same := func(old term) bool { return old.words == t.words && slices.Equal(old.stems, t.stems) }
	isEmpty := t.words == 0 || len(t.stems) == 0
	if !isEmpty && len(q.terms) < 3*maxWords && !slices.ContainsFunc(q.terms, same) {
		q.terms = append(q.terms, t)
	}
}

// Literal returns a copy of the query that corrects no more words. A few documents lack
// most words, and would have any of them taken for a slip.
func (q *Query) Literal() *Query {
	literal := *q
	literal.literal = true
	return &literal
}

// Empty reports whether the query has no word to look for.
func (q *Query) Empty() bool { return len(q.terms) == 0 }

// Words returns the mask of all the query's words.
func (q *Query) Words() uint64 { return 1<<len(q.words) - 1 }

// MayMatch is false of a text that has no term of some typed words. A pasted text may match anything.
func (q *Query) MayMatch(text string) bool {
	if q.pasted {
		return true
	}
	asked, isFound := q.termStems(), false
	q.stems.terms(pieces(nil, text), true, func(stem string, _, _ int) { isFound = isFound || slices.Contains(asked, stem) })
	return isFound
}

// Match returns the byte ranges of a text that match, in order and apart, and
// the mask of the words that they stand for. Once the query has been ranked, that
// includes the corrections that ranking made.
func (q *Query) Match(text string) (spans [][2]int, words uint64) {
	all := pieces(nil, text)
	marked, words := q.mark(all)
	for i, p := range all {
		switch {
		case !marked[i]:
		case i > 0 && marked[i-1] && p.continues(all[i-1]):
			spans[len(spans)-1][1] = p.end
		default:
			spans = append(spans, [2]int{p.start, p.end})
		}
	}
	return spans, words
}

// mark says which of some pieces match, and which words they stand for.
func (q *Query) mark(all []piece) (marked []bool, words uint64) {
	marked = make([]bool, len(all))
	q.stems.terms(all, true, func(stem string, first, last int) {
		for _, t := range q.terms {
			if t.stems[0] != stem {
				continue
			}
			rest := t.stems[1:]
			next := all[last+1 : min(last+1+len(rest), len(all))]
			if slices.EqualFunc(rest, next, func(stem string, p piece) bool { return stem == q.stems.stem(p.text) }) {
				words |= t.words
				for i := first; i <= last+len(rest); i++ {
					marked[i] = true
				}
			}
		}
	})
	return marked, words
}
