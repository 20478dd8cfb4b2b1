package fulltext

import (
	"encoding/binary"
	"fmt"
	"runtime/debug"

	zap "github.com/blevesearch/zapx/v17"

	"github.com/reldex/reldex/index/internal/store"
)

// Format is the version of zap's layout that segments are written and read in.
const Format = int(zap.Version)

// unexpected reports that zap gave another type than this package relies on,
// as a later version of it might.
func unexpected[T any](value T) error { return fmt.Errorf("search: zap gave an unexpected %T", value) }

// Segment is a file of documents, open for reading and safe for concurrent use.
//
// zap trusts its file, and a search reads only a small part of it. So before each call
// to zap, a [scout] goes the same way through the file and verifies what lies there.
type Segment struct {
	file   *store.Mapped
	zap    *zap.SegmentBase
	footer footer
	// termsAt has the offset of each field's dictionary, by the field's name.
	termsAt map[string]int
}

// footer is the end of a segment, as zap.md describes it.
type footer struct {
	Documents, StoredIndex, SectionsIndex uint64
	ChunkMode, Version, Checksum          uint32
}

// Open reads a segment from a file, which must stay open as long as it is used.
func Open(file *store.Mapped) (_ *Segment, err error) {
	defer store.Guard(file.Path, &err, debug.SetPanicOnFault(true))
	s, end := &Segment{file: file}, len(file.Content)
	if err := file.Verify(end-zap.FooterSize, end); err != nil {
		return nil, err
	}
	f := &s.footer
	if _, err := binary.Decode(file.Content[end-binary.Size(f):], binary.BigEndian, f); err != nil {
		return nil, err
	}
	if s.termsAt, err = s.scoutFields(); err != nil {
		return nil, err
	}
	s.zap, err = zap.InitSegmentBase(file.Content[:end-zap.FooterSize], f.Checksum, f.ChunkMode, f.Documents, f.StoredIndex, f.SectionsIndex, nil, nil)
	return s, err
}

// Len returns the number of documents.
func (s *Segment) Len() int { return int(s.footer.Documents) }

// IDs lists the documents.
func (s *Segment) IDs() (ids []string, err error) {
	ids = make([]string, s.Len())
	for i := 0; i < len(ids) && err == nil; i++ {
		ids[i], err = s.id(int32(i))
	}
	return ids, err
}

func (s *Segment) id(doc int32) (_ string, err error) {
	defer store.Guard(s.file.Path, &err, debug.SetPanicOnFault(true))
	if err := s.scoutDocument(doc); err != nil {
		return "", err
	}
	id, err := s.zap.DocID(uint64(doc))
	return string(id), err
}
