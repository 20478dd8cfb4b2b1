package fulltext

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

const (
	// echo is how much a second way of matching a word adds to the best.
	echo = 0.15
	// Few commits of a router say "router". So a word of a source's names is at
	// least namedStrength in each of its documents, and namedBonus more than elsewhere.
	namedStrength, namedBonus = 0.7, 0.3
	// fitBonus is the share that a source's scores gain if the query has a whole name.
	fitBonus = 0.5
	// A hit needs minShare of the query's worth, or, of a long one, as much as
	// minWords of the rarest words have.
	minShare, minWords = 0.25, 2
	// Of the worth of an identifier's words, the whole gets wholeShare, and they keep partsShare.
	wholeShare, partsShare = 0.65, 0.4
)

// A tally scores the documents of one part at a time.
//
// A word is worth its rarity. A document scores the sum of each word's worth
// times how strongly it has the word, times the root of the share of all
// worth that it has.
type tally struct {
	*ranking
	worth    []float64 // by word
	total    float64   // of worth
	wholes   uint64    // the words that are whole identifiers
	needed   float64   // of worth, for a hit
	required uint64
	ways     []way // rarest first
	curves   [len(fields)]*curve

	slots     []int32   // by document: 1 + its place in touched
	touched   []int32   // documents
	strengths []float32 // by touched document and word
	iterator  segmentapi.PostingsIterator
}

// A way is a term, ready to be scored.
type way struct {
	term
	*entry        // of its rarest stem
	later  uint64 // the words that it and the ways after it stand for
}

func newTally(r *ranking) *tally {
	t := &tally{ranking: r, worth: make([]float64, len(r.words)), required: r.required()}
	for f, field := range fields {
		t.curves[f] = &curve{field: field}
	}
	counts := make([]uint64, len(r.words))
	for _, term := range r.terms {
		e := r.rarest(term.stems)
		if e.count > 0 {
			t.ways = append(t.ways, way{term: term, entry: e})
		}
		for w := range eachBit(term.words) {
			if !term.loose {
				counts[w] = max(counts[w], e.count)
			}
		}
	}
	for w, count := range counts {
		t.worth[w] = r.rarity(count)
		if isVague()[r.stems.stem(r.words[w])] {
			t.worth[w] *= vagueWorth
		}
		if parts := r.identifiers[w]; parts != 0 {
			t.shareWorth(w, parts, count > 0)
		}
	}
	t.total = t.worthOf(r.Words())
	t.needed = min(minShare*t.total, minWords*r.rarity(0))

	slices.SortStableFunc(t.ways, func(a, b way) int { return cmp.Compare(a.count, b.count) })
	var later uint64
	for i := range slices.Backward(t.ways) {
		w := &t.ways[i]
		later |= w.words
		w.later = later
		if w.loose { // a common synonym says less than the rare word that it stands for
			w.weight *= min(1, r.rarity(w.count)*float64(bits.OnesCount64(w.words))/t.worthOf(w.words))
		}
	}
	return t
}

// shareWorth gives a whole identifier most of the worth of its parts, if any document has it.
func (t *tally) shareWorth(whole int, parts uint64, exists bool) {
	t.worth[whole], t.wholes = 0, t.wholes|1<<whole
	if !exists {
		return
	}
	t.worth[whole] = wholeShare * t.worthOf(parts)
	for w := range eachBit(parts) {
		t.worth[w] *= partsShare
	}
}

func (t *tally) worthOf(words uint64) (sum float64) {
	for w := range eachBit(words) {
		sum += t.worth[w]
	}
	return sum
}

// part adds the candidates of a part.
func (t *tally) part(p int) error {
	source, size := t.parts[p].source, t.parts[p].Len()
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	t.touched, t.strengths = slices.Grow(t.touched[:0], size), slices.Grow(t.strengths[:0], size*len(t.words))
	named, fit := t.matchNames(t.sources[source].Names)
	if named|t.wholes == t.Words() {
		for doc := range int32(size) {
			t.strengthsOf(doc)
		}
	}
	for _, way := range t.ways {
		// A document that has none of the rarer ways may be unable to become a hit.
		left := way.later | named
		admits := t.worthOf(left) > t.needed && left&t.required == t.required
		for f := range fields {
			if err := t.count(way, p, f, admits); err != nil {
				return err
			}
		}
	}
	for _, doc := range t.touched {
		if score := t.scoreOf(t.strengthsOf(doc), named); score > 0 {
			t.candidates = append(t.candidates, candidate{float32(score * (1 + fitBonus*fit)), int32(p), doc})
		}
	}
	return nil
}

// scoreOf returns a document's score, or 0 if it is no hit.
func (t *tally) scoreOf(strengths []float32, named uint64) float64 {
	var sum, found float64
	for w, strength := range strengths {
		if strength == 0 && t.required>>w&1 == 1 {
			return 0
		}
		if named>>w&1 == 1 {
			strength = max(strength, namedStrength) + namedBonus
		}
		if strength > 0 {
			sum, found = sum+t.worth[w]*float64(strength), found+t.worth[w]
		}
	}
	if found <= t.needed {
		return 0
	}
	return sum * math.Sqrt(found/t.total)
}

// count notes how strongly the documents of a part have a term in a field. It
// passes over those that it has not met yet, unless admits is set.
func (t *tally) count(way way, p, f int, admits bool) error {
	nothingToAddTo := !admits && len(t.touched) == 0
	if nothingToAddTo || way.postings[p][f].Count() == 0 {
		return nil
	}
	hasAllStems, err := t.havingAll(way.stems, p, f)
	if err != nil {
		return err
	}
	t.iterator, err = eachPosting(way.postings[p][f], t.iterator, func(doc int32, frequency, length uint64) {
		admitted := admits || t.slots[doc] != 0
		if !admitted || !hasAllStems(doc) {
			return
		}
		strength := float32(way.weight) * t.curves[f].strength(frequency, length)
		strengths := t.strengthsOf(doc)
		for w := range eachBit(way.words) {
			strengths[w] = max(strengths[w], strength) + echo*min(strengths[w], strength)
		}
	})
	return err
}

func (t *tally) strengthsOf(doc int32) []float32 {
	if t.slots[doc] == 0 {
		t.touched = append(t.touched, doc)
		t.strengths = append(t.strengths, make([]float32, len(t.words))...)
		t.slots[doc] = int32(len(t.touched))
	}
	return t.strengths[int(t.slots[doc]-1)*len(t.words):][:len(t.words)]
}

func eachBit(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)) {
			mask &= mask - 1
		}
	}
}
