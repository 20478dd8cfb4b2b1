package fulltext

import (
	"slices"
	"strings"
)

const (
	// maxSlips is how many words of a query may be corrected.
	maxSlips = 3
	// A word may be a slip if at most one document in slipsAbove has it, for
	// developers slip too, and its correction is slipRatio times as common.
	slipsAbove, slipRatio = 10000, 20
	// A word may be two that are run together if at most one document in
	// splitsAbove has it, or no more than fewDocuments do.
	splitsAbove = 200
	// A source is large if it has one document in largeShare.
	largeShare = 25
)

// respell adds what the rarer words may have been meant as, or may be written as.
func (r *ranking) respell() error {
	if r.literal || r.pasted {
		return nil
	}
	slips := 0
	for w, word := range r.words {
		if len(word) < 4 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" || r.inPhrase(word) {
			continue
		}
		own, err := r.lookUp(r.stems.stem(word))
		if err == nil && own.count <= max(r.documents/splitsAbove, fewDocuments) {
			err = r.split(w, own.count)
		}
		if err == nil && own.count <= r.documents/slipsAbove && slips < maxSlips {
			slips++
			err = r.correct(w, own.count)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// split adds the likeliest two words that a word is made of. Only titles are
// indexed by pairs of words, so "egressip" needs this to find "egress ip" in a body.
func (r *ranking) split(w int, count uint64) error {
	var ways [][]string
	for word, i := r.words[w], 3; i <= len(word)-2; i++ {
		if !stopWords()[word[:i]] && !stopWords()[word[i:]] {
			ways = append(ways, []string{r.stems.stem(word[:i]), r.stems.stem(word[i:])})
		}
	}
	best, err := r.commonest(ways, 0, count/2)
	if best != nil {
		r.add(term{best, 1 << w, splitWeight, true})
	}
	return err
}

// correct adds the commonest word that a word may be a slip of. There are
// hundreds to try, so it asks the large sources first, which know most words.
func (r *ranking) correct(w int, count uint64) error {
	ways := r.slips(r.words[w])
	best, err := r.commonest(ways, r.documents/largeShare, count*slipRatio)
	if best == nil && err == nil && count == 0 {
		best, err = r.commonest(ways, 0, 0)
	}
	if best != nil {
		r.add(term{stems: best, words: 1 << w, weight: slipWeight})
	}
	return err
}

// commonest returns the way to spell a word whose rarest stem is the commonest,
// if more than floor documents have that, and sources of some size have them all.
func (r *ranking) commonest(ways [][]string, size, floor uint64) (best []string, err error) {
next:
	for _, stems := range ways {
		for _, stem := range stems {
			if has, err := r.has(stem, size); err != nil {
				return nil, err
			} else if !has {
				continue next
			}
		}
		if err := r.lookUpAll(stems); err != nil {
			return nil, err
		}
		if count := r.rarest(stems).count; count > floor {
			best, floor = stems, count
		}
	}
	return best, nil
}

// slips returns the stems of what a word may have been before one slip of the
// finger: a letter left out, added, mistyped or swapped with the next.
func (q *Query) slips(word string) (ways [][]string) {
	var stems []string
	add := func(candidate string) {
		if !stopWords()[candidate] {
			stems = append(stems, q.stems.stem(candidate))
		}
	}
	for i := 0; i <= len(word); i++ {
		head, tail := word[:i], word[i:]
		if len(tail) > 0 {
			add(head + tail[1:])
		}
		if len(tail) > 1 {
			add(head + tail[1:2] + tail[:1] + tail[2:])
		}
		for letter := 'a'; letter <= 'z'; letter++ {
			add(head + string(letter) + tail)
			if len(tail) > 0 {
				add(head + string(letter) + tail[1:])
			}
		}
	}
	slices.Sort(stems)
	return slices.Collect(slices.Chunk(slices.Compact(stems), 1))
}
