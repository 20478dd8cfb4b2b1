// Package fulltext ranks short texts with bleve: its analysis, its immutable
// zap segments and its BM25 scorer.
//
// It leaves out scorch, bleve's manager of segments. The index already switches
// whole generations of immutable files, and linking scorch in would add a third
// to the start of every command. Since segments have no deleted documents, a
// score depends only on which documents there are, not on how they came.
package fulltext

import (
	"fmt"
	"io"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/document"
	bleveindex "github.com/blevesearch/bleve_index_api"
	zap "github.com/blevesearch/zapx/v17"
)

// Document is a text to find.
type Document struct {
	ID      string // of two documents with one score, the greater ID comes first
	Title   string
	Body    string
	Routine bool // it should not crowd out the others
}

// A field is a part of a document, with its weight and its usual number of terms.
type field struct {
	name           string
	weight, length float64
}

var fields = [...]field{{"title", 1, 18}, {"body", 0.55, 80}, {"routine", 0.5, 24}}

// Build returns a segment that holds some documents, to be written to a file.
func Build(documents []Document) (io.WriterTo, error) {
	stems := stemmer{}
	var scratch []piece
	analyzed := make([]bleveindex.Document, len(documents))
	for i, d := range documents {
		texts := [len(fields)]string{d.Title, d.Body}
		if d.Routine {
			texts = [len(fields)]string{2: d.Title + "\n" + d.Body}
		}
		doc := document.NewDocument(d.ID)
		doc.AddField(document.NewTextFieldWithIndexingOptions("_id", nil, []byte(d.ID), bleveindex.StoreField))
		for f, text := range texts {
			if scratch = pieces(scratch[:0], text); len(scratch) > 0 {
				doc.AddField(analyze(fields[f].name, stems, scratch, f == 0))
			}
		}
		analyzed[i] = doc
	}
	segment, _, err := new(zap.ZapPlugin).New(analyzed)
	if err != nil {
		return nil, fmt.Errorf("build a search segment: %w", err)
	}
	return segment.(*zap.SegmentBase), nil
}

// tokens is an analysis that has been done already.
type tokens analysis.TokenStream

func (t tokens) Analyze([]byte) analysis.TokenStream { return analysis.TokenStream(t) }

func analyze(name string, stems stemmer, all []piece, pairs bool) *document.TextField {
	store := make([]analysis.Token, 0, 2*len(all))
	stems.terms(all, pairs, func(term string, _, _ int) { store = append(store, analysis.Token{Term: []byte(term)}) })
	stream := make(tokens, len(store))
	for i := range store {
		stream[i] = &store[i]
	}
	f := document.NewTextFieldCustom(name, nil, nil, bleveindex.IndexField, &stream)
	f.Analyze()
	stream = nil // the field keeps its analyzer, and needs only the counts
	return f
}
