// Package store keeps numbered records in bbolt files that are written once and
// never change.
//
// A file holds tables. A table is a count and its records, in compressed blocks
// that each carry a checksum. Since a reader knows which keys must exist, no
// damage can pass for "not found": it gets the record that was written, or a
// [*Damage].
package store

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/reldex/reldex/index/internal/wire"
)

// ErrDamaged matches every [*Damage].
var ErrDamaged = errors.New("index is damaged")

// Damage reports that a file is not as it was written.
type Damage struct {
	Path  string
	Cause error
}

func (d *Damage) Error() string { return fmt.Sprintf("%v: %s: %v", ErrDamaged, d.Path, d.Cause) }

func (d *Damage) Unwrap() []error { return []error{ErrDamaged, d.Cause} }

var errChecksum = errors.New("wrong checksum")

// Ref names a finished file, and holds what it takes to verify it.
type Ref struct {
	Name string
	Size int64
	Sum  uint32

	// The pages of a bbolt file that point to other pages lie from Branches on.
	// They are verified on opening, for a loop among them would hang a reader.
	// In a search segment of format 2, the checksums of its pages lie there.
	Branches    int64
	BranchesSum uint32
}

// RefFields describes a Ref to a codec.
func RefFields(c *wire.Codec, r *Ref) {
	wire.String(c, &r.Name)
	wire.Int(c, &r.Size)
	wire.Int(c, &r.Sum)
	wire.Int(c, &r.Branches)
	wire.Int(c, &r.BranchesSum)
}

// Dir is a directory of files. Its methods are safe for concurrent use.
type Dir struct {
	Path string
	// Before, if set, is called before each step that changes the disk, and
	// its error fails the step. It is how tests break every write.
	Before func(step string) error
}

// Step reports whether the named step may go ahead.
func (d Dir) Step(name string) error {
	if d.Before == nil {
		return nil
	}
	return d.Before(name)
}

// Join returns the path of a file. No name leads out of the directory.
func (d Dir) Join(name string) string { return filepath.Join(d.Path, filepath.Clean("/"+name)) }

func newName(kind, ext string) string { return kind + "-" + rand.Text()[:12] + "." + ext }

var ownName = regexp.MustCompile(`^([a-z]+)-[A-Z2-7]{12}\.(?:db|bleve|zap)$`)

// KindOf returns the kind in the name of a file or folder that a Dir wrote, and "" for any other name.
func KindOf(name string) string {
	if match := ownName.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// seal cuts a written file to its size, syncs it and takes its checksums.
func (d Dir) seal(ref Ref) (Ref, error) {
	if err := d.Step("sync " + ref.Name); err != nil {
		return Ref{}, err
	}
	f, err := os.OpenFile(d.Join(ref.Name), os.O_RDWR, 0)
	if err != nil {
		return Ref{}, err
	}
	defer f.Close()
	if err := errors.Join(f.Truncate(ref.Size), f.Sync()); err != nil {
		return Ref{}, err
	}
	if ref.Sum, err = sumFrom(f, 0, ref.Size); err != nil {
		return Ref{}, err
	}
	ref.BranchesSum, err = sumFrom(f, ref.Branches, ref.Size)
	return ref, err
}

// Verify reads a whole file and compares it with its checksum.
func (d Dir) Verify(ref Ref) error {
	f, err := d.open(ref, 0, ref.Sum)
	if err != nil {
		return err
	}
	return f.Close()
}

// open opens a file whose size is right, and whose checksum from an offset on is.
func (d Dir) open(ref Ref, from int64, want uint32) (*os.File, error) {
	path := d.Join(ref.Name)
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, &Damage{path, os.ErrNotExist}
	} else if err != nil {
		return nil, err
	}
	var sum uint32
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil && size != ref.Size {
		err = fmt.Errorf("it has %d bytes, not %d", size, ref.Size)
	}
	if err == nil {
		sum, err = sumFrom(f, from, size)
	}
	if err == nil && sum != want {
		err = errChecksum
	}
	if err != nil {
		f.Close()
		return nil, &Damage{path, err}
	}
	return f, nil
}

func sumFrom(f *os.File, from, size int64) (uint32, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.NewSectionReader(f, from, size-from))
	return sum.Sum32(), err
}

// Seal appends a checksum of label and data to data.
func Seal(label, data []byte) []byte {
	return binary.BigEndian.AppendUint32(data, checksum(label, data))
}

// Unseal verifies and removes the checksum that [Seal] appended.
func Unseal(label, sealed []byte) ([]byte, error) {
	n := len(sealed) - crc32.Size
	if n < 0 || binary.BigEndian.Uint32(sealed[n:]) != checksum(label, sealed[:n]) {
		return nil, errChecksum
	}
	return sealed[:n], nil
}

func checksum(label, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(label), crc32.IEEETable, data)
}
