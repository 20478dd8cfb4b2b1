package scan

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"golang.org/x/net/html/charset"
)

// unreadXML names formats by their outermost element.
var unreadXML = map[string]string{
	"html": "HTML", "testsuites": "JUnit's XML", "testsuite": "JUnit's XML", "NessusClientData_v2": "Nessus's XML",
	"oval_results": "OpenSCAP's XML", "asset-report-collection": "OpenSCAP's XML", "Benchmark": "OpenSCAP's XML",
	"analysis": "Dependency-Check's XML", "Workbook": "a workbook in Excel's XML of 2003",
}

func (r *Report) readXML() error {
	const bytesPerElement = 192 // a component's, which is the largest
	decoder := r.limits.xmlDecoder(r.text, bytesPerElement)
	root, err := nextElement(decoder)
	switch {
	case err != nil:
		return fmt.Errorf("its XML cannot be read: %w", err)
	case unreadXML[root.Name.Local] != "":
		return notRead(unreadXML[root.Name.Local])
	case root.Name.Local != "bom":
		return notRead(fmt.Sprintf("XML that starts with <%.40s>, not CycloneDX", root.Name.Local))
	}
	for err == nil { // several may follow one another
		var bom cycloneDX
		if err := decoder.DecodeElement(&bom, &root); err != nil {
			return fmt.Errorf("its XML cannot be read: %w", err)
		}
		if err := bom.addTo(r); err != nil {
			return err
		}
		r.file.Format = "CycloneDX XML"
		root, err = nextElement(decoder)
	}
	return unlessEOF(err)
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// nextElement reads up to the start of the next element, at any depth.
func nextElement(decoder *xml.Decoder) (xml.StartElement, error) {
	for {
		token, err := decoder.Token()
		if element, isStart := token.(xml.StartElement); isStart || err != nil {
			return element, err
		}
	}
}

// xmlDecoder returns a decoder that keeps to the limits, and counts each element as so many bytes held.
func (l *limits) xmlDecoder(source io.Reader, bytesPerElement int) *xml.Decoder {
	tokens := &xmlTokens{limits: l, bytesPerElement: bytesPerElement}
	pieces := l.inPieces(source, func() int64 { return tokens.lastEnd })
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
	limits          *limits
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
		if !x.limits.hold(x.bytesPerElement) {
			return nil, x.limits.exceeded
		}
	case xml.EndElement:
		x.depth--
	}
	return token, err
}
