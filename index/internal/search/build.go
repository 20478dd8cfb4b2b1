package search

import (
	"errors"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// Rules is the version of how this package and package fulltext make segments.
// Raise it with any change to that: the next write then builds them anew.
const Rules = 2

// maxSegment bounds the memory that building a segment takes.
const maxSegment = 12000

// Entry names the segments that hold some documents.
type Entry struct {
	Of       string // the name of the file that the documents were taken from
	Format   int    // the fulltext.Format of the segments
	Rules    int
	Segments []SegmentFile
}

// SegmentFile is the file of a segment.
type SegmentFile struct {
	store.Ref
	Documents int
}

// EntryFields describes an Entry to a codec.
func EntryFields(c *wire.Codec, e *Entry) {
	wire.String(c, &e.Of)
	wire.Int(c, &e.Format)
	wire.Int(c, &e.Rules)
	SegmentsFields(c, &e.Segments)
}

// SegmentsFields describes segments' files to a codec.
func SegmentsFields(c *wire.Codec, segments *[]SegmentFile) {
	wire.List(c, segments, func(c *wire.Codec, s *SegmentFile) {
		store.RefFields(c, &s.Ref)
		wire.Int(c, &s.Documents)
	})
}

// Files lists the segments' files.
func (e *Entry) Files() (files []store.Ref) {
	for _, segment := range e.Segments {
		files = append(files, segment.Ref)
	}
	return files
}

// Outdated reports whether another version made the segments.
func (e *Entry) Outdated() bool {
	sameVersion := e.Format == fulltext.Format && e.Rules == Rules
	return len(e.Segments) > 0 && !sameVersion
}

// Covers reports whether the segments need no building for the documents of a file.
func (e *Entry) Covers(file store.Ref) bool { return e.Of == file.Name && !e.Outdated() }

// Update indexes the documents of a file that no segment holds. A segment that has
// one too many, or is damaged, is dropped. Small ones are folded into the new one
// as a binary counter carries, so there are few and each is rebuilt seldom.
func (e Entry) Update(dir store.Dir, of store.Ref, documents Documents) (Entry, error) {
	if e.Outdated() {
		e.Segments = nil
	}
	var kept []SegmentFile
	var held [][]string // by kept segment
	pending := len(documents)
	for _, file := range e.Segments {
		ids, err := idsOf(dir, file)
		if err == nil && !slices.ContainsFunc(ids, func(id string) bool { return documents[id] == nil }) {
			kept, held, pending = append(kept, file), append(held, ids), pending-len(ids)
		}
	}
	for last := len(held) - 1; last >= 0 && len(held[last]) <= min(2*pending, maxSegment/2); last-- {
		kept, held, pending = kept[:last], held[:last], pending+len(held[last])
	}
	for _, id := range slices.Concat(held...) {
		delete(documents, id)
	}
	written, err := writeSegments(dir, documents)
	if err != nil {
		return e, err
	}
	return Entry{of.Name, fulltext.Format, Rules, append(kept, written...)}, nil
}

// building has a place for each segment that is being built. All callers share
// it, so one large repository can use every core, and many take no more memory.
var building = make(chan struct{}, runtime.GOMAXPROCS(0))

func writeSegments(dir store.Dir, documents Documents) ([]SegmentFile, error) {
	batches := slices.Collect(slices.Chunk(slices.Sorted(maps.Keys(documents)), maxSegment))
	files := make([]SegmentFile, len(batches))
	var group errgroup.Group
	for i, ids := range batches {
		building <- struct{}{}
		group.Go(func() error {
			defer func() { <-building }()
			file, err := writeSegment(dir, ids, documents)
			files[i] = SegmentFile{file, len(ids)}
			return err
		})
	}
	return files, group.Wait()
}

func writeSegment(dir store.Dir, ids []string, documents Documents) (store.Ref, error) {
	batch := make([]fulltext.Document, len(ids))
	for i, id := range ids {
		batch[i] = documents[id]()
		batch[i].ID = id
	}
	content, err := fulltext.Build(batch)
	if err != nil {
		return store.Ref{}, err
	}
	return dir.Create("search", "zap", content)
}

// Compare verifies the segments, and that they hold exactly some documents.
func (e *Entry) Compare(dir store.Dir, documents Documents) error {
	var held []string
	for _, file := range e.Segments {
		ids, err := idsOf(dir, file)
		if err != nil {
			return err
		}
		held = append(held, ids...)
	}
	slices.Sort(held)
	if !slices.Equal(held, slices.Sorted(maps.Keys(documents))) {
		return errors.New("search does not hold exactly its changes")
	}
	return nil
}

func idsOf(dir store.Dir, file SegmentFile) ([]string, error) {
	if err := dir.Verify(file.Ref); err != nil {
		return nil, err
	}
	segment, err := openSegment(dir, file)
	if err != nil {
		return nil, err
	}
	defer segment.Close()
	return segment.IDs()
}
