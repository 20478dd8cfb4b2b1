package fulltext

import (
	"encoding/binary"

	zap "github.com/blevesearch/zapx/v17"

	"github.com/reldex/reldex/index/internal/store"
)

// A scout reads ahead of zap, and verifies each byte that it passes. This file is all
// that reldex knows of zap's layout. After an error, a scout reads only zeros.
type scout struct {
	file *store.Mapped
	at   int
	err  error
}

// pass verifies the next bytes, and moves past them.
func (s *scout) pass(size int) (ok bool) {
	if s.err == nil {
		s.err = s.file.Verify(s.at, s.at+size)
	}
	s.at += size
	return s.err == nil
}

func (s *scout) bytes(size int) []byte {
	if !s.pass(size) {
		return make([]byte, size)
	}
	return s.file.Content[s.at-size : s.at]
}

func (s *scout) uint16() int { return int(binary.BigEndian.Uint16(s.bytes(2))) }
func (s *scout) uint64() int { return int(binary.BigEndian.Uint64(s.bytes(8))) }

func (s *scout) uvarint() int {
	n, size := binary.Uvarint(s.bytes(binary.MaxVarintLen64))
	s.at -= binary.MaxVarintLen64 - size
	return int(n)
}

// scoutFields verifies what zap reads on opening, and returns where each field's dictionary is.
func (s *Segment) scoutFields() (termsAt map[string]int, err error) {
	r := scout{file: s.file, at: int(s.footer.StoredIndex) + 8*s.Len()}
	r.uvarint() // the number of nested documents, which is 0

	r.at = int(s.footer.SectionsIndex)
	fieldsAt := make([]int, r.uvarint())
	for i := range fieldsAt {
		fieldsAt[i] = r.uint64()
	}
	termsAt = map[string]int{}
	for _, r.at = range fieldsAt {
		name := string(r.bytes(r.uvarint()))
		r.uvarint() // its options
		textAt := 0
		for range r.uvarint() {
			if kind, at := r.uint16(), r.uint64(); kind == zap.SectionInvertedTextIndex {
				textAt = at
			}
		}
		if r.at = textAt; textAt > 0 {
			r.uvarint() // where its doc values would start
			r.uvarint() // and end
			termsAt[name] = r.uvarint()
		}
	}
	return termsAt, r.err
}

// scoutDocument verifies a document's stored record, which holds its id.
func (s *Segment) scoutDocument(doc int32) error {
	r := scout{file: s.file, at: int(s.footer.StoredIndex) + 8*int(doc)}
	r.at = r.uint64()
	metadata, data := r.uvarint(), r.uvarint()
	r.pass(metadata + data)
	return r.err
}

// scoutPostings verifies the postings that a dictionary's value points to: the
// set of documents there, and the frequencies that stand before it.
func (s *Segment) scoutPostings(value uint64) error {
	if value&zap.FSTValEncodingMask == zap.FSTValEncoding1Hit {
		return nil // the value is itself the one posting
	}
	r := scout{file: s.file, at: int(value)}
	frequenciesAt := r.uvarint()
	r.uvarint() // where its locations would be
	r.pass(r.uvarint())
	if r.at = frequenciesAt; frequenciesAt > 0 {
		r.pass(int(value) - frequenciesAt)
	}
	return r.err
}

// scoutDictionary verifies the header and the footer of a dictionary's automaton,
// and returns where that starts and ends.
func (s *Segment) scoutDictionary(at int) (start, end int, err error) {
	const headerSize, footerSize = 16, 16
	r := scout{file: s.file, at: at}
	size := r.uvarint()
	start, end = r.at, r.at+size
	r.pass(headerSize)
	r.at = end - footerSize
	r.pass(footerSize)
	return start, end, r.err
}

// scoutState verifies a state of an automaton. vellum writes a state backwards,
// so its address is that of its last byte, which tells how many transitions it has.
func (s *Segment) scoutState(last int) error {
	const (
		hasOne, countBits         = 1 << 7, 1<<6 - 1
		overhead, bytesForEachOne = 11, 17 // at most
	)
	r := scout{file: s.file, at: last}
	top := r.bytes(1)[0]
	transitions := int(top & countBits)
	if top&hasOne != 0 {
		transitions = 1
	} else if transitions == 0 { // they are too many for those bits, or none
		transitions = 256
	}
	size := overhead + bytesForEachOne*transitions
	r.at -= size
	r.pass(size)
	return r.err
}
