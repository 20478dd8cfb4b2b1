package contents

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The limits on what is read. The largest real program has 700 MB, and a real layer unpacks to 3 GB.
const (
	maxLayers       = 1024
	maxLayerSize    = 16 << 30 // packed
	maxUnpackedSize = 64 << 30
	maxLayerFiles   = 2_000_000
	maxKeptFiles    = 200_000 // of a layer: its programs, and its hard links to them or to lower layers
	maxPrograms     = 2000
	maxPathSize     = 4096
	maxZstdWindow   = 128 << 20

	maxProgramSize    = 2 << 30
	maxHeaderBytes    = 32 << 20 // read by debug/buildinfo or debug/elf, which hold them in memory
	maxBuildInfoSize  = 1 << 20
	maxNameBytes      = 256 << 20 // all the names of a program's functions
	maxNameSize       = 16 << 20
	maxLinkedPackages = 100_000

	maxEmbeddedMarks     = 1000    // the places in a program where an executable may start, or an archive end
	maxZipDirectoryBytes = 8 << 20 // all of a program's

	maxDatabaseSize = 1 << 30 // all of a layer's
	maxMetadataSize = 16 << 20
	maxPackages     = 20_000
)

func errTooLarge(what string, limit int64) error {
	if limit < 1<<30 {
		return fmt.Errorf("%s is larger than the limit of %d MiB", what, limit>>20)
	}
	return fmt.Errorf("%s is larger than the limit of %d GiB", what, limit>>30)
}

func errTooMany(what string, limit int) error {
	return fmt.Errorf("it has more %s than the limit of %d", what, limit)
}

// A budgetReader fails once some number of bytes have been read, whatever sizes a file's headers claim.
type budgetReader struct {
	file io.ReaderAt
	left int
}

func (b *budgetReader) ReadAt(p []byte, offset int64) (int, error) {
	if b.left -= len(p); b.left < 0 {
		return 0, errTooLarge("a header", maxHeaderBytes)
	}
	return b.file.ReadAt(p, offset)
}

// readAt returns up to size bytes at an offset.
func readAt(file *io.SectionReader, offset, size int64) []byte {
	content := make([]byte, min(size, file.Size()))
	n, _ := file.ReadAt(content, offset) // the caller sees that it is short
	return content[:n]
}

// findAligned returns the multiples of step at which a file has one of some four-byte magics.
func findAligned(file *io.SectionReader, step int, magics ...string) (offsets []int64, err error) {
	const maxFound = 1 << 20
	var words []uint32
	common := ^uint32(0) // the bits that all have: a quick first test
	for _, magic := range magics {
		word := binary.LittleEndian.Uint32([]byte(magic))
		words, common = append(words, word), common&word
	}
	chunk := make([]byte, min(256<<10, file.Size()))
	for start := int64(0); start < file.Size(); start += int64(len(chunk)) {
		n, err := file.ReadAt(chunk, start)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for i := 0; i+4 <= n; i += step {
			if word := binary.LittleEndian.Uint32(chunk[i:]); word&common == common && slices.Contains(words, word) {
				offsets = append(offsets, start+int64(i))
			}
		}
		if len(offsets) > maxFound {
			return nil, errTooMany("marks of a Go program", maxFound)
		}
	}
	return offsets, nil
}
