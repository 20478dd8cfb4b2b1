package fulltext

import (
	"strings"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
)

// An analyzer is the [analysis.Analyzer] of a field. It gives the stem of each piece of
// a text and of each identifier: "Fix EgressIPs" has fix, egress, ip and egressip.
//
// It uses its tokens again, so they are good only until the next call.
type analyzer struct {
	stems     stemmer
	withPairs bool // two words side by side are a term too

	pieces []piece
	tokens []analysis.Token
	stream analysis.TokenStream
}

// Analyze is called by bleve.
func (a *analyzer) Analyze(text []byte) analysis.TokenStream {
	a.pieces, a.tokens, a.stream = pieces(a.pieces[:0], string(text)), a.tokens[:0], a.stream[:0]
	terms := make([]byte, 0, 2*len(text)) // one allocation for all, which bleve keeps
	a.stems.terms(a.pieces, a.withPairs, func(term string, first, last int) {
		start := len(terms)
		terms = append(terms, term...)
		a.tokens = append(a.tokens, analysis.Token{Term: terms[start:], Start: a.pieces[first].start, End: a.pieces[last].end, Position: first + 1})
	})
	for i := range a.tokens {
		a.stream = append(a.stream, &a.tokens[i])
	}
	return a.stream
}

// A stemmer is bleve's English stemmer. It remembers its results, and so is not safe for concurrent use.
type stemmer map[string]string

func (s stemmer) stem(word string) string {
	stem, known := s[word]
	if !known {
		stem = string(en.NewEnglishStemmerFilter().Filter(analysis.TokenStream{{Term: []byte(word)}})[0].Term)
		isShortPlural := len(stem) == 3 && stem[2] == 's' && !strings.ContainsAny(stem[1:2], "aeiousnlw")
		if isShortPlural { // bleve leaves these alone: IPs, VMs
			stem = stem[:2]
		}
		s[strings.Clone(word)] = stem // so that a caller's word needs no allocation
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

// setOf returns the set of the stems of a text.
func (s stemmer) setOf(text string) map[string]bool {
	set := map[string]bool{}
	for _, stem := range s.each(text) {
		set[stem] = true
	}
	return set
}

func stemsOf(words ...string) map[string]bool { return stemmer{}.setOf(strings.Join(words, " ")) }
