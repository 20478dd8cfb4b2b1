// Package fulltext ranks short texts by BM25, with bleve's analysis and its
// immutable zap segments.
//
// It leaves out scorch, bleve's manager of segments. The index already switches
// whole generations of immutable files, and linking scorch in would add a third
// to the start of every command. Since segments have no deleted documents, a
// score depends only on which documents there are, not on how they came.
package fulltext

import (
	"fmt"
	"io"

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

var fields = [...]field{{"title", 1, 18}, {"body", 0.45, 80}, {"routine", 0.5, 24}}

// Build returns a segment that holds some documents, to be written to a file.
func Build(documents []Document) (io.WriterTo, error) {
	a := analyzer{stems: stemmer{}}
	var blanks [len(fields)]*document.TextField
	for f, field := range fields {
		blanks[f] = document.NewTextFieldWithIndexingOptions(field.name, nil, nil, bleveindex.IndexField)
	}
	analyzed := make([]bleveindex.Document, len(documents))
	for i, d := range documents {
		texts := [len(fields)]string{d.Title, d.Body}
		if d.Routine {
			texts = [len(fields)]string{2: d.Title + "\n" + d.Body}
		}
		doc := document.NewDocument(d.ID)
		doc.AddField(document.NewTextFieldWithIndexingOptions("_id", nil, []byte(d.ID), bleveindex.StoreField))
		for f, text := range texts {
			a.add(doc, blanks[f], text, f == 0)
		}
		analyzed[i] = doc
	}
	segment, _, err := new(zap.ZapPlugin).New(analyzed)
	if err != nil {
		return nil, fmt.Errorf("build a search segment: %w", err)
	}
	writable, ok := segment.(io.WriterTo)
	if !ok {
		return nil, unexpected(segment)
	}
	return writable, nil
}

// counted is a field whose terms have been counted already. bleve's own way
// makes three objects of each term, and takes twice as long.
type counted struct {
	*document.TextField
	counts bleveindex.TokenFrequencies
	length int
}

func (c *counted) AnalyzedTokenFrequencies() bleveindex.TokenFrequencies { return c.counts }
func (c *counted) AnalyzedLength() int                                   { return c.length }

// An analyzer counts the terms of one text after another.
type analyzer struct {
	stems  stemmer
	pieces []piece
	spare  []bleveindex.TokenFreq
}

// add adds a text to a document, as a field like blank.
func (a *analyzer) add(doc *document.Document, blank *document.TextField, text string, pairs bool) {
	if a.pieces = pieces(a.pieces[:0], text); len(a.pieces) == 0 {
		return
	}
	c := &counted{TextField: blank, counts: make(bleveindex.TokenFrequencies, len(a.pieces))}
	a.stems.terms(a.pieces, pairs, func(term string, _, _ int) {
		count := c.counts[term]
		if count == nil {
			if len(a.spare) == 0 {
				a.spare = make([]bleveindex.TokenFreq, 1024)
			}
			count, a.spare = &a.spare[0], a.spare[1:]
			c.counts[term] = count
		}
		count.SetFrequency(count.Frequency() + 1)
		c.length++
	})
	doc.AddField(c)
}
