package term

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

const unruly = "a\x1b[2J\u009b\u202e\x7f\tb\r\n"

// piped returns what a printer writes to a pipe.
func piped(t *testing.T, use func(*Printer)) string {
	t.Helper()
	var out strings.Builder
	p := NewPrinter(&out)
	use(p)
	rig.Must(t, p.Flush())
	return out.String()
}

func TestPrinter(t *testing.T) {
	for name, c := range map[string]struct {
		use  func(*Printer)
		want string
	}{
		"a line":      {func(p *Printer) { p.Lines(unruly) }, "a\ufffd[2J\ufffd\ufffd\ufffd b \n"},
		"a document":  {func(p *Printer) { _, _ = io.WriteString(p, unruly) }, "a\ufffd[2J\ufffd\ufffd\ufffd\tb\n"},
		"oc's output": {func(p *Printer) { _, _ = io.WriteString(p.Exact(), unruly) }, unruly},
		"oc's output on a terminal": {func(p *Printer) {
			p.terminal = true
			_, _ = io.WriteString(p.Exact(), "\x1b")
		}, "\ufffd"},
		"a byte at a time": {func(p *Printer) {
			for _, b := range []byte("é\u009b→") {
				_, _ = p.Write([]byte{b})
			}
		}, "é\ufffd→"},
		"an error": {func(p *Printer) { p.Error(errors.New("one\ntwo"), "Retry.") }, "error: one\ntwo\nRetry.\n"},
		"a note in colour": {func(p *Printer) {
			p.colour = true
			p.Note("é")
		}, "\x1b[33mnote: \x1b[0mé\n"},
	} {
		if got := piped(t, c.use); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestJSONEscapesControlCharactersAndLosesNone(t *testing.T) {
	got := piped(t, func(p *Printer) { rig.Must(t, p.JSON(unruly)) })
	var decoded string
	rig.Must(t, json.Unmarshal([]byte(got), &decoded))
	if want := `"a\u001b[2J\u009b\u202e\u007f\tb\r\n"` + "\n"; got != want || decoded != unruly {
		t.Errorf("got %q, want %q", got, want)
	}
}
