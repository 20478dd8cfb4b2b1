package fulltext

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
)

// A Source is some documents that belong together, as a repository's do.
type Source struct {
	Name    string
	Aliases []string // names that hold for all of its documents, as those of a repository's images do
	Skip    bool     // it counts towards how rare a term is, but gives no hits
	// Weigh, if set, returns a factor for a document's score, above 0 and at most 1.
	Weigh func(id string) (float64, error)
}

// Hit is a document that matches.
type Hit struct {
	Source int
	ID     string
	Score  float64
	// FitsWell says that the document has much of the query. A score cannot, for it
	// is only good against those of the same query.
	FitsWell bool
}

// ranking is the state of one search.
type ranking struct {
	*Query
	*lexicon
	sources []Source
}

// A candidate is a hit whose id has not been read, and so has not been weighed.
type candidate struct {
	doc      int32
	score    float32
	fitsWell bool
}

// Rank yields the documents that match, best first. It must be given the source of every document.
func (q *Query) Rank(ctx context.Context, shards []*Shard, sources []Source) iter.Seq2[Hit, error] {
	return func(yield func(Hit, error) bool) {
		r := &ranking{q, newLexicon(shards, sources), sources}
		rest, err := r.candidates(ctx)
		// Candidates are taken in bands, so that the long tail is read and sorted
		// only if it is asked for. A hit waits until none of the rest can pass it.
		var hits []Hit
		for err == nil && len(rest) > 0 {
			var band []candidate
			var floor float32
			band, rest, floor = takeBest(rest)
			hits, err = r.appendHits(hits, band)
			slices.SortFunc(hits, compareHits)
			for ; len(hits) > 0 && hits[0].Score >= float64(floor); hits = hits[1:] {
				if !yield(hits[0], nil) {
					return
				}
			}
		}
		if err != nil {
			yield(Hit{}, err)
		}
	}
}

// candidates scores the documents. A hit should have most of some typed words, or all of
// a phrase's, but has few of a pasted text's. So each kind of query has its own scoring.
func (r *ranking) candidates(ctx context.Context) ([]candidate, error) {
	if r.pasted && !r.HasPhrases() {
		return r.scorePasted(ctx)
	}
	return r.scoreTyped(ctx)
}

func (r *ranking) appendHits(hits []Hit, band []candidate) ([]Hit, error) {
	for _, c := range band {
		id, err := r.id(c.doc)
		if err != nil {
			return nil, err
		}
		hit := Hit{Source: int(r.sourceOf[c.doc]), ID: id, Score: float64(c.score), FitsWell: c.fitsWell}
		if weigh := r.sources[hit.Source].Weigh; weigh != nil {
			weight, err := weigh(id)
			if err != nil {
				return nil, err
			}
			hit.Score *= weight
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

func compareHits(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Or(strings.Compare(b.ID, a.ID), cmp.Compare(a.Source, b.Source))
}

// takeBest splits off the candidates that score near the best. The rest score less than floor.
func takeBest(all []candidate) (best, rest []candidate, floor float32) {
	floor = 0.8 * slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(a.score, b.score) }).score
	n := 0
	for i, c := range all {
		if c.score >= floor {
			all[n], all[i] = c, all[n]
			n++
		}
	}
	if n == len(all) {
		floor = 0
	}
	return all[:n], all[n:], floor
}
