// Package fulltext ranks short texts by BM25, with Snowball's stems in bleve's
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
	analyzed := make([]bleveindex.Document, len(documents))
	for i, d := range documents {
		analyzed[i] = a.analyze(d)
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

// An analyzer counts the terms of one text after another.
type analyzer struct {
	stems  stemmer
	pieces []piece
	// counts[n] is what zap takes for a term that occurs n+1 times. It only reads
	// them, so all terms can share a few.
	counts []*bleveindex.TokenFreq
}

func (a *analyzer) analyze(d Document) *zapDocument {
	texts := [len(fields)]string{d.Title, d.Body}
	if d.Routine {
		texts = [len(fields)]string{2: d.Title + "\n" + d.Body}
	}
	doc := &zapDocument{id: zapField{name: "_id", stored: []byte(d.ID)}}
	for f, text := range texts {
		isTitle := f == 0
		doc.texts[f] = a.count(fields[f].name, text, isTitle)
	}
	return doc
}

// count returns a text as a field. pairs is as for [stemmer.terms].
func (a *analyzer) count(name, text string, pairs bool) zapField {
	field := zapField{name: name}
	if a.pieces = pieces(a.pieces[:0], text); len(a.pieces) == 0 {
		return field
	}
	field.terms = make(bleveindex.TokenFrequencies, len(a.pieces))
	a.stems.terms(a.pieces, pairs, func(term string, _, _ int) {
		field.terms[term] = a.oneMore(field.terms[term])
		field.length++
	})
	return field
}

// oneMore returns the count that follows another, which is nil for a new term.
func (a *analyzer) oneMore(count *bleveindex.TokenFreq) *bleveindex.TokenFreq {
	n := 0
	if count != nil {
		n = count.Frequency()
	}
	if n == len(a.counts) {
		a.counts = append(a.counts, new(bleveindex.TokenFreq))
		a.counts[n].SetFrequency(n + 1)
	}
	return a.counts[n]
}
