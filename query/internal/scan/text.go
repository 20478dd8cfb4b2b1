package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is how far into a text its format must show.
const headBytes = 1 << 20

// A textBuffer can show what comes next before it is read.
type textBuffer struct {
	*bufio.Reader
	err error // that ended the source
}

// head returns the next headBytes, or all that is left.
func (t *textBuffer) head() []byte {
	head, _ := t.Peek(headBytes) // the error comes again when the text is read to its end
	return head
}

func (t *textBuffer) reset(source io.Reader) {
	t.err = nil
	t.Reset(readerFunc(func(p []byte) (n int, err error) {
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
	{regexp.MustCompile(`^%PDF-`), notRead("a PDF")},
	{regexp.MustCompile(`^\{\\rtf`), notRead("rich text")},
	{regexp.MustCompile(`^\x7fELF`), notRead("a program")},
	{regexp.MustCompile(`(?i)^\s*<(!doctype html|html|table)`), notRead("HTML")},
	{regexp.MustCompile(`^\s*SPDXVersion:`), onlySBOM("SPDX")},
	{regexp.MustCompile(`^(---\s+)?(apiVersion|kind|items): ?`), errors.New("it is YAML. Get it with `-o json`, or have the scanner export SARIF or CycloneDX")},
}

const oldExcelStart = "\xd0\xcf\x11\xe0"

// readText reads a file that is not packed.
func (r *Report) readText(source *bufio.Reader) error {
	first, _ := source.Peek(3) // a shorter file has no mark
	r.file.DeclaresUnicode = bytes.HasPrefix(first, []byte("\ufeff")) || bytes.HasPrefix(first, []byte("\xff\xfe"))
	if r.text == nil {
		r.text = &textBuffer{Reader: bufio.NewReaderSize(nil, 2*headBytes)}
	}
	r.text.reset(withoutColours(transform.NewReader(source, unicode.BOMOverride(transform.Nop))))

	head := r.text.head()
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
	case len(head) < headBytes && len(bytes.TrimSpace(head)) == 0:
		return notRead("empty")
	case bytes.HasPrefix(head, []byte(oldExcelStart)):
		return errors.New("it is an old or an encrypted Office file: save its sheet as .xlsx or CSV")
	case bytes.IndexByte(head, 0) >= 0:
		return notRead("not text, for it has a NUL byte")
	case startOfJSON.Match(content):
		_, _ = r.text.Discard(start) // it is buffered
		return r.readJSON()
	case startOfXML.Match(content):
		_, _ = r.text.Discard(start)
		return r.readXML()
	}
	return r.readTable()
}

var (
	startOfJSON = regexp.MustCompile(`^\s*(\[\s*)*(\{\s*["}]|\]\s*$|null\s*$)`)
	startOfXML  = regexp.MustCompile(`^\s*<(\?xml|!--|!DOCTYPE|[\w:.-]+(\s+xmlns|>\s*<))`)
	logLine     = regexp.MustCompile(`^[^{<"]{0,40}\b(INFO|WARN|WARNING|DEBUG)\b|^\s*$|^Flag --\S+ has been deprecated`)
)

// afterLogLines returns where a report starts that was saved together with its scanner's log.
func afterLogLines(head []byte) (start int) {
	for line := range bytes.Lines(head) {
		if !logLine.Match(line) {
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
	return readerFunc(func(p []byte) (int, error) {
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
