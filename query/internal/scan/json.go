package scan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errUnknownJSON = notRead("JSON in a form that is not known")

var lenientJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// identifyJSON looks through the keys of the object that some text starts with.
func identifyJSON(head io.Reader) (format string, a adapter, err error) {
	decoder := jsontext.NewDecoder(head, lenientJSON)
	topKey := ""
	for {
		token, readErr := decoder.ReadToken()
		depth := decoder.StackDepth()
		if readErr != nil || depth == 0 {
			return "", nil, cmp.Or(cutOff(readErr), errUnknownJSON)
		}
		container, length := decoder.StackIndex(depth)
		if isKey := container == '{' && length%2 == 1; !isKey || depth > 3 {
			continue
		}
		key := topKey + "/" + token.String()
		if depth == 1 {
			key, topKey = token.String(), token.String()
		}
		if format, a, err = adapterFor(key); a != nil || err != nil {
			return format, a, err
		}
	}
}

func cutOff(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("its JSON is cut off, or is in a form that is not known")
	}
	return err
}

// readJSON reads one report, several in a row, or an array of them.
func (r *Report) readJSON() error {
	var decoder *jsontext.Decoder
	decoder = jsontext.NewDecoder(r.limits.inPieces(r.text, func() int64 { return decoder.InputOffset() }), lenientJSON)
	for r.limits.exceeded == nil {
		var err error
		if decoder.PeekKind() == '{' {
			err = r.readObject(decoder)
		} else {
			err = skipBracket(decoder)
		}
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("its JSON is cut off")
		case errors.Is(err, io.EOF) && r.file.Format == "":
			return notRead("JSON with nothing in it, which says nothing of what was scanned")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
	return r.limits.exceeded
}

func skipBracket(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err == nil && !strings.ContainsRune("[]n", rune(token.Kind())) {
		return errUnknownJSON
	}
	return err
}

func (r *Report) readObject(decoder *jsontext.Decoder) error {
	buffered := bytes.TrimLeft(decoder.UnreadBuffer(), ", \t\r\n")
	format, report, err := identifyJSON(io.MultiReader(bytes.NewReader(buffered), bytes.NewReader(r.text.head())))
	if err != nil {
		return err
	}
	err = json.UnmarshalDecode(decoder, report, json.WithUnmarshalers(r.limits.forJSON()))
	if mismatch, is := errors.AsType[*json.SemanticError](err); is {
		return notRead(fmt.Sprintf("JSON in a form that is not known (%s has something else at %q)", format, mismatch.JSONPointer))
	}
	if err == nil {
		err = report.addTo(r)
	}
	if err == nil {
		r.file.Format = format
	}
	return err
}

// forJSON counts each value before the decoder makes room for the next.
func (l *limits) forJSON() *json.Unmarshalers {
	if l.jsonCounter == nil {
		l.jsonCounter = json.UnmarshalFromFunc(func(_ *jsontext.Decoder, value any) error {
			l.hold(int(reflect.TypeOf(value).Elem().Size()))
			return cmp.Or(l.exceeded, errors.ErrUnsupported) // which leaves the decoding to the library
		})
	}
	return l.jsonCounter
}

// addFailure takes in a scan that the scanner itself says it could not make.
func (r *Report) addFailure(cause string) {
	r.addProblem(nil, "the scan failed or has not ended: "+cause)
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

// looseText is a string that some scanners write as a number.
type looseText string

func (text *looseText) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	*text = looseText(bytes.Trim(value, `"`))
	return err
}
