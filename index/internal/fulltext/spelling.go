package fulltext

import (
	"context"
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
)

// respell adds what the rarer words may have been meant as, or may be written as.
// The words' own stems must have been counted.
func (r *ranking) respell(ctx context.Context) error {
	if r.literal || r.pasted {
		return nil
	}
	slips := 0
	for w, word := range r.words {
		isPlainWord := len(word) >= 4 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
		if !isPlainWord || r.inPhrase(word) {
			continue
		}
		count := r.counts[r.stems.stem(word)]
		if count <= max(r.documents()/splitsAbove, fewDocuments) {
			best, err := r.commonest(ctx, r.splits(word), count/2)
			if err != nil {
				return err
			}
			r.add(term{stems: best, words: 1 << w, weight: splitWeight, loose: true})
		}
		if count <= r.documents()/slipsAbove && slips < maxSlips {
			slips++
			best, err := r.commonest(ctx, r.slips(word), count*slipRatio)
			if err != nil {
				return err
			}
			r.add(term{stems: best, words: 1 << w, weight: slipWeight})
		}
	}
	return nil
}

// commonest returns the spelling whose rarest stem is the commonest. It returns nil
// unless more than floor documents have that stem.
func (r *ranking) commonest(ctx context.Context, spellings [][]string, floor int) (best []string, err error) {
	if err := r.count(ctx, slices.Concat(spellings...)); err != nil {
		return nil, err
	}
	for _, stems := range spellings {
		if count := r.counts[r.rarest(stems)]; count > floor {
			best, floor = stems, count
		}
	}
	return best, nil
}

// splits returns the stems of each two words that a word may be made of. Only titles are
// indexed by pairs of words, so "egressip" needs this to find "egress ip" in a body.
func (q *Query) splits(word string) (spellings [][]string) {
	for i := 3; i <= len(word)-2; i++ {
		if !stopWords[word[:i]] && !stopWords[word[i:]] {
			spellings = append(spellings, []string{q.stems.stem(word[:i]), q.stems.stem(word[i:])})
		}
	}
	return spellings
}

// slips returns the stems of what a word may have been before one slip of the
// finger: a letter left out, added, mistyped or swapped with the next.
func (q *Query) slips(word string) [][]string {
	var stems []string
	add := func(candidate string) {
		if !stopWords[candidate] {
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
