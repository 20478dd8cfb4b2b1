package fulltext

import (
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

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
func (s *Segment) IDs() ([]string, error) {
	ids := make([]string, s.file.Count())
	for i := range ids {
		id, err := s.file.DocID(uint64(i))
		if err != nil {
			return nil, err
		}
		ids[i] = string(id)
	}
	return ids, nil
}
