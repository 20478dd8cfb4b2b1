package store

import (
	"encoding/binary"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/reldex/reldex/index/internal/wire"
)

// A Table describes a list of records of one type.
type Table[T any] struct {
	Name     string
	PerBlock int // more compress better; fewer are quicker to read one of
	Fields   func(*wire.Codec, *T)
}

// Put writes the table into a draft. A block is its records, the offset at which
// each ends, and the last of those once more.
func (t Table[T]) Put(d *Draft, records ...T) {
	d.put(blockKey(t.Name, 0), binary.BigEndian.AppendUint32(nil, uint32(len(records))))
	var block, ends []byte
	for i := range records {
		block = wire.Append(block, &records[i], t.Fields)
		ends = binary.BigEndian.AppendUint32(ends, uint32(len(block)))
		if (i+1)%t.PerBlock == 0 || i+1 == len(records) {
			ends = binary.BigEndian.AppendUint32(ends, uint32(len(block)))
			d.put(blockKey(t.Name, 1+i/t.PerBlock), append(block, ends...))
			block, ends = block[:0], ends[:0]
		}
	}
}

// Len returns the number of records.
func (t Table[T]) Len(f *File) (int, error) {
	if length, known := f.lengths.Load(t.Name); known {
		return length.(int), nil
	}
	count, err := f.block(blockKey(t.Name, 0), nil)
	if err != nil {
		return 0, err
	}
	length := int(binary.BigEndian.Uint32(count))
	f.lengths.Store(t.Name, length)
	return length, nil
}

// Get reads a record that must exist.
func (t Table[T]) Get(f *File, i int) (T, error) {
	if t.PerBlock == 1 {
		return (&Cursor[T]{table: t, file: f, block: new(unpacked)}).Get(i)
	}
	cursor := t.Cursor(f)
	defer cursor.Close()
	return cursor.Get(i)
}

// All reads every record.
func (t Table[T]) All(f *File) ([]T, error) {
	n, err := t.Len(f)
	records, cursor := make([]T, n), Cursor[T]{table: t, file: f, block: new(unpacked)}
	for i := 0; i < n && err == nil; i++ {
		err = cursor.read(i, &records[i])
	}
	return records, err
}

// A Cursor reads records, and keeps the last block for the next one. It is not
// safe for concurrent use.
type Cursor[T any] struct {
	table Table[T]
	file  *File
	block *unpacked
	codec wire.Codec
	last  T // where Get decodes, so that it allocates no record
}

// unpacked is the block that a cursor read last.
type unpacked struct {
	id      blockID
	content []byte
	// With room, blocks are unpacked there and records copied out, as a process
	// pays more for fresh memory than for the copy. Without, records share their block.
	room []byte
}

type blockID struct {
	file   *File
	table  string
	number int
}

// blocks pass from one cursor to the next, which often wants the same.
var blocks = sync.Pool{New: func() any { return &unpacked{room: new(buffer)[:]} }}

// Cursor returns a cursor for reading some of the table's records. It must be closed.
func (t Table[T]) Cursor(f *File) *Cursor[T] {
	return &Cursor[T]{table: t, file: f, block: blocks.Get().(*unpacked)}
}

// Close ends the cursor's use. Its records stay valid.
func (c *Cursor[T]) Close() { blocks.Put(c.block) }

// Get reads a record that must exist.
func (c *Cursor[T]) Get(i int) (T, error) {
	c.last = *new(T)
	err := c.read(i, &c.last)
	return c.last, err
}

func (c *Cursor[T]) read(i int, record *T) error {
	text, err := c.text(i)
	if err != nil {
		return err
	}
	if c.block.room != nil {
		text = strings.Clone(text)
	}
	if err := wire.DecodeInto(&c.codec, text, record, c.table.Fields); err != nil {
		return c.file.Damaged(fmt.Errorf("table %s: %w", c.table.Name, err))
	}
	return nil
}

// text returns a record as it is stored. If the cursor has room, the next read overwrites it.
func (c *Cursor[T]) text(i int) (_ string, err error) {
	b := c.block
	if id := (blockID{c.file, c.table.Name, 1 + i/c.table.PerBlock}); id != b.id {
		b.id = blockID{} // the room is overwritten even if the read fails
		if b.content, err = c.file.block(blockKey(id.table, id.number), b.room); err != nil {
			return "", err
		}
		b.id = id
	}
	ends := b.content[binary.BigEndian.Uint32(b.content[len(b.content)-4:]) : len(b.content)-4]
	at, start := 4*(i%c.table.PerBlock), uint32(0)
	if at < 0 || at >= len(ends) {
		return "", c.file.Damaged(fmt.Errorf("table %s has no record %d", c.table.Name, i))
	}
	if at > 0 {
		start = binary.BigEndian.Uint32(ends[at-4:])
	}
	return unsafe.String(&b.content[start], binary.BigEndian.Uint32(ends[at:])-start), nil
}
