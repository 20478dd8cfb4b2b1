// Package term prints documents, JSON and progress. What it prints comes from
// payloads and commit messages, so no control character in it is passed on,
// but by [Printer.Exact].
package term

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/reldex/reldex/query/document"
)

// Printer buffers output. It keeps its first error for Flush.
type Printer struct {
	w        *bufio.Writer
	terminal bool
	colour   bool
	partial  []byte // the start of a character that the last Write cut
}

// IsTerminal reports whether a reader or a writer is a terminal.
func IsTerminal[T any](stream T) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// NewPrinter returns a printer that uses colour if w is a terminal and
// $NO_COLOR does not forbid it.
func NewPrinter(w io.Writer) *Printer {
	p := &Printer{w: bufio.NewWriterSize(w, 16<<10), terminal: IsTerminal(w)}
	p.colour = p.terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return p
}

// IsTerminal reports whether the printer writes to a terminal.
func (p *Printer) IsTerminal() bool { return p.terminal }

// Write passes a document on, with no control characters but line ends and tabs.
func (p *Printer) Write(data []byte) (int, error) {
	text := append(p.partial, data...) //nolint:gocritic // partial is replaced below
	whole := len(text)
	for i := max(0, whole-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRune(text[i:]) {
			whole = i
			break
		}
	}
	p.partial = text[whole:]
	_, err := p.w.Write(bytes.Map(printable, text[:whole]))
	return len(data), err
}

// printable maps a character of a document to what is printed for it.
func printable(r rune) rune {
	switch {
	case r == '\n' || r == '\t' || !document.IsControl(r):
		return r
	case r == '\r':
		return -1
	}
	return utf8.RuneError
}

// Exact returns a writer for the output that is to equal oc's. A pipe or a file
// gets it byte for byte; a terminal is still kept from control characters.
func (p *Printer) Exact() io.Writer {
	if p.terminal {
		return p
	}
	return p.w
}

// Document prints a document as text.
func (p *Printer) Document(d *document.Document, o document.Options) error {
	o.Colour = p.colour
	return d.Text(struct{ io.Writer }{p.w}, o) // or its own buffer would be this one, and flush it
}

// JSON prints a value as indented JSON. Control characters are escaped, so a
// program reads the text as it was.
func (p *Printer) JSON(value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The encoder escapes only the control characters below the space.
	isUnescaped := func(r rune) bool { return r > ' ' && document.IsControl(r) }
	rest := text.Bytes()
	for at := bytes.IndexFunc(rest, isUnescaped); at >= 0; at = bytes.IndexFunc(rest, isUnescaped) {
		r, size := utf8.DecodeRune(rest[at:])
		fmt.Fprintf(p.w, `%s\u%04x`, rest[:at], r)
		rest = rest[at+size:]
	}
	_, err := p.w.Write(rest)
	return err
}

// Flush writes what is buffered.
func (p *Printer) Flush() error { return p.w.Flush() }

// Lines prints each text on a line.
func (p *Printer) Lines(texts ...string) {
	for _, text := range texts {
		_, _ = p.w.WriteString(document.Printable(text) + "\n") // Flush has the error
	}
}

// Labelled prints a text after a label that stands out, such as "warning: ".
func (p *Printer) Labelled(tone document.Tone, label, text string) {
	_ = p.Document(document.New(tone.Of(label), document.Text(text)), document.Options{}) // Flush has the error
}

// Note prints something that the reader should know.
func (p *Printer) Note(text string) { p.Labelled(document.Doubt, "note: ", text) }

// Error prints an error and, if there is one, the next step to take.
func (p *Printer) Error(err error, next string) {
	lines := strings.Split(strings.TrimSuffix(err.Error(), "\n"), "\n")
	p.Labelled(document.Bad, "error: ", lines[0])
	p.Lines(lines[1:]...)
	if next != "" {
		p.Lines(next)
	}
}
