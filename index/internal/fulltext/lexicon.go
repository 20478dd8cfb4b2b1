package fulltext

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A lexicon reads all the shards of a search as one, with their documents numbered on from
// shard to shard. Nothing that it says depends on which shard a document lies in.
type lexicon struct {
	shards   []*Shard
	firsts   []int    // by shard: the number of its first document
	sourceOf []uint16 // by document: its place among the search's sources
	sizes    []int    // by source

	counts   map[string]int       // by stem, once count has been called for it
	postings map[string][]posting // by stem, once read has been called for it
}

// newLexicon must be given the source of every document in the shards.
func newLexicon(shards []*Shard, sources []Source) *lexicon {
	l := &lexicon{shards: shards, sizes: make([]int, len(sources)), counts: map[string]int{}, postings: map[string][]posting{}}
	for _, shard := range shards {
		var places []uint16
		for _, name := range shard.sources {
			places = append(places, uint16(slices.IndexFunc(sources, func(s Source) bool { return s.Name == name })))
		}
		l.firsts = append(l.firsts, l.documents())
		for _, place := range shard.sourceOf {
			l.sourceOf = append(l.sourceOf, places[place])
			l.sizes[places[place]]++
		}
	}
	return l
}

func (l *lexicon) documents() int { return len(l.sourceOf) }

func (l *lexicon) id(doc int32) (string, error) {
	next, _ := slices.BinarySearch(l.firsts, int(doc)+1)
	return l.shards[next-1].id(int(doc) - l.firsts[next-1])
}

// count fills in the counts of some stems.
func (l *lexicon) count(ctx context.Context, stems []string) error {
	stems = lackedBy(l.counts, stems)
	byShard, err := inParallel(ctx, len(l.shards), func(i int) ([]int, error) { return l.shards[i].counts(stems) })
	if err != nil {
		return err
	}
	for _, counts := range byShard {
		for i, stem := range stems {
			l.counts[stem] += counts[i]
		}
	}
	return nil
}

// read fills in the postings of some stems that have been counted.
func (l *lexicon) read(ctx context.Context, stems []string) error {
	stems = lackedBy(l.postings, stems)
	byStem, err := inParallel(ctx, len(stems), func(i int) (all []posting, err error) {
		all = make([]posting, 0, l.counts[stems[i]])
		for s := 0; len(all) < cap(all) && s < len(l.shards) && err == nil; s++ {
			all, err = l.shards[s].appendPostings(all, stems[i], l.firsts[s])
		}
		return all, err
	})
	for i, stem := range stems {
		l.postings[stem] = byStem[i]
	}
	return err
}

// lackedBy returns the distinct stems that a map lacks.
func lackedBy[T any](known map[string]T, stems []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(stems))), func(stem string) bool {
		_, isKnown := known[stem]
		return isKnown
	})
}

func inParallel[T any](ctx context.Context, n int, work func(i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = work(i)
			}
			return err
		})
	}
	return results, group.Wait()
}

// rarest returns the rarest of some stems that have been counted.
func (l *lexicon) rarest(stems []string) string {
	return slices.MinFunc(stems, func(a, b string) int { return cmp.Compare(l.counts[a], l.counts[b]) })
}

// together returns the postings of the rarest of some stems, in the fields that have the others too.
func (l *lexicon) together(stems []string) []posting {
	type place struct {
		doc   int32
		field uint8
	}
	rarest := l.rarest(stems)
	kept := l.postings[rarest]
	for _, stem := range stems {
		if stem == rarest {
			continue
		}
		candidates := make(map[place]posting, len(kept))
		for _, p := range kept {
			candidates[place{p.doc, p.field}] = p
		}
		kept = nil
		for _, other := range l.postings[stem] {
			if p, both := candidates[place{other.doc, other.field}]; both {
				kept = append(kept, p)
			}
		}
	}
	return kept
}

// fewDocuments is the count below which one word is no rarer than another.
const fewDocuments = 20

// rarity is an inverse document frequency that is never near zero, and does not
// tell the rarest words apart.
func (l *lexicon) rarity(count int) float64 {
	fewest := min(fewDocuments, 1+l.documents()/100)
	return math.Log(2 + float64(l.documents())/float64(max(count, fewest)))
}
