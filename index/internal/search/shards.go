package search

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/blevesearch/mmap-go"
	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/store"
)

// Shards are the shards of an entry, opened when they are first needed. They
// are safe for concurrent use. A nil one has none.
type Shards struct {
	entry Entry
	files *store.Files

	mu     sync.Mutex
	opened []*openShard
}

// Open returns shards that are good until files is closed.
func Open(files *store.Files, e Entry) *Shards {
	return &Shards{entry: e, files: files, opened: make([]*openShard, len(e.Shards))}
}

// current returns the shards. It opens again any whose files have changed.
func (s *Shards) current() ([]*openShard, error) {
	if s == nil {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, shard := range s.entry.Shards {
		if s.opened[i] != nil && s.opened[i].unchanged() == nil {
			continue
		}
		group.Go(func() (err error) {
			if s.opened[i], err = shard.open(s.files.Dir); err == nil {
				s.files.Keep(s.opened[i]) // as the old one is, which another search may still be reading
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Clone(s.opened), nil
}

// An openShard is verified once, when it is opened. So it must not be read after a file has changed.
type openShard struct {
	*fulltext.Shard
	verified map[string]os.FileInfo // by path
	mapping  mmap.MMap              // of a bare segment
}

// open verifies every byte of a shard before bleve reads any.
func (s ShardFiles) open(dir store.Dir) (_ *openShard, err error) {
	opened := &openShard{verified: map[string]os.FileInfo{}}
	for _, file := range s.Files {
		opened.verified[dir.Join(file.Name)], _ = os.Stat(dir.Join(file.Name)) // if it fails, Verify says why
		if err := dir.Verify(file); err != nil {
			return nil, err
		}
	}
	first := s.Files[0]
	if folder := path.Dir(first.Name); folder != "." {
		opened.Shard, err = fulltext.Open(dir.Join(folder), s.Sources)
	} else {
		err = opened.openSegment(dir.Join(first.Name), first, s.Sources[0])
	}
	if err != nil {
		return nil, err
	}
	if found := opened.Len(); found != s.Documents { // bleve passes over a segment that it cannot load
		return nil, errors.Join(fmt.Errorf("open %s: bleve reads %d documents of %d", dir.Join(first.Name), found, s.Documents), opened.Close())
	}
	return opened, nil
}

// openSegment opens a file of format 1 or 2. In format 2, checksums follow the segment.
func (s *openShard) openSegment(path string, ref store.Ref, source string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if s.mapping, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return fmt.Errorf("map %s: %w", path, err)
	}
	if s.Shard, err = fulltext.OpenSegment(path, s.mapping[:cmp.Or(ref.Branches, ref.Size)], source); err != nil {
		return errors.Join(fmt.Errorf("open %s: %w", path, err), s.mapping.Unmap())
	}
	return nil
}

func (s *openShard) Close() error {
	err := s.Shard.Close()
	if s.mapping != nil {
		err = errors.Join(err, s.mapping.Unmap())
	}
	return err
}

// unchanged returns an error if a file is no longer the one that was verified.
func (s *openShard) unchanged() error {
	for path, then := range s.verified {
		now, err := os.Stat(path)
		isSame := err == nil && os.SameFile(now, then) && now.Size() == then.Size() && now.ModTime().Equal(then.ModTime())
		if !isSame {
			return &store.Damage{Path: path, Cause: errors.New("it changed during a search")}
		}
	}
	return nil
}
