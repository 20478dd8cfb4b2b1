package reader

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/scan/scanners"
	"github.com/reldex/reldex/query/internal/scan/table"
)

// A textBuffer can show what comes next before it is read. It repeats the error that it met in doing so.
type textBuffer struct {
	*bufio.Reader
	err error // that ended the source
}

func (t *textBuffer) reset(source io.Reader) {
	t.err = nil
	t.Reset(scan.ReaderFunc(func(p []byte) (n int, err error) {
		if t.err == nil {
			n, t.err = source.Read(p)
		}
		return n, t.err
	}))
}

// unreadFormats are told by how they start, to be refused by name.
var unreadFormats = []struct {
	start *regexp.Regexp
	err   error
}{
	{regexp.MustCompile(`^%PDF-`), scan.NotRead("a PDF")},
	{regexp.MustCompile(`^\{\\rtf`), scan.NotRead("rich text")},
	{regexp.MustCompile(`^\x7fELF`), scan.NotRead("a program")},
	{regexp.MustCompile(`(?i)^\s*<(!doctype html|html|table)`), scan.NotRead("HTML")},
	{regexp.MustCompile(`^\s*SPDXVersion:`), scan.OnlySBOM("SPDX")},
	{regexp.MustCompile(`^(---\s+)?(apiVersion|kind|items): ?`), errors.New("it is YAML. Get it with `-o json`, or have the scanner export SARIF or CycloneDX")},
}

const oldExcelStart = "\xd0\xcf\x11\xe0"

// readText reads a file that is not packed.
func (r *Reader) readText(source *bufio.Reader) error {
	first, _ := source.Peek(3) // a shorter file has no mark
	r.File.DeclaresUnicode = bytes.HasPrefix(first, []byte("\ufeff")) || bytes.HasPrefix(first, []byte("\xff\xfe"))
	if r.text == nil {
		r.text = &textBuffer{Reader: bufio.NewReaderSize(nil, 2*scan.HeadBytes)}
	}
	r.text.reset(withoutColours(transform.NewReader(source, unicode.BOMOverride(transform.Nop))))

	head := scan.HeadOf(r.text.Reader)
	if err := r.text.err; err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for _, format := range unreadFormats {
		if format.start.Match(head[:min(len(head), 256)]) {
			return format.err
		}
	}
	start := afterLogLines(head)
	switch content := head[start:]; {
	case len(head) < scan.HeadBytes && len(bytes.TrimSpace(head)) == 0:
		return scan.NotRead("empty")
	case bytes.HasPrefix(head, []byte(oldExcelStart)):
		return errors.New("it is an old or an encrypted Office file: save its sheet as .xlsx or CSV")
	case bytes.IndexByte(head, 0) >= 0:
		return scan.NotRead("not text, for it has a NUL byte")
	case startOfJSON.Match(content):
		_, _ = r.text.Discard(start) // it is buffered
		return scanners.ReadJSON(r.Report, r.text.Reader)
	case startOfXML.Match(content):
		_, _ = r.text.Discard(start)
		return scanners.ReadXML(r.Report, r.text)
	}
	return r.tables.ReadText(r.text.Reader)
}

var (
	startOfJSON = regexp.MustCompile(`^\s*(\[\s*)*(\{\s*["}]|\]\s*$|null\s*$)`)
	startOfXML  = regexp.MustCompile(`^\s*<(\?xml|!--|!DOCTYPE|[\w:.-]+(\s+xmlns|>\s*<))`)
)

// afterLogLines returns where a report starts that was saved together with its scanner's log.
func afterLogLines(head []byte) (start int) {
	for line := range bytes.Lines(head) {
		if !table.IsLogLine(string(line)) {
			break
		}
		start += len(line)
	}
	return start
}

// withoutColours drops a terminal's escape sequences, such as "\x1b[31;1m". roxctl writes them even into JSON.
func withoutColours(source io.Reader) io.Reader {
	const escape = 0x1b
	afterEscape, inSequence := false, false
	return scan.ReaderFunc(func(p []byte) (int, error) {
		n, err := source.Read(p)
		if !afterEscape && !inSequence && bytes.IndexByte(p[:n], escape) < 0 {
			return n, err
		}
		kept := p[:0]
		for _, b := range p[:n] {
			isParameter := '0' <= b && b <= '?'
			switch {
			case afterEscape && b == '[':
				inSequence = true
			case inSequence && isParameter:
			case inSequence && b >= '@': // the letter that ends it
				inSequence = false
			case b != escape:
				kept, inSequence = append(kept, b), false
			}
			afterEscape = b == escape
		}
		return len(kept), err
	})
}
