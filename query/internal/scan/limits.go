package scan

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
)

const (
	maxFiles   = 20_000
	maxNesting = 6 // a table in a workbook in a .tar.gz is three deep
	// maxPieceBytes limits one row of a table, or one string of JSON or XML: decoders hold those whole.
	maxPieceBytes = 2 << 20
)

// limits bound the memory that a report can take. They are checked while it is read, for
// a few kilobytes can unpack to gigabytes, and "{}," decodes to fifty times its size.
type limits struct {
	maxBytes int64
	// bytesRead is kept for each depth of packing, so that no byte counts twice.
	bytesRead   [maxNesting + 1]int64
	bytesHeld   int64 // by decoded values and cells
	files       int
	jsonCounter *json.Unmarshalers // see forJSON
	// exceeded is the first limit that was passed. Nothing more is read after it.
	exceeded error
}

// allow reports whether reading may go on. If the amount is too large, format says why, given the limit.
func (l *limits) allow(isWithin bool, format string, limit func() string) bool {
	if !isWithin && l.exceeded == nil {
		l.exceeded = fmt.Errorf(format, limit())
	}
	return l.exceeded == nil
}

func (l *limits) allowBytes(size int64) bool {
	return l.allow(size <= l.maxBytes, "it is larger than %s: split it", inBytes(l.maxBytes))
}

// allowRows allows a million rows for 512 MiB.
func (l *limits) allowRows(count int) bool {
	most := l.maxBytes * 1_000_000 / (512 << 20)
	return l.allow(int64(count) <= most, "it has more than %s findings: split it", inDigits(most))
}

func (l *limits) allowFile() bool {
	l.files++
	return l.allow(l.files <= maxFiles, "it has more than %s files: split it", inDigits(maxFiles))
}

// hold counts memory that a decoded value takes.
func (l *limits) hold(size int) bool {
	l.bytesHeld += int64(size)
	return l.allow(l.bytesHeld <= l.maxBytes/2, "its entries take more than %s of memory: split it", inBytes(l.maxBytes/2))
}

func inBytes(n int64) func() string  { return func() string { return humanize.IBytes(uint64(n)) } }
func inDigits(n int64) func() string { return func() string { return humanize.Comma(n) } }

// readerFunc makes a reader of a function.
type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

// counting returns a reader that fails once too much was read at a depth of packing.
func (l *limits) counting(source io.Reader, depth int) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := source.Read(p)
		l.bytesRead[depth] += int64(n)
		if !l.allowBytes(l.bytesRead[depth]) {
			return 0, l.exceeded
		}
		return n, err
	})
}

// inPieces returns a reader for a decoder. It fails if the decoder reads too far past
// the offset at which its last whole piece ended.
func (l *limits) inPieces(source io.Reader, lastEnd func() int64) io.Reader {
	var offset int64
	return readerFunc(func(p []byte) (int, error) {
		if !l.allow(offset-lastEnd() <= maxPieceBytes, "it has a row or a value of more than %s", inBytes(maxPieceBytes)) {
			return 0, l.exceeded
		}
		n, err := source.Read(p)
		offset += int64(n)
		return n, err
	})
}
