package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync/atomic"

	"github.com/blevesearch/mmap-go"
)

// Create durably writes a new file, named KIND-RANDOM.EXT, for [Dir.Map] to open. The
// content is in a layout of the caller's, and a checksum of each of its pages follows it.
func (d Dir) Create(kind, ext string, content io.WriterTo) (Ref, error) {
	name := newName(kind, ext)
	if err := d.Step("create " + kind); err != nil {
		return Ref{}, err
	}
	f, err := os.OpenFile(d.Join(name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return Ref{}, err
	}
	var sums []byte
	size, err := content.WriteTo(f)
	if err == nil {
		sums, err = pageSums(io.NewSectionReader(f, 0, size))
	}
	if err == nil {
		_, err = f.Write(sums)
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return Ref{}, err
	}
	return d.seal(Ref{Name: name, Size: size + int64(len(sums)), Spine: size})
}

func pageSums(content *io.SectionReader) (sums []byte, err error) {
	r, page := bufio.NewReaderSize(content, len(buffer{})), make([]byte, pageSize)
	for left := content.Size(); left > 0 && err == nil; left -= pageSize {
		page = page[:min(left, pageSize)]
		_, err = io.ReadFull(r, page)
		sums = binary.BigEndian.AppendUint32(sums, crc32.ChecksumIEEE(page))
	}
	return sums, err
}

// Mapped is a file in memory, whose pages are verified as they are asked for. It is safe
// for concurrent use. Reading it faults if the file is cut meanwhile: see [Guard].
type Mapped struct {
	Path string
	// Content may be read only where Verify has passed.
	Content []byte

	mapping  mmap.MMap
	pageSize int
	sums     []byte
	verified []atomic.Bool // by page
}

// Map opens a file that [Dir.Create] wrote.
func (d Dir) Map(ref Ref) (*Mapped, error) {
	f, err := d.open(ref, ref.Spine, ref.SpineSum)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	mapping, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", f.Name(), err)
	}
	m := &Mapped{Path: f.Name(), Content: mapping[:ref.Spine], mapping: mapping, pageSize: pageSize, sums: mapping[ref.Spine:]}
	if len(m.sums) == 0 { // format 1 has only a checksum of the whole
		m.pageSize, m.sums = len(m.Content), binary.BigEndian.AppendUint32(nil, ref.Sum)
	}
	m.verified = make([]atomic.Bool, len(m.sums)/crc32.Size)
	return m, nil
}

// Verify makes sure that Content[from:to] is as it was written. A range may pass either end.
func (m *Mapped) Verify(from, to int) error {
	for page := max(from, 0) / m.pageSize; page*m.pageSize < min(to, len(m.Content)); page++ {
		if m.verified[page].Load() {
			continue
		}
		rest := m.Content[page*m.pageSize:]
		if crc32.ChecksumIEEE(rest[:min(len(rest), m.pageSize)]) != binary.BigEndian.Uint32(m.sums[page*crc32.Size:]) {
			return &Damage{m.Path, errChecksum}
		}
		m.verified[page].Store(true)
	}
	return nil
}

// Close unmaps the file.
func (m *Mapped) Close() error { return m.mapping.Unmap() }
