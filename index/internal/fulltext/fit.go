package fulltext

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// A document fits well if it has this share of a query's weight. A paste has many words
// that no fix has, so it needs less of the whole, or else most of one sentence.
const typedFit, pastedFit, sentenceFit = 0.5, 0.15, 0.6

// loneWordFit is the share that one typed word needs to fit by itself. Of two words, one always has half.
const loneWordFit = 0.7

// minSentenceWords keeps a line such as "Thanks, all" from fitting whatever has its words.
const minSentenceWords = 4

// Fit is how much of a query a text has.
type Fit int

// The fits, in rising order.
const (
	NoFit Fit = iota
	WeakFit
	GoodFit
)

// FitOf judges a text that was found among a few others, such as a risk's. The query must have been ranked
// in the whole index, and weighs its words as it did then: a few risks could not tell that "nfs" says more
// than "volume". Prose has more of anyone's words than a commit has, so it needs a greater share.
func (q *Query) FitOf(text string) Fit {
	const goodIfTyped, goodIfPasted, weakIfPasted = 0.55, 0.4, 0.12
	if q.weights != nil {
		if _, words := q.Match(text); q.weightOf(words) >= goodIfTyped*q.weightOf(q.Words()) {
			return GoodFit
		}
		return WeakFit
	}
	has := q.stems.setOf(text)
	var found, total float64
	for _, k := range q.keywords {
		if total += q.importance[k.stem]; has[k.stem] {
			found += q.importance[k.stem]
		}
	}
	switch {
	case found > goodIfPasted*total, q.FitsASentence(text):
		return GoodFit
	case found > weakIfPasted*total:
		return WeakFit
	}
	return NoFit
}

// FitsASentence reports whether a text has most of one line or sentence of a pasted query.
// The line that matters in a long log is a small share of it, but the log is no worse for its
// length. The query must have been ranked.
func (q *Query) FitsASentence(text string) bool {
	if !q.pasted {
		return false
	}
	has := q.stems.setOf(text)
	for line := range strings.Lines(q.text) {
		for _, sentence := range Sentences(line) {
			var found, total float64
			var words int
			for _, stem := range slices.Compact(slices.Sorted(slices.Values(q.stems.each(sentence)))) {
				total += q.importance[stem]
				if has[stem] && q.importance[stem] > 0 {
					found, words = found+q.importance[stem], words+1
				}
			}
			if words >= minSentenceWords && found >= sentenceFit*total {
				return true
			}
		}
	}
	return false
}

// Shares says, from 0 to 1, how much of each of some names the query has. A word counts for less
// the more names have it, so "nfs" is most of nfs-utils, and "utils" is little of it.
func (q *Query) Shares(names []string) (shares []float64) {
	namesWith := map[string]int{}
	for _, name := range names {
		for _, stem := range q.stems.each(name) {
			namesWith[stem]++
		}
	}
	asked := q.askedStems()
	for _, name := range names {
		all := pieces(nil, name)
		marked := make([]bool, len(all))
		q.stems.terms(all, false, func(stem string, first, last int) {
			for i := first; i <= last && asked[stem]; i++ {
				marked[i] = true
			}
		})
		var found, total float64
		for i, p := range all {
			weight := math.Log(1 + float64(len(names))/float64(namesWith[q.stems.stem(p.text)]))
			if total += weight; marked[i] {
				found += weight
			}
		}
		shares = append(shares, found/max(total, math.SmallestNonzeroFloat64))
	}
	return shares
}

// askedStems returns the stems that could name a thing. That leaves out synonyms, and the words of any report.
func (q *Query) askedStems() map[string]bool {
	asked := map[string]bool{}
	for _, t := range q.terms {
		if !t.loose {
			asked[t.stems[0]] = true
		}
	}
	for _, k := range q.keywords {
		if !k.isGuess {
			asked[k.stem] = true
		}
	}
	maps.DeleteFunc(asked, func(stem string, _ bool) bool { return isVague[stem] || isBoilerplate[stem] || isNumber(stem) })
	return asked
}
