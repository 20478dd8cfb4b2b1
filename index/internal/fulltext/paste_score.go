package fulltext

import (
	"cmp"
	"math"
	"slices"

	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

const (
	// keptClues is how many clues of a pasted text are scored: those that weigh most.
	keptClues = 100
	// A paste has many words that a fix lacks, so the rare ones must count for more than BM25 has them.
	rarityPower = 1.8
	// A hit needs minPasteShare of the clues' weight, or as much as one of the rarest words has.
	minPasteShare = 0.15
	// The source whose documents speak most like the text gains topicBonus, and one whose name is in it, nameBonus.
	topicBonus, nameBonus = 0.35, 0.3
	// pasteScale brings the scores near to those of typed words.
	pasteScale = 1000
	// topicSharpness says how fast the first bonus falls for the other sources.
	topicSharpness = 0.15
	// Within a source, a word that is common there tells its documents apart less, by localDiscount.
	localDiscount = 0.2
)

// A pasteTally scores documents for a pasted text, one part at a time.
//
// A document scores the sum of each clue's weight times how strongly it has the clue,
// times the root of the weight of the clues that it has.
type pasteTally struct {
	*ranking
	clues   []weighedClue
	needed  float64   // of weight, for a hit
	factors []float64 // by source

	sums     []pasteSum // by document
	iterator segmentapi.PostingsIterator
}

type weighedClue struct {
	clue
	*entry
	// affinity is, by source, the logarithm of how much commoner the clue is there than elsewhere.
	// It is how "hosted control planes" leads to the repository whose commits say so.
	affinity []float64
}

type pasteSum struct {
	score, found float32
	// The clue that the document was last seen to have, counted from 1, and how strongly.
	clue     int32
	strength float32
}

func newPasteTally(r *ranking) (*pasteTally, error) {
	t := &pasteTally{ranking: r}
	var total float64
	for _, c := range r.clues {
		e, err := r.lookUp(c.stem)
		if err != nil {
			return nil, err
		}
		weighed := weighedClue{clue: c, entry: e}
		weighed.weight *= math.Pow(r.rarity(e.count), rarityPower)
		if c.isWord {
			total += weighed.weight
		}
		if e.count > 0 {
			t.clues = append(t.clues, weighed)
		} else {
			delete(r.entries, c.stem) // there may be thousands
		}
	}
	slices.SortStableFunc(t.clues, func(a, b weighedClue) int { return cmp.Compare(b.weight, a.weight) })
	t.clues = t.clues[:min(len(t.clues), keptClues)]
	t.needed = min(minPasteShare*total, partWeight*math.Pow(r.rarity(0), rarityPower))
	for i, c := range t.clues {
		t.clues[i].affinity = r.affinityOf(c.entry)
	}
	t.weighSources()
	t.markBestClues()
	return t, nil
}

func (r *ranking) affinityOf(e *entry) []float64 {
	const padding = 200 // documents, so that a small source is not typical of a word by chance
	affinity := make([]float64, len(r.sources))
	for i, p := range r.parts {
		for _, list := range e.postings[i] {
			affinity[p.source] += float64(list.Count())
		}
	}
	usual := float64(e.count) / float64(r.documents)
	for s, count := range affinity {
		affinity[s] = math.Log(0.5 + 0.5*count/float64(r.sizes[s]+padding)/usual)
	}
	return affinity
}

// weighSources sets each source's factor. Only a source with names is one component's, and has a topic.
func (t *pasteTally) weighSources() {
	topics, best := make([]float64, len(t.sources)), math.Inf(-1)
	weights, has := map[string]float64{}, map[string]bool{}
	for _, c := range t.Query.clues {
		weights[c.stem], has[c.stem] = c.weight, true
	}
	for s, source := range t.sources {
		for _, c := range t.clues {
			topics[s] += weights[c.stem] * c.affinity[s]
		}
		if len(source.Names) > 0 {
			best = max(best, topics[s])
		}
	}
	for s, source := range t.sources {
		factor := 1.0
		if len(source.Names) > 0 {
			fit := t.bestFit(source.Names, has)
			factor = (1 + topicBonus*math.Exp(topicSharpness*(topics[s]-best))) * (1 + nameBonus*fit*fit)
		}
		t.factors = append(t.factors, factor)
	}
}

// bestFit returns the greatest share of any one name that is among some stems, in full or as initials.
func (q *Query) bestFit(names []string, has map[string]bool) (fit float64) {
	for _, name := range names {
		all := pieces(nil, name)
		if len(all) >= 3 && has[initials(all)] {
			return 1
		}
		lacked := slices.DeleteFunc(slices.Clone(all), func(p piece) bool { return has[q.stems.stem(p.text)] })
		fit = max(fit, float64(len(all)-len(lacked))/float64(max(len(all), 1)))
	}
	return fit
}

// markBestClues makes the clues that weigh most the words that [Query.Match] marks.
func (t *pasteTally) markBestClues() {
	t.words, t.terms = nil, nil
	for i, c := range t.clues[:min(len(t.clues), maxWords)] {
		t.words, t.terms = append(t.words, c.stem), append(t.terms, term{stems: []string{c.stem}, words: 1 << i})
	}
}

// part adds the candidates of a part.
func (t *pasteTally) part(p int) (err error) {
	source, size := t.parts[p].source, t.parts[p].Len()
	t.sums = slices.Grow(t.sums[:0], size)[:size]
	clear(t.sums)
	for i, c := range t.clues {
		weight := float32(c.weight / (1 + localDiscount*max(0, c.affinity[source])))
		for f, list := range c.postings[p] {
			t.iterator, err = eachPosting(list, t.iterator, func(doc int32, frequency, length uint64) {
				t.sums[doc].add(int32(i+1), weight, fields[f].pasteStrength(frequency, length))
			})
			if err != nil {
				return err
			}
		}
	}
	for doc, sum := range t.sums {
		if float64(sum.found) > t.needed {
			score := float64(sum.score) * math.Sqrt(float64(sum.found)) * t.factors[source]
			t.candidates = append(t.candidates, candidate{float32(score / pasteScale), int32(p), int32(doc)})
		}
	}
	return nil
}

// add counts a clue in one field. Of a document's fields, the strongest counts.
func (s *pasteSum) add(clue int32, weight, strength float32) {
	if s.clue != clue {
		s.clue, s.strength, s.found = clue, 0, s.found+weight
	}
	if strength > s.strength {
		s.score, s.strength = s.score+weight*(strength-s.strength), strength
	}
}

// pasteStrength is like [curve.strength], but a long field is weaker still, as it has some
// words of any long text.
func (f *field) pasteStrength(frequency, length uint64) float32 {
	const lengthWeight, repeatBonus, maxLength = 0.68, 0.7, 511
	repeats := 1 + repeatBonus*(1-1/float64(frequency))
	return float32(f.weight * repeats / (1 - lengthWeight + lengthWeight*float64(min(length, maxLength))/f.length))
}
