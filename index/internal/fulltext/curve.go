package fulltext

import (
	"math"

	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/scorer"
	bleveindex "github.com/blevesearch/bleve_index_api"
)

// padding is added to every field's length, as a share of the usual one. Without
// it BM25 prefers a title of two words, which says little, to any other.
const padding = 0.5

// A curve tells how strongly a field has a term, by BM25: its weight, for once in
// the usual length. It remembers its results, for few cases recur very often.
type curve struct {
	field
	scorer  *scorer.TermQueryScorer
	context search.SearchContext
	known   [4][512]float32 // by frequency less one, and length
}

func newCurve(f field) *curve {
	return &curve{
		field: f, context: search.SearchContext{DocumentMatchPool: search.NewDocumentMatchPool(1, 0)},
		scorer: scorer.NewTermQueryScorer(nil, f.name, 1, 1, 1, f.length*(1+padding), search.SearcherOptions{}),
	}
}

func (c *curve) strength(frequency, length uint64) float32 {
	frequency, length = min(frequency, uint64(len(c.known))), min(length, uint64(len(c.known[0])-1))
	known := &c.known[frequency-1][length]
	if *known == 0 {
		*known = float32(c.weight * c.bm25(frequency, float64(length)) / c.bm25(1, c.length))
	}
	return *known
}

func (c *curve) bm25(frequency uint64, length float64) float64 {
	match := c.scorer.Score(&c.context, &bleveindex.TermFieldDoc{Freq: frequency, Norm: 1 / math.Sqrt(length+padding*c.length)})
	defer c.context.DocumentMatchPool.Put(match)
	return match.Score
}
