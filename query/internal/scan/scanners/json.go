package scanners

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reldex/reldex/query/internal/scan"
)

var errUnknownJSON = scan.NotRead("JSON in a form that is not known")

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

// ReadJSON reads one report, several in a row, or an array of them.
func ReadJSON(r *scan.Report, text *bufio.Reader) error {
	var decoder *jsontext.Decoder
	decoder = jsontext.NewDecoder(r.Limits.InPieces(text, func() int64 { return decoder.InputOffset() }), lenientJSON, countingValues(&r.Limits))
	for r.Limits.Err() == nil {
		var err error
		if decoder.PeekKind() == '{' {
			err = readObject(r, decoder, text)
		} else {
			err = skipBracket(decoder)
		}
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("its JSON is cut off")
		case errors.Is(err, io.EOF) && r.File.Format == "":
			return scan.NotRead("JSON with nothing in it, which says nothing of what was scanned")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
	return r.Limits.Err()
}

func skipBracket(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err == nil && !strings.ContainsRune("[]n", rune(token.Kind())) {
		return errUnknownJSON
	}
	return err
}

func readObject(r *scan.Report, decoder *jsontext.Decoder, text *bufio.Reader) error {
	buffered := bytes.TrimLeft(decoder.UnreadBuffer(), ", \t\r\n")
	format, report, err := identifyJSON(io.MultiReader(bytes.NewReader(buffered), bytes.NewReader(scan.HeadOf(text))))
	if err != nil {
		return err
	}
	err = json.UnmarshalDecode(decoder, report)
	if mismatch, is := errors.AsType[*json.SemanticError](err); is {
		return scan.NotRead(fmt.Sprintf("JSON in a form that is not known (%s has something else at %q)", format, mismatch.JSONPointer))
	}
	if err == nil {
		err = report.addTo(r)
	}
	if err == nil {
		r.File.Format = format
	}
	return err
}

// countingValues has each value counted before the decoder makes room for the next.
func countingValues(limits *scan.Limits) json.Options {
	return json.WithUnmarshalers(json.UnmarshalFromFunc(func(_ *jsontext.Decoder, value any) error {
		limits.Hold(int(reflect.TypeOf(value).Elem().Size()))
		return cmp.Or(limits.Err(), errors.ErrUnsupported) // which leaves the decoding to the library
	}))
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
