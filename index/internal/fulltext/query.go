package fulltext

import (
	"slices"
	"strings"
)

// maxWords is where a pasted text is cut off. Each word has a bit in a mask.
const maxWords = 64

// Query is what a user typed. All of it is text, but that double quotes around
// words ask for them side by side. It is not safe for concurrent use.
type Query struct {
	stems   stemmer
	words   []string // each counts once towards a match
	terms   []term
	phrases [][]string
}

// A term is a way to match one word or several.
type term struct {
	text   string
	words  uint64 // the words that it stands for
	weight float64
}

// Parse reads a query. It cannot fail.
func Parse(text string) *Query {
	q := &Query{stems: stemmer{}}
	text = strings.NewReplacer("“", `"`, "”", `"`).Replace(text)
	all := pieces(nil, text)
	bits := make([]uint64, len(all))
	for i, p := range all {
		if stopWords()[p.text] {
			continue
		}
		at := slices.Index(q.words, p.text)
		if at < 0 && len(q.words) < maxWords {
			at, q.words = len(q.words), append(q.words, p.text)
		}
		if at >= 0 {
			bits[i] = 1 << at
		}
	}
	q.stems.terms(all, true, func(text string, first, last int) {
		t := term{text: text, weight: 1}
		for _, bit := range bits[first : last+1] {
			t.words |= bit
		}
		if t.words == 0 && first < last && len(q.words) < maxWords { // as in "up-to", of stop words alone
			t.words, q.words = 1<<len(q.words), append(q.words, text)
		}
		if t.words != 0 && !slices.Contains(q.terms, t) && len(q.terms) < 3*maxWords {
			q.terms = append(q.terms, t)
		}
	})
	// Quotes inside a longer text are part of a pasted message, not a request.
	if parts := strings.Split(text, `"`); len(parts)%2 == 1 {
		for i := 1; i < len(parts); i += 2 {
			standsAlone := (parts[i-1] == "" || strings.HasSuffix(parts[i-1], " ")) && (parts[i+1] == "" || parts[i+1][0] == ' ')
			if phrase := q.stemAll(parts[i]); len(phrase) > 0 && standsAlone && len(q.words) <= len(phrase)+6 {
				q.phrases = append(q.phrases, phrase)
			}
		}
	}
	return q
}

func (q *Query) stemAll(text string) (stems []string) {
	for _, p := range pieces(nil, text) {
		stems = append(stems, q.stems.stem(p.text))
	}
	return stems
}

// Empty reports whether the query has no word to look for.
func (q *Query) Empty() bool { return len(q.terms) == 0 }

// HasPhrases reports whether a hit must also pass [Query.Accepts].
func (q *Query) HasPhrases() bool { return len(q.phrases) > 0 }

// Accepts reports whether a text has all of the query's phrases. Segments keep
// no positions, which would double their size for a rare need.
func (q *Query) Accepts(text string) bool {
	stems := " " + strings.Join(q.stemAll(text), " ") + " "
	return !slices.ContainsFunc(q.phrases, func(phrase []string) bool {
		return !strings.Contains(stems, " "+strings.Join(phrase, " ")+" ")
	})
}

// required returns the words that the phrases hold.
func (q *Query) required() (words uint64) {
	for i, word := range q.words {
		if slices.ContainsFunc(q.phrases, func(phrase []string) bool { return slices.Contains(phrase, q.stems.stem(word)) }) {
			words |= 1 << i
		}
	}
	return words
}

// Match returns the byte ranges of a text that match, in order and apart, and
// the mask of the words that they stand for.
func (q *Query) Match(text string) (spans [][2]int, words uint64) {
	all := pieces(nil, text)
	marked := make([]bool, len(all))
	q.stems.terms(all, true, func(text string, first, last int) {
		for _, t := range q.terms {
			if t.text == text {
				words |= t.words
				for i := first; i <= last; i++ {
					marked[i] = true
				}
			}
		}
	})
	for i, p := range all {
		switch {
		case !marked[i]:
		case i > 0 && marked[i-1] && p.glued:
			spans[len(spans)-1][1] = p.end
		default:
			spans = append(spans, [2]int{p.start, p.end})
		}
	}
	return spans, words
}

// slips returns the stems of what a word may have been before one slip of the
// finger: a letter left out, added, mistyped or swapped with the next.
func (q *Query) slips(word string) []string {
	var stems []string
	add := func(candidate string) { stems = append(stems, q.stems.stem(candidate)) }
	for i := 0; i <= len(word); i++ {
		head, tail := word[:i], word[i:]
		if len(tail) > 0 {
			add(head + tail[1:])
		}
		if len(tail) > 1 {
			add(head + tail[1:2] + tail[:1] + tail[2:])
		}
		for letter := 'a'; letter <= 'z'; letter++ {
			if add(head + string(letter) + tail); len(tail) > 0 {
				add(head + string(letter) + tail[1:])
			}
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}
