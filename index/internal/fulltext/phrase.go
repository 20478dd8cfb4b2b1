package fulltext

import (
	"slices"
	"strings"
)

// maxUnquoted is the most words that may stand beside a phrase.
const maxUnquoted = 6

// quoted returns the stems of the phrases that a text asks for. Programs quote
// too, the names of one cluster's objects mostly. So quotes ask for nothing if
// they touch other text, or if what is around them is long or has a colon.
func (q *Query) quoted(text string) (phrases [][]string) {
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(text), `"`)
	if len(parts)%2 == 0 {
		return nil
	}
	unquoted := 0
	for i, part := range parts {
		if i%2 == 1 {
			if phrase := q.stems.each(part); len(phrase) > 0 {
				phrases = append(phrases, phrase)
			}
			continue
		}
		unquoted += len(pieces(nil, part))
		touchesLast := i > 0 && part != "" && part[0] > ' '
		touchesNext := i < len(parts)-1 && part != "" && part[len(part)-1] > ' '
		if touchesLast || touchesNext || unquoted > maxUnquoted || strings.Contains(part, ":") {
			return nil
		}
	}
	return phrases
}

// HasPhrases reports whether a hit must also pass [Query.Accepts].
func (q *Query) HasPhrases() bool { return len(q.phrases) > 0 }

// Accepts reports whether a text has all of the query's phrases. Shards keep
// no positions, which would double their size for a rare need.
func (q *Query) Accepts(text string) bool {
	stems := " " + strings.Join(q.stems.each(text), " ") + " "
	return !slices.ContainsFunc(q.phrases, func(phrase []string) bool {
		return !strings.Contains(stems, " "+strings.Join(phrase, " ")+" ")
	})
}

// Relax makes the phrases plain words if they are long or there are words beside
// them, for then the query may be a pasted message. It reports whether it did.
func (q *Query) Relax() bool {
	onlyShortPhrases := q.required() == q.Words() && len(q.words) <= maxUnquoted
	if !q.HasPhrases() || onlyShortPhrases {
		return false
	}
	q.phrases = nil
	return true
}

func (q *Query) inPhrase(word string) bool {
	return slices.ContainsFunc(q.phrases, func(phrase []string) bool { return slices.Contains(phrase, q.stems.stem(word)) })
}

// required returns the words that the phrases hold.
func (q *Query) required() (words uint64) {
	for i, word := range q.words {
		if q.inPhrase(word) {
			words |= 1 << i
		}
	}
	return words
}
