// Package fulltext finds short texts by their words, with bleve.
//
// Documents lie in shards. A shard is a bleve index (scorch) that is built once and
// then only read, so it has no deleted documents. bleve stores and reads the terms.
// This package cuts text into terms, and scores: bleve's own queries put the right
// fix in the top five only about half as often.
package fulltext

import (
	"fmt"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveindex "github.com/blevesearch/bleve_index_api"
)

// Document is a text to find.
type Document struct {
	Source  string // the Name of its [Source]
	ID      string // of two documents with one score, the greater ID comes first
	Title   string
	Body    string
	Routine bool // it should not crowd out the others
}

// A field is a part of a document.
type field struct {
	name        string
	weight      float64 // for typed words
	pasteWeight float64
	usualLength float64 // in terms
}

// The places of the fields. A routine document has all of its text in one field that weighs little.
const (
	titleField = iota
	bodyField
	routineField
)

var fields = [...]field{titleField: {"title", 1, 1, 18}, bodyField: {"body", 0.45, 0.55, 80}, routineField: {"routine", 0.5, 0.5, 24}}

// sourceField has one term for each document: the name of its source.
const sourceField = "source"

// Build writes a shard with at least one document into an empty folder.
func Build(folder string, documents []Document) error {
	// One batch makes one segment, which needs no merging.
	builder, err := scorch.NewBuilder(map[string]any{"path": folder, "buildPathPrefix": folder, "batchSize": len(documents)})
	if err != nil {
		return fmt.Errorf("start a search shard: %w", err)
	}
	mapping := newMapping()
	for _, d := range documents {
		if err := builder.Index(mapping.documentOf(d)); err != nil {
			return err
		}
	}
	return builder.Close()
}

// A mapping turns documents into bleve's. It is not safe for concurrent use.
type mapping struct{ titles, bodies analysis.Analyzer }

func newMapping() mapping {
	stems := stemmer{}
	return mapping{titles: &analyzer{stems: stems, withPairs: true}, bodies: &analyzer{stems: stems}}
}

func (m mapping) documentOf(d Document) bleveindex.Document {
	// Two sources may have one id, as a fork has its parent's commits.
	mapped := bleveDocument{document.NewDocument(d.Source + "\x00" + d.ID), d.ID}
	add := func(name, text string, by analysis.Analyzer) {
		if text != "" {
			mapped.AddField(document.NewTextFieldCustom(name, nil, []byte(text), bleveindex.IndexField, by))
		}
	}
	add(sourceField, d.Source, nil)
	if d.Routine {
		add(fields[routineField].name, d.Title+"\n"+d.Body, m.bodies)
	} else {
		add(fields[titleField].name, d.Title, m.titles)
		add(fields[bodyField].name, d.Body, m.bodies)
	}
	return mapped
}

// A bleveDocument stores its id and does not index it. Nothing is looked up by id,
// and a dictionary of hashes would be large and slow to build.
type bleveDocument struct {
	*document.Document
	id string
}

// AddIDField is called by bleve.
func (d bleveDocument) AddIDField() {
	d.AddField(document.NewTextFieldWithIndexingOptions("_id", nil, []byte(d.id), bleveindex.StoreField))
}
