package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A document has the keys of every format in JSON, which are all different. So a report
// is read in one pass, and its descriptions, which are most of it, are never held.
type document struct {
	trivyReport
	grypeReport
	roxctlReport
	clairReport
	quayReport
}

// A jsonFormat is one scanner's part of a document.
type jsonFormat interface {
	// name is empty if the document is not in this format.
	name() string
	findings(r *Report) []Finding
}

// startOfJSON returns where JSON starts in the head of a file, or -1. A scanner's log
// lines may stand above it.
func startOfJSON(head []byte) int {
	at := 0
	for line := range bytes.Lines(head) {
		dense := bytes.Join(bytes.Fields(head[at:min(at+64, len(head))]), nil)
		if bytes.HasPrefix(dense, []byte(`{"`)) || bytes.HasPrefix(dense, []byte(`[{"`)) {
			return at
		}
		if !isLogLine(line) {
			break
		}
		at += len(line)
	}
	return -1
}

func isLogLine(line []byte) bool {
	return len(bytes.TrimSpace(line)) == 0 || bytes.Contains(line, []byte("INFO")) || bytes.Contains(line, []byte("WARN"))
}

// readJSON reads one report, several in a row, or an array of them.
func (r *Report) readJSON(text io.Reader) error {
	decoder := jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		var err error
		if kind := decoder.PeekKind(); kind == '[' || kind == ']' {
			_, err = decoder.ReadToken()
		} else {
			err = r.readDocument(decoder)
		}
		var tooLarge TooLargeError
		switch {
		case errors.As(err, &tooLarge):
			return tooLarge
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("its JSON is cut off")
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, new(*json.SemanticError)):
			return fmt.Errorf("%w (%w)", ErrNoReport, err)
		case err != nil:
			return err
		}
	}
}

func (r *Report) readDocument(decoder *jsontext.Decoder) error {
	var d document
	if err := json.UnmarshalDecode(decoder, &d); err != nil {
		return err
	}
	for _, format := range []jsonFormat{&d.trivyReport, &d.grypeReport, &d.roxctlReport, &d.clairReport, &d.quayReport} {
		if format.name() == "" {
			continue
		}
		r.Format = format.name()
		for _, f := range format.findings(r) {
			if f.ID == "" {
				return fmt.Errorf("it looks like %s, but a finding has no id", r.Format)
			}
			if err := r.add(f); err != nil {
				return err
			}
		}
		return nil
	}
	return ErrNoReport
}

func nameIf(recognised bool, name string) string {
	if recognised {
		return name
	}
	return ""
}

// oneOrMany is a list that some versions of a scanner write as its only element.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return json.UnmarshalDecode(decoder, (*[]T)(list))
	}
	*list = make([]T, 1)
	return json.UnmarshalDecode(decoder, &(*list)[0])
}
