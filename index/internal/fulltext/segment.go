package fulltext

import (
	"fmt"
	"runtime/debug"

	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"

	"github.com/reldex/reldex/index/internal/store"
)

// Format is the version of zap's layout that segments are written and read in.
const Format = int(zap.Version)

// unexpected reports that zap gave another type than this package relies on,
// as a later version of it might.
func unexpected[T any](value T) error { return fmt.Errorf("search: zap gave an unexpected %T", value) }

// Segment is a file of documents, open for reading and safe for concurrent use.
type Segment struct {
	file segmentapi.Segment
}

// Open opens a segment. The caller must have verified the file: zap trusts it.
func Open(path string) (*Segment, error) {
	file, err := new(zap.ZapPlugin).Open(path)
	if err != nil {
		return nil, err
	}
	return &Segment{file}, nil
}

// Close closes the file.
func (s *Segment) Close() error { return s.file.Close() }

// IDs lists the documents.
func (s *Segment) IDs() (ids []string, err error) {
	ids = make([]string, s.file.Count())
	for i := 0; i < len(ids) && err == nil; i++ {
		ids[i], err = s.id(int32(i))
	}
	return ids, err
}

func (s *Segment) id(doc int32) (_ string, err error) {
	defer store.Guard("a search segment", &err, debug.SetPanicOnFault(true))
	id, err := s.file.DocID(uint64(doc))
	return string(id), err
}
