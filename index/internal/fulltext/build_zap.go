package fulltext

import bleveindex "github.com/blevesearch/bleve_index_api"

// A zapDocument is a document as zap takes it, with its terms counted already.
// bleve's own type would count them at half the speed, and its package links in
// geometry and a JSON library, whose set-up every command would wait for.
type zapDocument struct {
	id    zapField
	texts [len(fields)]zapField
}

func (d *zapDocument) ID() string { return string(d.id.stored) }

func (d *zapDocument) VisitFields(visit bleveindex.FieldVisitor) {
	visit(&d.id)
	for f := range d.texts {
		if d.texts[f].length > 0 {
			visit(&d.texts[f])
		}
	}
}

// These serve bleve's composite fields and its statistics, which are not used.

func (*zapDocument) VisitComposite(bleveindex.CompositeFieldVisitor) {}
func (*zapDocument) HasComposite() bool                              { return false }
func (*zapDocument) AddIDField()                                     {}
func (*zapDocument) Indexed() bool                                   { return true }
func (*zapDocument) Size() int                                       { return 0 }
func (*zapDocument) NumPlainTextBytes() uint64                       { return 0 }
func (*zapDocument) StoredFieldsBytes() uint64                       { return 0 }

// A zapField has either a value to store, or terms to index.
type zapField struct {
	name   string
	stored []byte
	terms  bleveindex.TokenFrequencies
	length int // how many terms its text has, with repeats
}

func (f *zapField) Options() bleveindex.FieldIndexingOptions {
	if f.terms == nil {
		return bleveindex.StoreField
	}
	return bleveindex.IndexField
}

func (f *zapField) Name() string                                          { return f.name }
func (f *zapField) Value() []byte                                         { return f.stored }
func (f *zapField) AnalyzedTokenFrequencies() bleveindex.TokenFrequencies { return f.terms }
func (f *zapField) AnalyzedLength() int                                   { return f.length }
func (*zapField) EncodedFieldType() byte                                  { return 't' } // text
func (*zapField) Analyze()                                                {}
func (*zapField) ArrayPositions() []uint64                                { return nil }
func (*zapField) NumPlainTextBytes() uint64                               { return 0 }
