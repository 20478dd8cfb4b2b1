package search

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

// A segment is an open segment, with what its file was like when it was opened.
// Its pages are verified once, so a file that has changed since must not be read.
type segment struct {
	*fulltext.Segment
	file   *store.Mapped
	opened os.FileInfo
}

func openSegment(dir store.Dir, file SegmentFile) (_ *segment, err error) {
	s := &segment{}
	s.opened, _ = os.Stat(dir.Join(file.Name)) // if it fails, Map says why
	if s.file, err = dir.Map(file.Ref); err != nil {
		return nil, err
	}
	if s.Segment, err = fulltext.Open(s.file); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *segment) Close() error { return s.file.Close() }

func (s *segment) changed() bool {
	now, err := os.Stat(s.file.Path)
	return err != nil || !os.SameFile(now, s.opened) || now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime())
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

// current returns the segments. It opens again any whose file has changed.
func (s *Segments) current() ([]*segment, error) {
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
