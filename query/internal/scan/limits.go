package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

const (
	maxFiles = 20_000
	// MaxNesting limits how often a file is packed. A table in a workbook in a .tar.gz is three deep.
	MaxNesting = 6
	// maxPieceBytes limits one row of a table, or one string of JSON or XML: decoders hold those whole.
	maxPieceBytes = 2 << 20
)

// Limits bound the memory that a report can take. They are checked while it is read, for
// a few kilobytes can unpack to gigabytes, and "{}," decodes to fifty times its size.
type Limits struct {
	maxBytes int64
	// bytesRead is kept for each depth of packing, so that no byte counts twice.
	bytesRead    [MaxNesting + 1]int64
	bytesHeld    int64 // by decoded values and cells
	files        int
	bytesInCells int64 // see AllowCell
	exceeded     error
}

// Err returns the first limit that was passed. Nothing more is read after it.
func (l *Limits) Err() error { return l.exceeded }

// allow reports whether reading may go on. If the amount is too large, format says why, given the limit.
func (l *Limits) allow(isWithin bool, format string, limit func() string) bool {
	if !isWithin && l.exceeded == nil {
		l.exceeded = fmt.Errorf(format, limit())
	}
	return l.exceeded == nil
}

// AllowBytes checks the size that a file says it has.
func (l *Limits) AllowBytes(size int64) bool {
	return l.allow(size <= l.maxBytes, "it is larger than %s: split it", inBytes(l.maxBytes))
}

// AllowRows allows a million rows for 512 MiB.
func (l *Limits) AllowRows(count int) bool {
	most := l.maxBytes * 1_000_000 / (512 << 20)
	return l.allow(int64(count) <= most, "it has more than %s findings: split it", inDigits(most))
}

// AllowFile counts a file or a sheet.
func (l *Limits) AllowFile() bool {
	l.files++
	return l.allow(l.files <= maxFiles, "it has more than %s files: split it", inDigits(maxFiles))
}

// AllowCell counts the text of a workbook's cell, as one shared string may fill any number of cells.
func (l *Limits) AllowCell(text string) bool {
	l.bytesInCells += int64(len(text))
	return l.AllowBytes(l.bytesInCells)
}

// InMemory reads a zip that comes as a stream, as its directory is at its end.
func (l *Limits) InMemory(stream io.Reader) (*io.SectionReader, error) {
	most := l.maxBytes / 4
	packed, err := io.ReadAll(io.LimitReader(stream, most+1))
	l.allow(int64(len(packed)) <= most, "it has a zip of more than %s: name that as a file of its own", inBytes(most))
	l.Hold(len(packed))
	return io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed))), cmp.Or(err, l.exceeded)
}

// Hold counts memory that a decoded value takes.
func (l *Limits) Hold(size int) bool {
	l.bytesHeld += int64(size)
	return l.allow(l.bytesHeld <= l.maxBytes/2, "its entries take more than %s of memory: split it", inBytes(l.maxBytes/2))
}

func inBytes(n int64) func() string  { return func() string { return humanize.IBytes(uint64(n)) } }
func inDigits(n int64) func() string { return func() string { return humanize.Comma(n) } }

// ReaderFunc makes a reader of a function.
type ReaderFunc func([]byte) (int, error)

func (read ReaderFunc) Read(p []byte) (int, error) { return read(p) }

// Counting returns a reader that fails once too much was read at a depth of packing.
func (l *Limits) Counting(source io.Reader, depth int) io.Reader {
	return ReaderFunc(func(p []byte) (int, error) {
		n, err := source.Read(p)
		l.bytesRead[depth] += int64(n)
		if !l.AllowBytes(l.bytesRead[depth]) {
			return 0, l.exceeded
		}
		return n, err
	})
}

// InPieces returns a reader for a decoder. It fails if the decoder reads too far past
// the offset at which its last whole piece ended.
func (l *Limits) InPieces(source io.Reader, lastEnd func() int64) io.Reader {
	var offset int64
	return ReaderFunc(func(p []byte) (int, error) {
		if !l.allow(offset-lastEnd() <= maxPieceBytes, "it has a row or a value of more than %s", inBytes(maxPieceBytes)) {
			return 0, l.exceeded
		}
		n, err := source.Read(p)
		offset += int64(n)
		return n, err
	})
}

// HeadBytes is how far into a text its format must show.
const HeadBytes = 1 << 20

// HeadOf returns the next [HeadBytes] of a text, or all that is left, without reading them.
func HeadOf(text *bufio.Reader) []byte {
	head, _ := text.Peek(HeadBytes) // the error comes again when the text is read to its end
	return head
}
