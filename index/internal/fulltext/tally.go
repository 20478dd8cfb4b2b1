package fulltext

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/scorer"
	bleveindex "github.com/blevesearch/bleve_index_api"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

// A tally adds up the scores of one source's documents at a time.
type tally struct {
	*ranking
	context  *search.SearchContext
	scorers  [][len(fields)]*scorer.TermQueryScorer
	worth    []float64 // by word: how rare it is
	total    float64   // of worth
	required uint64
	slots    []int32   // by document: 1 + its place in touched
	touched  []int32   // documents
	best     []float32 // by touched document and word
	iterator segmentapi.PostingsIterator
}

func newTally(r *ranking) *tally {
	t := &tally{
		ranking: r, context: &search.SearchContext{DocumentMatchPool: search.NewDocumentMatchPool(1, 0)},
		scorers: make([][len(fields)]*scorer.TermQueryScorer, len(r.terms)), worth: make([]float64, len(r.words)), required: r.required(),
	}
	commonest := make([]uint64, len(r.words))
	for i, term := range r.terms {
		for f, field := range fields {
			t.scorers[i][f] = scorer.NewTermQueryScorer([]byte(term.text), field.name, 1, r.documents,
				min(r.counts[i], r.documents), field.length, search.SearcherOptions{})
		}
		for w := range eachBit(term.words) {
			commonest[w] = max(commonest[w], r.counts[i])
		}
	}
	for w, count := range commonest {
		t.worth[w] = math.Log(2 + float64(r.documents)/float64(max(count, 20)))
		t.total += t.worth[w]
	}
	return t
}

func (t *tally) source(s int) error {
	size := int(t.sources[s].file.Count())
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	t.touched, t.best = t.touched[:0], t.best[:0]
	for i := range t.terms {
		for f := range fields {
			if err := t.add(s, i, f); err != nil {
				return err
			}
		}
	}
	_, named := t.Match(t.sources[s].Names)
	if bits.OnesCount64(named) == len(t.words) {
		for doc := range size {
			t.scoresOf(int32(doc))
		}
	}
	for _, doc := range t.touched {
		var sum, share float64
		var has uint64
		for w, score := range t.scoresOf(doc) {
			own := float64(score)
			if named>>w&1 == 1 {
				own = max(own, nameWeight*t.worth[w]) + 0.1*t.worth[w]
			}
			if own > 0 {
				sum, share, has = sum+own, share+t.worth[w], has|1<<w
			}
		}
		if share /= t.total; has&t.required == t.required && share > 0.25 {
			t.candidates = append(t.candidates, candidate{float32(sum * share), int32(s), doc})
		}
	}
	return nil
}

// add scores the documents that have a term in a field.
func (t *tally) add(s, i, f int) error {
	list, term := t.postings[i][s][f], t.terms[i]
	if list.Count() == 0 {
		return nil
	}
	weight := term.weight * fields[f].weight
	if bits.OnesCount64(term.words) > 1 {
		weight *= pairWeight
	}
	t.iterator = list.Iterator(true, true, false, t.iterator)
	var found bleveindex.TermFieldDoc
	for {
		posting, err := t.iterator.Next()
		if posting == nil {
			return err
		}
		found.Freq, found.Norm = posting.Frequency(), posting.Norm()
		match := t.scorers[i][f].Score(t.context, &found)
		scores := t.scoresOf(int32(posting.Number()))
		for w := range eachBit(term.words) {
			// The best term counts in full, and the others a little.
			score := float32(weight * match.Score)
			scores[w] = max(scores[w], score) + 0.15*min(scores[w], score)
		}
		t.context.DocumentMatchPool.Put(match)
	}
}

func (t *tally) scoresOf(doc int32) []float32 {
	if t.slots[doc] == 0 {
		t.touched = append(t.touched, doc)
		t.best = append(t.best, make([]float32, len(t.words))...)
		t.slots[doc] = int32(len(t.touched))
	}
	return t.best[int(t.slots[doc]-1)*len(t.words):][:len(t.words)]
}

func eachBit(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)) {
			mask &= mask - 1
		}
	}
}
