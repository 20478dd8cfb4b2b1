package fulltext

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// keptKeywords is how many keywords of a pasted text are scored: those that weigh most.
	keptKeywords = 120
	// A paste has many words that a fix lacks, so the rare ones must count for more than BM25 has them.
	rarityPower = 1.8
	// A hit needs minPasteShare of the words' weight, or as much as a part of the rarest identifier has.
	minPasteShare = 0.15
	// The source whose documents speak most like the text gains topicBonus, and one whose alias is in it, nameBonus.
	topicBonus, nameBonus = 0.6, 0.8
	// topicSharpness says how fast the first bonus falls for the other sources.
	topicSharpness = 0.15
	// Within a source, a word that is common there tells its documents apart less, by localDiscount.
	localDiscount = 0.2
	// pasteScale brings the scores near to those of typed words.
	pasteScale = 1000
)

// A weighedKeyword is a keyword that some document has.
type weighedKeyword struct {
	keyword
	importance float64 // its weight, times a power of its rarity
	// affinity is, by source, the logarithm of how much commoner the keyword is there than elsewhere.
	// It is how "hosted control planes" leads to the repository whose commits say so.
	affinity []float64
}

// scorePasted scores documents for a paragraph or a log.
//
// A document scores the sum of each keyword's importance times how strongly it has
// the keyword, times the root of the importance of the keywords that it has.
func (r *ranking) scorePasted(ctx context.Context) (all []candidate, err error) {
	keywords, total, err := r.bestKeywords(ctx)
	if err != nil {
		return nil, err
	}
	r.markOnly(keywords)
	sums, factors := make([]pasteSum, r.documents()), r.topicFactors(keywords)
	for i, k := range keywords {
		for _, p := range r.postings[k.stem] {
			importance := k.importance / (1 + localDiscount*max(0, k.affinity[r.sourceOf[p.doc]]))
			sums[p.doc].add(i+1, float32(importance), p)
		}
	}
	rarest := math.Pow(r.rarity(0), rarityPower)
	needed := min(minPasteShare*total, partWeight*rarest)
	for doc, sum := range sums {
		source, found := r.sourceOf[doc], float64(sum.found)
		if found > needed && !r.sources[source].Skip {
			score := float64(sum.score) * math.Sqrt(found) * sum.focus() * factors[source] / pasteScale
			all = append(all, candidate{int32(doc), float32(score), found >= pastedFit*total})
		}
	}
	return all, nil
}

// bestKeywords returns the most important keywords that some document has, and reads
// their postings. total is the importance of all the text's single words, known or not.
func (r *ranking) bestKeywords(ctx context.Context) (best []weighedKeyword, total float64, err error) {
	var stems []string
	for _, k := range r.keywords {
		stems = append(stems, k.stem)
	}
	if err := r.count(ctx, stems); err != nil {
		return nil, 0, err
	}
	r.importance = map[string]float64{}
	for _, k := range r.keywords {
		importance := k.weight * math.Pow(r.rarity(r.counts[k.stem]), rarityPower)
		if k.isWord {
			total, r.importance[k.stem] = total+importance, importance
		}
		if r.counts[k.stem] > 0 {
			best = append(best, weighedKeyword{keyword: k, importance: importance})
		}
	}
	slices.SortStableFunc(best, func(a, b weighedKeyword) int { return cmp.Compare(b.importance, a.importance) })
	best, stems = best[:min(len(best), keptKeywords)], nil
	for _, k := range best {
		stems = append(stems, k.stem)
	}
	err = r.read(ctx, stems)
	for i, k := range best {
		best[i].affinity = r.affinityOf(r.postings[k.stem])
	}
	return best, total, err
}

func (r *ranking) affinityOf(postings []posting) []float64 {
	const padding = 200 // documents, so that a small source is not typical of a word by chance
	affinity := make([]float64, len(r.sources))
	for _, p := range postings {
		affinity[r.sourceOf[p.doc]]++
	}
	usual := float64(len(postings)) / float64(r.documents())
	for s, count := range affinity {
		affinity[s] = math.Log(0.5 + 0.5*count/float64(r.sizes[s]+padding)/usual)
	}
	return affinity
}

// topicFactors returns a factor for each source's scores. Only a source with aliases
// is one component's, and has a topic.
func (r *ranking) topicFactors(keywords []weighedKeyword) (factors []float64) {
	topics, best := make([]float64, len(r.sources)), math.Inf(-1)
	for s, source := range r.sources {
		for _, k := range keywords {
			topics[s] += k.weight * k.affinity[s]
		}
		if len(source.Aliases) > 0 {
			best = max(best, topics[s])
		}
	}
	inText := map[string]bool{}
	for _, k := range r.keywords {
		inText[k.stem] = !k.isGuess
	}
	for s, source := range r.sources {
		factor := 1.0
		if len(source.Aliases) > 0 {
			share := r.bestShare(source.Aliases, inText)
			factor = (1 + topicBonus*math.Exp(topicSharpness*(topics[s]-best))) * (1 + nameBonus*share*share)
		}
		factors = append(factors, factor)
	}
	return factors
}

// bestShare returns the greatest share of any one name that is among some stems, in full or as initials.
func (q *Query) bestShare(names []string, has map[string]bool) (share float64) {
	for _, name := range names {
		all := pieces(nil, name)
		if len(all) >= 3 && has[initials(all)] {
			return 1
		}
		lacked := slices.DeleteFunc(slices.Clone(all), func(p piece) bool { return has[q.stems.stem(p.text)] })
		share = max(share, float64(len(all)-len(lacked))/float64(max(len(all), 1)))
	}
	return share
}

// markOnly makes the most important keywords the words that [Query.Match] marks.
func (q *Query) markOnly(keywords []weighedKeyword) {
	q.words, q.terms = nil, nil
	for i, k := range keywords[:min(len(keywords), maxWords)] {
		q.words, q.terms = append(q.words, k.stem), append(q.terms, term{stems: []string{k.stem}, words: 1 << i})
	}
}

// A pasteSum is what one document has of the keywords so far.
type pasteSum struct {
	score, found float32
	// The keyword that the document was last seen to have, counted from 1, and how strongly.
	keyword  int32
	strength float32

	inTitle                 uint16 // how many keywords
	titleLength, bodyLength uint16 // of those fields that have any
}

// focus favours a document that is about the text and little else: its title is mostly
// keywords, and it does not owe them to a long body, which has some words of any text.
func (s *pasteSum) focus() float64 {
	const titleBonus, titlePadding, bodyPower = 2, 4, -0.25
	titleShare := float64(s.inTitle) / float64(s.titleLength+titlePadding)
	return (1 + titleBonus*titleShare) * math.Pow(1+float64(s.bodyLength)/fields[bodyField].usualLength, bodyPower)
}

// add counts a keyword in one field. Of a document's fields, the strongest counts.
func (s *pasteSum) add(keyword int, importance float32, p posting) {
	switch p.field {
	case titleField:
		s.inTitle, s.titleLength = s.inTitle+1, p.length
	case bodyField:
		s.bodyLength = p.length
	}
	if s.keyword != int32(keyword) {
		s.keyword, s.strength, s.found = int32(keyword), 0, s.found+importance
	}
	if strength := float32(p.pasteStrength()); strength > s.strength {
		s.score, s.strength = s.score+importance*(strength-s.strength), strength
	}
}

// pasteStrength is like [posting.typedStrength], but a long field is weaker still, as it has some
// words of any long text.
func (p posting) pasteStrength() float64 {
	const lengthWeight, repeatBonus = 0.68, 0.7
	field := &fields[p.field]
	repeats := 1 + repeatBonus*(1-1/float64(p.frequency))
	return field.pasteWeight * repeats / (1 - lengthWeight + lengthWeight*float64(p.length)/field.usualLength)
}
