package fulltext

import (
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
)

// A piece is a run of letters or of digits, cut where the case says that a new
// word starts: EgressIP, egress-ip and "egress ip" all have the same two.
type piece struct {
	text       string // in lower case
	start, end int
	glued      bool // no space stands between it and the piece before
}

// maxPiece keeps hashes and other blobs out of the dictionary.
const maxPiece = 30

// pieces appends the pieces of a text to dst.
func pieces(dst []piece, text string) []piece {
	start, glued := -1, false
	emit := func(end int) {
		if start >= 0 && end-start <= maxPiece {
			dst = append(dst, piece{strings.ToLower(text[start:end]), start, end, glued})
			glued = true
		}
		start = -1
	}
	var last rune
	for i, r := range text {
		isDotOfVersion := r == '.' && unicode.IsDigit(last) && i+1 < len(text) && unicode.IsDigit(rune(text[i+1]))
		switch {
		case isDotOfVersion: // 4.17 is one piece
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			emit(i)
			glued = glued && strings.ContainsRune("-_", r)
		case start < 0:
			start = i
		case unicode.IsUpper(r) && startsWord(last, text[i:]):
			emit(i)
			start = i
		}
		last = r
	}
	emit(len(text))
	return dst
}

// startsWord reports whether a text's first letter, a capital, starts a word after
// another letter. The I of EgressIP and the S of DNSServer do; the P of IPs and IPv6 does not.
func startsWord(before rune, text string) bool {
	if unicode.IsLower(before) {
		return true
	}
	return unicode.IsUpper(before) && len(text) > 2 && unicode.IsLower(rune(text[1])) && unicode.IsLower(rune(text[2]))
}

// continues reports whether a piece is part of one identifier with the one before.
func (p piece) continues(before piece) bool { return p.glued || p.start == before.end }

// stopWords are bleve's function words of English. They are indexed, for phrases
// need them, but other queries leave them out.
var stopWords = func() analysis.TokenMap {
	words := analysis.NewTokenMap()
	_ = words.LoadBytes(en.EnglishStopWords) // it reads from memory
	// An apostrophe ends a piece, so "doesn't" comes as two.
	for _, part := range []string{"aren", "couldn", "didn", "doesn", "don", "hasn", "haven", "isn", "shouldn", "wasn", "weren", "won", "wouldn", "s", "t"} {
		words.AddToken(part)
	}
	return words
}()

func (p piece) isStop() bool { return stopWords[p.text] }

// isSerial reports whether a piece is like the number of a bug. That is rare
// enough alone, and joined to its neighbours would only swell the dictionary.
func (p piece) isSerial() bool { return len(p.text) >= 5 && isNumber(p.text) }

func isNumber(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r < '0' || r > '9' })
}

func joined(all []piece) string {
	var whole strings.Builder
	for _, p := range all {
		whole.WriteString(p.text)
	}
	return whole.String()
}
