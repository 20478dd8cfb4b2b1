package search

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

// A segment is an open segment, with what its file was like when it was verified.
// zap maps the file and trusts it, so a file that has changed since must not be read.
type segment struct {
	*fulltext.Segment
	path     string
	verified os.FileInfo
}

func openSegment(dir store.Dir, file SegmentFile) (_ *segment, err error) {
	s := &segment{path: dir.Join(file.Name)}
	s.verified, _ = os.Stat(s.path) // if it fails, Verify says why
	if err := dir.Verify(file.Ref); err != nil {
		return nil, err
	}
	s.Segment, err = fulltext.Open(s.path)
	return s, err
}

func (s *segment) changed() bool {
	now, err := os.Stat(s.path)
	return err != nil || !os.SameFile(now, s.verified) || now.Size() != s.verified.Size() || !now.ModTime().Equal(s.verified.ModTime())
}

// Segments are the segments of an entry, opened when they are first needed. They
// are safe for concurrent use. A nil one has none.
type Segments struct {
	entry Entry
	files *store.Files

	mu     sync.Mutex
	opened []*segment
}

// Open returns segments that are good until files is closed.
func Open(files *store.Files, e Entry) *Segments {
	return &Segments{entry: e, files: files, opened: make([]*segment, len(e.Segments))}
}

// verified returns the segments. It opens and verifies again any whose file has changed.
func (s *Segments) verified() ([]*segment, error) {
	if s == nil {
		return nil, nil
	}
	if len(s.opened) > 0 && s.entry.Format != fulltext.Format {
		return nil, fmt.Errorf("the search segments have version %d, and this reldex reads %d: run `reldex reindex`", s.entry.Format, fulltext.Format)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, file := range s.entry.Segments {
		if s.opened[i] != nil && !s.opened[i].changed() {
			continue
		}
		opened, err := openSegment(s.files.Dir, file)
		if err != nil {
			return nil, err
		}
		s.files.Keep(opened) // another search may still be reading the old one
		s.opened[i] = opened
	}
	return slices.Clone(s.opened), nil
}
