package fulltext

import (
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/blevesearch/vellum"
	zap "github.com/blevesearch/zapx/v17"
)

// A dictionary finds the terms of one field of a segment. It is not safe for concurrent use.
type dictionary struct {
	*Segment
	field string
	terms *vellum.FST // nil if no document has the field
	start int         // of terms, in the file
}

// noPostings is the list of a term that no document has.
var noPostings = new(zap.PostingsList)

func (s *Segment) dictionary(field string) (d dictionary, err error) {
	d = dictionary{Segment: s, field: field}
	at, hasField := s.termsAt[field]
	if !hasField {
		return d, nil
	}
	var end int
	if d.start, end, err = s.scoutDictionary(at); err != nil {
		return d, err
	}
	d.terms, err = vellum.Load(s.file.Content[d.start:end])
	return d, err
}

// find follows a term through the automaton, state by state, and returns its value.
func (d *dictionary) find(term string) (value uint64, found bool, err error) {
	if d.terms == nil {
		return 0, false, nil
	}
	for state, i := d.terms.Start(), 0; d.terms.CanMatch(state); i++ {
		if err := d.scoutState(d.start + state); err != nil {
			return 0, false, err
		}
		if i == len(term) {
			found, rest := d.terms.IsMatchWithVal(state)
			return value + rest, found, nil
		}
		var part uint64
		state, part = d.terms.AcceptWithVal(state, term[i])
		value += part
	}
	return 0, false, nil
}

// postings returns the documents that have a term.
func (d *dictionary) postings(term string) (segmentapi.PostingsList, error) {
	value, found, err := d.find(term)
	if !found {
		return noPostings, err
	}
	if err := d.scoutPostings(value); err != nil {
		return nil, err
	}
	terms, err := d.zap.Dictionary(d.field)
	if err != nil {
		return nil, err
	}
	return terms.PostingsList([]byte(term), nil, nil)
}
