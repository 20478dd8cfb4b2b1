package store

import (
	"encoding/binary"
	"fmt"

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
	count, err := f.block(blockKey(t.Name, 0))
	if err != nil {
		return 0, err
	}
	length := int(binary.BigEndian.Uint32(count))
	f.lengths.Store(t.Name, length)
	return length, nil
}

// Get reads a record that must exist.
func (t Table[T]) Get(f *File, i int) (T, error) { return t.Cursor(f).Get(i) }

// All reads every record.
func (t Table[T]) All(f *File) ([]T, error) {
	n, err := t.Len(f)
	records, cursor := make([]T, n), t.Cursor(f)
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
	codec wire.Codec

	number int    // of the block; none has 0
	block  string // the strings of its records are parts of it
}

// Cursor returns a cursor for reading some of the table's records.
func (t Table[T]) Cursor(f *File) *Cursor[T] { return &Cursor[T]{table: t, file: f} }

// Get reads a record that must exist.
func (c *Cursor[T]) Get(i int) (record T, err error) {
	err = c.read(i, &record)
	return record, err
}

func (c *Cursor[T]) read(i int, record *T) error {
	text, err := c.text(i)
	if err != nil {
		return err
	}
	if err := wire.DecodeInto(&c.codec, text, record, c.table.Fields); err != nil {
		return c.file.Damaged(fmt.Errorf("table %s: %w", c.table.Name, err))
	}
	return nil
}

// text returns a record as it is stored.
func (c *Cursor[T]) text(i int) (string, error) {
	if number := 1 + i/c.table.PerBlock; number != c.number {
		block, err := c.file.recentBlock(blockKey(c.table.Name, number))
		if err != nil {
			return "", err
		}
		c.number, c.block = number, block
	}
	const offsetSize = 4
	offsetAt := func(at int) int { return int(binary.BigEndian.Uint32([]byte(c.block[at : at+offsetSize]))) }
	last := len(c.block) - offsetSize
	ends, place := offsetAt(last), i%c.table.PerBlock
	if i < 0 || ends+place*offsetSize >= last {
		return "", c.file.Damaged(fmt.Errorf("table %s has no record %d", c.table.Name, i))
	}
	start := 0
	if place > 0 {
		start = offsetAt(ends + (place-1)*offsetSize)
	}
	return c.block[start:offsetAt(ends+place*offsetSize)], nil
}
