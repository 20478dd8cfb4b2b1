package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/s2"
	"go.etcd.io/bbolt"
)

// pageSize is small because bbolt rounds every few blocks up to whole pages.
const pageSize = 1024

const bucket = "tables"

// A Draft is a file in the making. The zero value is empty.
type Draft struct {
	blocks map[string][]byte
	size   int // of the blocks, as they are stored
}

func (d *Draft) put(key, block []byte) {
	if d.blocks == nil {
		d.blocks = map[string][]byte{}
	}
	d.blocks[string(key)] = Seal(key, slices.Clone(s2.EncodeBetter(nil, block)))
	d.size += len(d.blocks[string(key)])
}

// Save durably writes a draft as a new file, named KIND-RANDOM.db.
func (d Dir) Save(kind string, draft *Draft) (Ref, error) {
	ref := Ref{Name: newName(kind, "db")}
	if err := d.Step("create " + kind); err != nil {
		return Ref{}, err
	}
	db, err := bbolt.Open(d.Join(ref.Name), 0o644, &bbolt.Options{
		PageSize: pageSize, NoSync: true, NoGrowSync: true,
		InitialMmapSize: 2 * draft.size, // each time that bbolt has to map more, it copies all that it holds
	})
	if err != nil {
		return Ref{}, err
	}
	err = db.Update(draft.write)
	if err == nil {
		err = db.View(ref.measure)
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return Ref{}, err
	}
	return d.seal(ref)
}

func (d *Draft) write(tx *bbolt.Tx) error {
	b, err := tx.CreateBucket([]byte(bucket))
	if err != nil {
		return err
	}
	b.FillPercent = 1
	for _, key := range slices.Sorted(maps.Keys(d.blocks)) {
		if err := b.Put([]byte(key), d.blocks[key]); err != nil {
			return err
		}
	}
	return nil
}

// measure finds the file's size and its first branch page. bbolt writes a
// transaction's branches after its leaves, so little lies beyond that page.
func (r *Ref) measure(tx *bbolt.Tx) error {
	r.Size, r.Branches = tx.Size(), tx.Size()
	for id := 0; ; {
		page, err := tx.Page(id)
		if page == nil {
			return err
		}
		if page.Type == "branch" {
			r.Branches = int64(id) * pageSize
			return nil
		}
		id += 1 + page.OverflowCount
	}
}

// A File is open for reading, and safe for concurrent use. It holds a shared
// lock on its path until it is closed.
type File struct {
	path   string
	verify func() error // all of it
	db     *bbolt.DB
	// The file never changes, so one transaction serves for as long as it is open.
	// bbolt allows that to one goroutine at a time.
	mu      sync.Mutex
	tx      *bbolt.Tx
	tables  *bbolt.Bucket
	draft   *Draft                     // instead of db, for a file that is only in memory
	lengths sync.Map                   // of tables, by name: every lookup starts with one
	recent  *lru.Cache[string, string] // decompressed blocks, by key
}

// InMemory returns a draft as a file that needs no closing.
func (d *Draft) InMemory() *File { return &File{draft: d, recent: newBlockCache()} }

// Open opens a file that [Dir.Save] wrote. It needs no right to write.
func (d Dir) Open(ref Ref) (_ *File, err error) {
	whole := ref
	// A file with no branch page may have so small a bucket that bbolt copies it to the heap, and follows
	// its offsets there. No guard can make a stray one safe, so all of such a file is verified.
	if ref.Branches == ref.Size && ref.Sum != 0 {
		ref.Branches, ref.BranchesSum = 0, ref.Sum
	}
	f, err := d.open(ref, ref.Branches, ref.BranchesSum)
	if err != nil {
		return nil, err
	}
	file := &File{path: f.Name(), verify: func() error { return d.Verify(whole) }, recent: newBlockCache()}
	defer file.guard(&err, debug.SetPanicOnFault(true))
	db, err := bbolt.Open(f.Name(), 0, &bbolt.Options{
		ReadOnly: true, NoStatistics: true, Timeout: time.Millisecond,
		OpenFile: func(string, int, os.FileMode) (*os.File, error) { return f, nil },
	})
	if err != nil {
		return nil, &Damage{f.Name(), err}
	}
	tx, err := db.Begin(false)
	if err != nil {
		return nil, errors.Join(&Damage{f.Name(), err}, db.Close())
	}
	file.db, file.tx = db, tx
	if err := file.openTables(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f *File) openTables() (err error) {
	defer f.guard(&err, debug.SetPanicOnFault(true))
	f.tables = f.tx.Bucket([]byte(bucket))
	return nil
}

// Close closes the file. Records that were read from it stay valid.
func (f *File) Close() error { return errors.Join(f.tx.Rollback(), f.db.Close()) }

// Damaged returns an error that blames the file.
func (f *File) Damaged(cause error) error {
	if f.draft != nil {
		return cause
	}
	return &Damage{f.path, cause}
}

// recentBlocks is how many blocks of a file are kept, for one question often reads neighbouring records.
const recentBlocks = 64

func newBlockCache() *lru.Cache[string, string] {
	cache, _ := lru.New[string, string](recentBlocks) // only a size below one is an error
	return cache
}

// recentBlock is [File.block], through the cache.
func (f *File) recentBlock(key []byte) (string, error) {
	if block, isKept := f.recent.Get(string(key)); isKept {
		return block, nil
	}
	content, err := f.block(key)
	if err != nil {
		return "", err
	}
	block := string(content)
	f.recent.Add(string(key), block)
	return block, nil
}

// block reads, verifies and decompresses a block that must exist.
func (f *File) block(key []byte) (block []byte, err error) {
	if f.draft != nil {
		return f.unpack(key, f.draft.blocks[string(key)])
	}
	defer f.guard(&err, debug.SetPanicOnFault(true))
	return f.unpack(key, f.sealed(key))
}

func (f *File) sealed(key []byte) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tables.Get(key)
}

func (f *File) unpack(key, sealed []byte) (block []byte, err error) {
	packed, err := Unseal(key, sealed)
	if err == nil {
		block, err = s2.Decode(nil, packed)
	}
	if err != nil {
		return nil, f.Damaged(fmt.Errorf("table %s: %w", key[:len(key)-keySuffix], err))
	}
	return block, nil
}

// Compare verifies a whole file, and that it holds the tables of a draft. It is
// how derived data is checked: by deriving it again.
func (d Dir) Compare(ref Ref, draft *Draft) error {
	if err := d.Verify(ref); err != nil {
		return err
	}
	f, err := d.Open(ref)
	if err != nil {
		return err
	}
	defer f.Close()
	for _, key := range slices.Sorted(maps.Keys(draft.blocks)) {
		stored, storedErr := f.block([]byte(key))
		wanted, wantedErr := draft.InMemory().block([]byte(key))
		if err := cmp.Or(storedErr, wantedErr); err != nil {
			return err
		}
		if !bytes.Equal(stored, wanted) {
			return f.Damaged(fmt.Errorf("table %s is not what the facts give", key[:len(key)-keySuffix]))
		}
	}
	return nil
}

const keySuffix = 5

// blockKey is a table's name, a slash and a big-endian number: 0 for the
// table's count, and from 1 on for its blocks.
func blockKey(table string, n int) []byte {
	key := append(make([]byte, 0, len(table)+keySuffix), table...)
	return binary.BigEndian.AppendUint32(append(key, '/'), uint32(n))
}
