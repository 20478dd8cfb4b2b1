package fulltext

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The weights of the terms of a pasted text, against 1 for a plain word.
const (
	identifierWeight = 0.8  // all of one, such as RHEL_VERSION
	innerPairWeight  = 0.35 // two neighbours within a longer identifier
	pairWeight       = 0.12 // two words side by side
	nameWeight       = 0.6  // the initials of a name
	// These are factors.
	partWeight        = 0.4 // a word of an identifier, or of a name whose initials follow it
	numberWeight      = 0.3
	boilerplateWeight = 0.35
	clippedWeight     = 0.5 // the start of a word, as "config" is of "configuration"
)

// maxKeywords bounds the lookups that one pasted text costs. A paragraph has some 100 keywords,
// and a log's lines mostly repeat.
const maxKeywords = 4000

// A keyword is a term of a pasted text.
type keyword struct {
	stem   string
	weight float64 // by what it is, and how often the text has it
	times  int
	isWord bool // it is one piece
	// isGuess is set if the text does not have it, but developers may have written it for one of its words.
	isGuess bool
}

// keywordsOf returns the terms of a pasted text, in the order in which they first come.
func (q *Query) keywordsOf(all []piece) (keywords []keyword) {
	places := map[string]int{}
	add := func(stem string, weight float64, isWord bool) {
		place, seen := places[stem]
		switch {
		case seen:
			keywords[place].times++
			keywords[place].weight = max(keywords[place].weight, weight)
		case weight > 0 && len(keywords) < maxKeywords:
			places[stem], keywords = len(keywords), append(keywords, keyword{stem: stem, weight: weight, times: 1, isWord: isWord})
		}
	}
	weights := q.wordWeights(all)
	q.stems.terms(all, true, func(stem string, first, last int) {
		switch {
		case first == last:
			add(stem, weights[first], true)
		case !slices.ContainsFunc(all[first:last+1], piece.isNoise) && !isBoilerplate[stem]:
			add(stem, joinedWeightOf(all, weights, first, last), false)
		}
	})
	for short := range initialsOfNames(all) {
		if _, seen := places[q.stems.stem(short.text)]; !seen {
			add(q.stems.stem(short.text), nameWeight, false)
		}
	}
	for _, guess := range q.clippings(all, weights) {
		if _, seen := places[guess.stem]; !seen && len(keywords) < maxKeywords {
			places[guess.stem], keywords = len(keywords), append(keywords, guess)
		}
	}
	// A word that comes again is what the text is about, but a log repeats everything.
	for i, c := range keywords {
		keywords[i].weight *= math.Pow(float64(min(c.times, 4)), 0.4)
	}
	return keywords
}

// clippings returns the starts of a text's words. A report says "arguments" and "authentication"
// where a commit says "args" and "auth". Three letters are often another word by chance.
func (q *Query) clippings(all []piece, weights []float64) (guesses []keyword) {
	const shortest, longest = 3, 6
	for i, p := range all {
		for n := shortest; n <= min(longest, len(p.text)-2) && weights[i] > 0 && len(guesses) < maxKeywords; n++ {
			weight := clippedWeight * weights[i]
			if n == shortest {
				weight /= 2
			}
			if start := p.text[:n]; !stopWords[start] && !isNumber(start) && utf8.ValidString(start) {
				guesses = append(guesses, keyword{stem: q.stems.stem(start), weight: weight, times: 1, isGuess: true})
			}
		}
	}
	return guesses
}

// wordWeights returns the weight of each piece, as a word.
func (q *Query) wordWeights(all []piece) []float64 {
	weights := make([]float64, len(all))
	for i, p := range all {
		switch stem := q.stems.stem(p.text); {
		case p.isStop() || p.isNoise():
		case isBoilerplate[stem]:
			weights[i] = boilerplateWeight
		case isNumber(p.text):
			weights[i] = numberWeight
		case isVague[stem]:
			weights[i] = math.Sqrt(vagueWeight)
		default:
			weights[i] = 1
		}
		if p.glued || continuesAfter(all, i) {
			weights[i] *= partWeight
		}
		// Of "Container Storage Interface (CSI)", developers write only the last.
		if n := len(p.text); n > 1 && n <= i && initials(all[i-n:i]) == p.text {
			for spelt := i - n; spelt < i; spelt++ {
				weights[spelt] *= partWeight
			}
		}
	}
	return weights
}

// joinedWeightOf returns the weight of some neighbouring pieces as one term.
func joinedWeightOf(all []piece, weights []float64, first, last int) float64 {
	switch {
	case !all[last].glued:
		return pairWeight * max(weights[first], weights[last])
	case all[first].glued || continuesAfter(all, last):
		return innerPairWeight
	}
	return identifierWeight
}

// continuesAfter reports whether the next piece is of the same identifier.
func continuesAfter(all []piece, i int) bool { return i+1 < len(all) && all[i+1].glued }

// isNoise reports whether a piece tells of one cluster or one moment, and not of the problem:
// a version, an address, part of a time, a duration, a hash, or the random end of a pod's name.
func (p piece) isNoise() bool {
	if !strings.ContainsAny(p.text, "0123456789") {
		return false
	}
	isSmallNumber := len(p.text) < 3 && isNumber(p.text)
	isHash := len(p.text) >= 7 && strings.Trim(p.text, "0123456789abcdef") == ""
	// Kubernetes leaves the vowels out of the names that it makes up.
	isSuffix := p.glued && len(p.text) >= 5 && strings.Trim(p.text, "bcdfghjklmnpqrstvwxz2456789") == ""
	_, err := time.ParseDuration(p.text)
	isDuration := err == nil
	return isSmallNumber || isDuration || isHash || isSuffix || strings.Contains(p.text, ".")
}
