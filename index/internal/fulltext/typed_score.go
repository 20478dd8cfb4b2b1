package fulltext

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/bits"
	"slices"
)

const (
	// echo is how much a second term for a word adds to the one that matches best.
	echo = 0.15
	// Few commits of a router say "router". So a word of a source's aliases is at
	// least aliasStrength in each of its documents, and aliasBonus more than elsewhere.
	aliasStrength, aliasBonus = 0.7, 0.3
	// wholeAliasBonus is the share that a source's scores gain if the query has a whole alias.
	wholeAliasBonus = 0.5
	// A hit needs minShare of the query's weight, or, of a long one, as much as
	// minWords of the rarest words have.
	minShare, minWords = 0.25, 2
	// Of the weight of an identifier's words, the whole gets wholeShare, and they keep partsShare.
	wholeShare, partsShare = 0.65, 0.4
)

// A typedScorer scores documents for a few typed words.
//
// A word weighs its rarity. A document scores the sum of each word's weight times how
// strongly it has the word, times the root of the share of all weight that it has.
type typedScorer struct {
	*ranking
	inAliases  []uint64  // by source: the words that its aliases have
	aliasShare []float64 // by source: the greatest share of one alias that the query has
	sums       []float32 // by document, leaving out what its source's aliases give to all
	found      []uint64  // by document: the words that its text has
}

func (r *ranking) scoreTyped(ctx context.Context) ([]candidate, error) {
	if err := r.count(ctx, r.termStems()); err != nil {
		return nil, err
	}
	if err := r.respell(ctx); err != nil {
		return nil, err
	}
	if err := r.read(ctx, r.termStems()); err != nil {
		return nil, err
	}
	s := &typedScorer{ranking: r, sums: make([]float32, r.documents()), found: make([]uint64, r.documents())}
	for _, source := range r.sources {
		words, share := r.matchNames(source.Aliases)
		s.inAliases, s.aliasShare = append(s.inAliases, words), append(s.aliasShare, share)
	}
	s.weighWords()
	s.addWords()
	return s.hits(), nil
}

func (q *Query) termStems() (stems []string) {
	for _, t := range q.terms {
		stems = append(stems, t.stems...)
	}
	return stems
}

func (s *typedScorer) countOf(t term) int { return s.counts[s.rarest(t.stems)] }

func (s *typedScorer) weighWords() {
	counts := make([]int, len(s.words))
	for _, t := range s.terms {
		for w := range eachBit(t.words) {
			if !t.loose {
				counts[w] = max(counts[w], s.countOf(t))
			}
		}
	}
	s.weights = make([]float64, len(s.words))
	for w, count := range counts {
		switch parts := s.identifiers[w]; {
		case parts != 0 && count == 0: // no document has the whole identifier, so its parts stand for it
		case parts != 0:
			s.weights[w] = wholeShare * s.weightOf(parts)
			for part := range eachBit(parts) {
				s.weights[part] *= partsShare
			}
		case isVague[s.stems.stem(s.words[w])]:
			s.weights[w] = vagueWeight * s.rarity(count)
		default:
			s.weights[w] = s.rarity(count)
		}
	}
}

func (q *Query) weightOf(words uint64) (sum float64) {
	for w := range eachBit(words) {
		sum += q.weights[w]
	}
	return sum
}

// addWords adds each word to the sums of the documents that have it.
func (s *typedScorer) addWords() {
	terms := slices.SortedStableFunc(slices.Values(s.terms), func(a, b term) int { return cmp.Compare(s.countOf(a), s.countOf(b)) })
	strengths := make([]float32, s.documents())
	for w, weight := range s.weights {
		word := uint64(1) << w
		for _, t := range terms {
			if t.words&word != 0 {
				s.addTerm(strengths, t)
			}
		}
		for doc, strength := range strengths {
			if strength == 0 {
				continue
			}
			if s.inAliases[s.sourceOf[doc]]&word != 0 {
				strength = max(0, strength-aliasStrength)
			}
			s.sums[doc] += float32(weight) * strength
			s.found[doc] |= word
			strengths[doc] = 0
		}
	}
}

// addTerm notes how strongly each document has a word through one of its terms.
func (s *typedScorer) addTerm(strengths []float32, t term) {
	weight := t.weight
	if t.loose { // a common synonym says less than the rare word that it stands for
		weight *= min(1, s.rarity(s.countOf(t))*float64(bits.OnesCount64(t.words))/s.weightOf(t.words))
	}
	for _, p := range s.together(t.stems) {
		old, strength := strengths[p.doc], float32(weight*p.typedStrength())
		strengths[p.doc] = max(old, strength) + echo*min(old, strength)
	}
}

func (s *typedScorer) hits() (all []candidate) {
	total, required := s.weightOf(s.Words()), s.required()
	needed := min(minShare*total, minWords*s.rarity(0))
	plainWords := s.Words()
	for w := range s.identifiers {
		plainWords &^= 1 << w
	}
	for doc, inText := range s.found {
		source := s.sourceOf[doc]
		inAliases := s.inAliases[source]
		matches := inText != 0 || plainWords&^inAliases == 0
		lacksPhrase := inText&required != required
		if !matches || lacksPhrase || s.sources[source].Skip {
			continue
		}
		if found := s.weightOf(inText | inAliases); found > needed {
			sum := float64(s.sums[doc]) + (aliasStrength+aliasBonus)*s.weightOf(inAliases)
			score := sum * math.Sqrt(found/total) * (1 + wholeAliasBonus*s.aliasShare[source])
			enough := typedFit
			if bits.OnesCount64(inText|inAliases) == 1 {
				enough = loneWordFit
			}
			all = append(all, candidate{int32(doc), float32(score), found >= enough*total})
		}
	}
	return all
}

// typedStrength is BM25's term for frequency, scaled so that a stem which stands
// once in a field of the usual length has the field's weight.
func (p posting) typedStrength() float64 {
	const (
		maxFrequency             = 4
		saturation, lengthWeight = 1.2, 0.75 // BM25's usual constants
		// padding is added to every length, as a share of the usual one. Without it
		// BM25 prefers a title of two words, which says little, to any other.
		padding = 0.5
	)
	field := &fields[p.field]
	frequency := math.Sqrt(float64(min(p.frequency, maxFrequency)))
	length := (float64(p.length)/field.usualLength + padding) / (1 + padding)
	return field.weight * (1 + saturation) * frequency / (frequency + saturation*(1-lengthWeight+lengthWeight*length))
}

func eachBit(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)) {
			mask &= mask - 1
		}
	}
}
