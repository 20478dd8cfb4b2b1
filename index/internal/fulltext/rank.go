package fulltext

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

// A Source is a segment to search.
type Source struct {
	*Segment
	Names string // words that hold for all of its documents
	Skip  bool   // it counts towards how rare a term is, but gives no hits
}

// Hit is a document that matches.
type Hit struct {
	Source int
	ID     string
	Score  float64
}

const (
	nameWeight = 0.3 // of a word that matches a source's names, against a title's 1
	pairWeight = 0.7 // of a term that joins words, for each of them
	slipWeight = 0.8 // of a corrected word
	// rare is the number of documents up to which a word may be a slip of a commoner one.
	rare = 2
)

// ranking is the state of one search.
type ranking struct {
	*Query
	sources      []Source
	dictionaries [][len(fields)]segmentapi.TermDictionary
	documents    uint64
	postings     [][][len(fields)]segmentapi.PostingsList // by term and source
	counts       []uint64                                 // by term
	candidates   []candidate
}

type candidate struct {
	score       float32
	source, doc int32
}

// Rank yields the documents that match, best first. A document scores the BM25
// of its best term for each word, times the share of the query that it has.
func (q *Query) Rank(ctx context.Context, sources []Source) iter.Seq2[Hit, error] {
	return func(yield func(Hit, error) bool) {
		r := &ranking{Query: q, sources: sources}
		if err := r.score(ctx); err != nil {
			yield(Hit{}, err)
			return
		}
		for rest := r.candidates; len(rest) > 0; {
			var hits []Hit
			var best []candidate
			best, rest = takeBest(rest)
			for _, c := range best {
				id, err := sources[c.source].file.DocID(uint64(c.doc))
				if err != nil {
					yield(Hit{}, err)
					return
				}
				hits = append(hits, Hit{int(c.source), string(id), float64(c.score)})
			}
			slices.SortFunc(hits, func(a, b Hit) int {
				return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(b.ID, a.ID), cmp.Compare(a.Source, b.Source))
			})
			for _, hit := range hits {
				if !yield(hit, nil) {
					return
				}
			}
		}
	}
}

// takeBest splits off the candidates that score near the best, so that the long
// tail is sorted only if it is asked for.
func takeBest(all []candidate) (best, rest []candidate) {
	floor := 0.7 * slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(a.score, b.score) }).score
	n := 0
	for i, c := range all {
		if c.score >= floor {
			all[n], all[i] = c, all[n]
			n++
		}
	}
	return all[:n], all[n:]
}

func (r *ranking) score(ctx context.Context) error {
	r.dictionaries = make([][len(fields)]segmentapi.TermDictionary, len(r.sources))
	for s, source := range r.sources {
		r.documents += source.file.Count()
		for f, field := range fields {
			var err error
			if r.dictionaries[s][f], err = source.file.Dictionary(field.name); err != nil {
				return err
			}
		}
	}
	if err := r.lookUp(); err != nil {
		return err
	}
	if err := r.correct(ctx); err != nil {
		return err
	}
	t := newTally(r)
	for s, source := range r.sources {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !source.Skip {
			if err := t.source(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// lookUp finds the postings of the terms that have none yet.
func (r *ranking) lookUp() error {
	for _, t := range r.terms[len(r.counts):] {
		lists, count := make([][len(fields)]segmentapi.PostingsList, len(r.sources)), uint64(0)
		text := []byte(t.text)
		for s := range r.sources {
			for f, dictionary := range r.dictionaries[s] {
				list, err := dictionary.PostingsList(text, nil, nil)
				if err != nil {
					return err
				}
				lists[s][f], count = list, count+list.Count()
			}
		}
		r.postings, r.counts = append(r.postings, lists), append(r.counts, count)
	}
	return nil
}

// correct adds, for the first few words that hardly occur, the likeliest word
// that they are a slip of: the one that the most segments have.
func (r *ranking) correct(ctx context.Context) error {
	left := 3
	for w, word := range r.words {
		own := slices.IndexFunc(r.terms, func(t term) bool { return t.words == 1<<w })
		if left == 0 || len(word) < 4 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" || own < 0 ||
			r.counts[own] > min(rare, r.documents/1000) || r.required()>>w&1 == 1 {
			continue
		}
		left--
		best, most := "", int(r.counts[own])
		for _, stem := range r.slips(word) {
			if n := r.segmentsWith([]byte(stem)); n > most {
				best, most = stem, n
			}
		}
		if best != "" {
			r.terms = append(r.terms, term{best, 1 << w, slipWeight})
		}
	}
	return cmp.Or(ctx.Err(), r.lookUp())
}

func (r *ranking) segmentsWith(term []byte) (n int) {
	seen := ""
	for s, dictionaries := range r.dictionaries {
		// A source's segments count once: how many it has depends on its past.
		if n > 0 && r.sources[s].Names == seen {
			continue
		}
		for _, dictionary := range dictionaries[:2] {
			if has, _ := dictionary.Contains(term); has {
				n, seen = n+1, r.sources[s].Names
				break
			}
		}
	}
	return n
}
