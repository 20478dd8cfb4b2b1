package fulltext

import (
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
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
		switch {
		case r == '.' && start >= 0 && unicode.IsDigit(last) && i+1 < len(text) && unicode.IsDigit(rune(text[i+1])): // as in 4.17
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

// stopWords are indexed, for phrases need them, but other queries leave them out.
// They are the function words of English.
var stopWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, kind := range []string{
		// Articles and quantifiers
		"a all an any both each few more most no other own same some such that the these this those",
		// Pronouns
		"he her hers herself him himself his i it its itself me my myself our ours ourselves she their theirs them themselves " +
			"they we what which who whom you your yours yourself yourselves",
		// Auxiliaries
		"am are be been being cannot could did do does doing had has have having is ought should was were would",
		// Prepositions
		"about above after against at before below between by down during for from in into of off on out over through to under up with",
		// Conjunctions and adverbs
		"again and as because but further here how if nor not once only or so than then there too until very when where while why",
		// The parts of contractions, as an apostrophe ends a piece
		"aren couldn didn doesn don hasn haven isn s shouldn t wasn weren won wouldn",
	} {
		for word := range strings.FieldsSeq(kind) {
			words[word] = true
		}
	}
	return words
})

func (p piece) isStop() bool { return stopWords()[p.text] }

// isSerial reports whether a piece is like the number of a bug. That is rare
// enough alone, and joined to its neighbours would only swell the dictionary.
func (p piece) isSerial() bool { return len(p.text) >= 5 && isNumber(p.text) }

func isNumber(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r < '0' || r > '9' })
}

// A stemmer remembers its results. It is not safe for concurrent use.
type stemmer map[string]string

func (s stemmer) stem(word string) string {
	stem, known := s[word]
	if !known {
		env := snowballstem.NewEnv(word)
		english.Stem(env)
		stem = env.Current()
		if len(stem) == 3 && stem[2] == 's' && !strings.ContainsAny(stem[1:2], "aeiousnlw") {
			stem = stem[:2] // the stemmer leaves short plurals alone: IPs, VMs
		}
		s[word] = stem
	}
	return stem
}

// terms calls yield with the terms that a text is found by, and the pieces that
// each covers: the stem of each piece, of each identifier, and of each two
// pieces in an identifier, or, if pairs is set, side by side.
func (s stemmer) terms(all []piece, pairs bool, yield func(term string, first, last int)) {
	run := 0
	for i, p := range all {
		yield(s.stem(p.text), i, i)
		if !p.glued {
			run = i
		}
		if i == 0 || p.isSerial() || all[i-1].isSerial() {
			run = i
			continue
		}
		sideBySide := pairs && !p.isStop() && !all[i-1].isStop()
		if p.glued || sideBySide {
			yield(s.stem(all[i-1].text+p.text), i-1, i)
		}
		endsIdentifier := i+1 == len(all) || !all[i+1].glued
		if endsIdentifier && i-run >= 2 && i-run < 6 {
			yield(s.stem(joined(all[run:i+1])), run, i)
		}
	}
}

// each returns the stem of each piece of a text.
func (s stemmer) each(text string) (stems []string) {
	for _, p := range pieces(nil, text) {
		stems = append(stems, s.stem(p.text))
	}
	return stems
}

func joined(all []piece) string {
	var whole strings.Builder
	for _, p := range all {
		whole.WriteString(p.text)
	}
	return whole.String()
}
