package gitpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/flate"

	"github.com/reldex/reldex/index/git"
)

const (
	packHeaderSize  = 12
	packTrailerSize = 20
)

var errDamagedPack = errors.New("damaged pack")

// pack reads the entries of a pack file, in any order. Unlike go-git's readers
// it can pass over an object without keeping it, knows an object's size before
// it spends anything on it, and allocates nothing per object.
type pack struct {
	file     *io.SectionReader
	in       *bufio.Reader // over file
	inflater io.ReadCloser
	budget   int64 // bytes that may yet be unpacked
	scratch  []byte
	spare    [1]byte // for finding the end of a stream

	find      func(git.Hash) (offset int64, ok bool) // locates the base of a delta
	bases     map[int64]unpacked                     // objects that deltas may build on, by offset
	baseBytes int
}

// newPack returns a reader that reads window bytes of the file at a time.
func newPack(file io.ReaderAt, size int64, window int, find func(git.Hash) (int64, bool)) *pack {
	p := &pack{file: io.NewSectionReader(file, 0, size), budget: FreeBytes + MaxExpansion*size, find: find, bases: map[int64]unpacked{}}
	p.in = bufio.NewReaderSize(p.file, window)
	p.inflater = flate.NewReader(p.in)
	return p
}

// countObjects checks a pack's header, and returns the number of its entries.
func countObjects(header []byte) (int, error) {
	const version2, version3 = "PACK\x00\x00\x00\x02", "PACK\x00\x00\x00\x03"
	known := bytes.HasPrefix(header, []byte(version2)) || bytes.HasPrefix(header, []byte(version3))
	if !known || len(header) < packHeaderSize {
		return 0, fmt.Errorf("%w: no header", errDamagedPack)
	}
	count := binary.BigEndian.Uint32(header[8:])
	if count > MaxPackObjects {
		return 0, fmt.Errorf("a pack of %d objects is %w: the limit is %d", count, ErrTooLarge, MaxPackObjects)
	}
	return int(count), nil
}

func (p *pack) position() int64 {
	ahead, _ := p.file.Seek(0, io.SeekCurrent) // cannot fail
	return ahead - int64(p.in.Buffered())
}

func (p *pack) seek(offset int64) error {
	if gap := offset - p.position(); gap >= 0 && gap <= int64(p.in.Buffered()) {
		_, err := p.in.Discard(int(gap))
		return err
	}
	p.in.Reset(p.file)
	_, err := p.file.Seek(offset, io.SeekStart)
	return err
}

// entry is the header of one object in a pack.
type entry struct {
	offset     int64
	kind       plumbing.ObjectType
	size       int64    // of the content, which for a delta is its instructions
	baseOffset int64    // of an offset delta
	baseHash   git.Hash // of a reference delta
}

// next reads the header at the current position. The content follows it.
func (p *pack) next() (entry, error) {
	e := entry{offset: p.position()}
	// An entry and the trailer behind it are longer than any valid header.
	head, _ := p.in.Peek(40)
	if len(head) < 2 {
		return e, e.damaged()
	}
	e.kind, e.size = plumbing.ObjectType(head[0]>>4&7), int64(head[0]&15)
	rest := head[1:]
	if head[0]&0x80 != 0 {
		high, n := binary.Uvarint(rest)
		if n <= 0 || high >= 1<<56 {
			return e, e.damaged()
		}
		e.size, rest = e.size|int64(high)<<4, rest[n:]
	}
	switch e.kind {
	case plumbing.CommitObject, plumbing.TreeObject, plumbing.BlobObject, plumbing.TagObject:
	case plumbing.REFDeltaObject:
		rest = rest[copy(e.baseHash[:], rest):]
	case plumbing.OFSDeltaObject:
		// The distance back to the base has seven bits a byte, the highest first.
		// Each byte after the first adds one to those before it.
		distance := int64(-1)
		for more := true; more; rest = rest[1:] {
			if len(rest) == 0 || distance >= e.offset {
				return e, e.damaged()
			}
			distance, more = (distance+1)<<7|int64(rest[0]&0x7f), rest[0]&0x80 != 0
		}
		e.baseOffset = e.offset - distance
		if distance == 0 || e.baseOffset < packHeaderSize {
			return e, e.damaged()
		}
	default:
		return e, e.damaged()
	}
	_, err := p.in.Discard(len(head) - len(rest))
	return e, err
}

func (e entry) damaged() error { return fmt.Errorf("%w at byte %d", errDamagedPack, e.offset) }

// spend charges bytes about to be unpacked to the pack's budget.
func (p *pack) spend(n int64) error {
	p.budget -= n
	if p.budget < 0 {
		return fmt.Errorf("the pack is %w: it unpacks to more than %d times its size", ErrTooLarge, MaxExpansion)
	}
	return nil
}

// inflate reads the content of the entry whose header was just read, and calls
// consume to take exactly its size. zlib's own checksum is passed over: a spooled
// pack has been verified as a whole, and a clone's objects are by their names.
func (p *pack) inflate(e entry, consume func(io.Reader) error) error {
	if err := p.spend(e.size); err != nil {
		return err
	}
	const zlibHeader, zlibTrailer = 2, 4
	if _, err := p.in.Discard(zlibHeader); err != nil {
		return e.damaged()
	}
	if p.inflater.(flate.Resetter).Reset(p.in, nil) != nil || consume(p.inflater) != nil {
		return e.damaged()
	}
	if n, err := p.inflater.Read(p.spare[:]); n != 0 || err != io.EOF {
		return e.damaged()
	}
	if _, err := p.in.Discard(zlibTrailer); err != nil {
		return e.damaged()
	}
	return nil
}

// skip passes over the content of the entry whose header was just read.
func (p *pack) skip(e entry) error {
	return p.inflate(e, func(r io.Reader) error {
		_, err := io.CopyN(io.Discard, r, e.size)
		return err
	})
}

// content returns the content of the entry whose header was just read. It is
// valid until the next call.
func (p *pack) content(e entry) ([]byte, error) {
	if e.size > MaxObjectBytes {
		return nil, p.oversized(e)
	}
	p.scratch = slices.Grow(p.scratch[:0], int(e.size))[:e.size]
	return p.scratch, p.inflate(e, func(r io.Reader) error {
		_, err := io.ReadFull(r, p.scratch)
		return err
	})
}
