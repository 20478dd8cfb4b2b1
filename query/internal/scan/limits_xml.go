package scan

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"golang.org/x/net/html/charset"
)

// UnlessEOF returns nil for the error that only marks the end of a file.
func UnlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// NextElement reads up to the start of the next element, at any depth.
func NextElement(decoder *xml.Decoder) (xml.StartElement, error) {
	for {
		token, err := decoder.Token()
		if element, isStart := token.(xml.StartElement); isStart || err != nil {
			return element, err
		}
	}
}

// XMLDecoder returns a decoder that keeps to the limits, and counts each element as so many bytes held.
func (l *Limits) XMLDecoder(source io.Reader, bytesPerElement int) *xml.Decoder {
	tokens := &xmlTokens{limits: l, bytesPerElement: bytesPerElement}
	pieces := l.InPieces(source, func() int64 { return tokens.lastEnd })
	tokens.raw = xml.NewDecoder(pieces)
	tokens.raw.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
		if _, name := charset.Lookup(label); name == "utf-16le" || name == "utf-16be" { // its mark has had it decoded
			return text, nil
		}
		return charset.NewReaderLabel(label, text)
	}
	return xml.NewTokenDecoder(tokens)
}

type xmlTokens struct {
	raw             *xml.Decoder
	limits          *Limits
	bytesPerElement int
	depth           int
	lastEnd         int64
}

func (x *xmlTokens) Token() (xml.Token, error) {
	const maxDepth = 200
	token, err := x.raw.RawToken()
	x.lastEnd = x.raw.InputOffset()
	switch token.(type) {
	case xml.StartElement:
		x.depth++
		if x.depth > maxDepth {
			return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
		}
		if !x.limits.Hold(x.bytesPerElement) {
			return nil, x.limits.Err()
		}
	case xml.EndElement:
		x.depth--
	}
	return token, err
}
