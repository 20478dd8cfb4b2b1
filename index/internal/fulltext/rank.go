package fulltext

import (
	"cmp"
	"context"
	"iter"
	"math"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/store"
)

// A Source is some documents that belong together, as a repository's do.
type Source struct {
	Segments []*Segment
	Names    []string // they hold for all of its documents
	Skip     bool     // it counts towards how rare a term is, but gives no hits
	// Weigh, if set, returns a factor for a document's score, above 0 and at most 1.
	Weigh func(id string) float64
}

// Hit is a document that matches.
type Hit struct {
	Source int
	ID     string
	Score  float64
}

// fewDocuments is the count below which one word is no rarer than another.
const fewDocuments = 20

// ranking is the state of one search.
type ranking struct {
	*Query
	*lexicon
	sources    []Source
	candidates []candidate
}

type candidate struct {
	score     float32
	part, doc int32
}

// Rank yields the documents that match, best first.
func (q *Query) Rank(ctx context.Context, sources []Source) iter.Seq2[Hit, error] {
	return func(yield func(Hit, error) bool) {
		r := &ranking{Query: q, sources: sources}
		if err := r.score(ctx); err != nil {
			yield(Hit{}, err)
			return
		}
		// Candidates are taken in bands, so that the long tail is read and sorted
		// only if it is asked for. A hit waits until none of the rest can pass it.
		var hits []Hit
		for rest := r.candidates; len(rest) > 0; {
			var band []candidate
			var floor float32
			band, rest, floor = takeBest(rest)
			for _, c := range band {
				id, err := r.parts[c.part].id(c.doc)
				if err != nil {
					yield(Hit{}, err)
					return
				}
				hit := Hit{Source: r.parts[c.part].source, ID: id, Score: float64(c.score)}
				if weigh := sources[hit.Source].Weigh; weigh != nil {
					hit.Score *= weigh(id)
				}
				hits = append(hits, hit)
			}
			slices.SortFunc(hits, compareHits)
			if len(rest) == 0 {
				floor = 0
			}
			for ; len(hits) > 0 && hits[0].Score >= float64(floor); hits = hits[1:] {
				if !yield(hits[0], nil) {
					return
				}
			}
		}
	}
}

func compareHits(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Or(strings.Compare(b.ID, a.ID), cmp.Compare(a.Source, b.Source))
}

// takeBest splits off the candidates that score near the best: at least floor.
func takeBest(all []candidate) (best, rest []candidate, floor float32) {
	floor = 0.8 * slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(a.score, b.score) }).score
	n := 0
	for i, c := range all {
		if c.score >= floor {
			all[n], all[i] = c, all[n]
			n++
		}
	}
	return all[:n], all[n:], floor
}

func (r *ranking) score(ctx context.Context) (err error) {
	defer store.Guard("a search segment", &err, debug.SetPanicOnFault(true))
	if r.lexicon, err = newLexicon(r.sources); err != nil {
		return err
	}
	// Memory that is reserved costs nothing until it is used, unlike growing into it.
	r.candidates = make([]candidate, 0, r.documents)
	t, err := r.scorer()
	if err != nil {
		return err
	}
	for i, p := range r.parts {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !r.sources[p.source].Skip {
			if err := t.part(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// A scorer adds the candidates of one part after another.
type scorer interface{ part(p int) error }

// scorer looks the query's terms up. A hit should have most of some typed words, or all of a
// phrase's, but has few of a pasted text's. So each has a way of scoring.
func (r *ranking) scorer() (scorer, error) {
	if r.pasted && !r.HasPhrases() {
		return newPasteTally(r)
	}
	var stems []string
	for _, t := range r.terms {
		stems = append(stems, t.stems...)
	}
	if err := r.lookUpAll(stems); err != nil {
		return nil, err
	}
	if err := r.respell(); err != nil {
		return nil, err
	}
	return newTally(r), nil
}

// rarity is an inverse document frequency that is never near zero, and does not
// tell the rarest words apart.
func (r *ranking) rarity(count uint64) float64 {
	return math.Log(2 + float64(r.documents)/float64(max(count, min(fewDocuments, 1+r.documents/100))))
}
