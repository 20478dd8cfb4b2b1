package payload

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// Text reads a file that a user saved, as UTF-8 with no byte order mark and with
// LF between lines. The file is in UTF-8, or has a mark that says UTF-16.
func Text(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(transform.NewReader(limit(r, "the file", maxTextSize), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	lineEnd := []byte("\r\n")
	if !bytes.Contains(text, []byte("\n")) {
		lineEnd = []byte("\r")
	}
	return bytes.ReplaceAll(text, lineEnd, []byte("\n")), nil
}

// plainSpaces replaces the no-break spaces of a table that was copied from a web page.
func plainSpaces(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) }

// opening matches the first line of any document that reldex reads: JSON, HTML,
// a changelog in Markdown, a Kubernetes object in YAML, or a listing.
var opening = regexp.MustCompile(`(?m)\A\s*[{<]|^[{<]|^# (?:\d|\S+?\s*(?:Created: |## Changes from ))|^## Changes from |` +
	`^(?:apiVersion|kind|items|metadata|spec|status|Name):`)

// SkipPreamble empties the lines above a document, such as a prompt or one of oc's
// warnings, and drops the fence of a code block around it. The other lines keep their
// numbers. A text with no document is unchanged.
func SkipPreamble(text []byte) []byte {
	at := opening.FindIndex(text)
	if at == nil || len(bytes.TrimSpace(text[:at[0]])) == 0 {
		return text
	}
	emptyLines := bytes.Repeat([]byte("\n"), bytes.Count(text[:at[0]], []byte("\n")))
	document := text[at[0]:]
	if unfenced, fenced := bytes.CutSuffix(bytes.TrimSpace(document), []byte("```")); fenced {
		document = unfenced
	}
	return append(emptyLines, document...)
}

// Parse reads a release from what [Text] returned: image-references in JSON or
// YAML, or the output of `oc adm release info`.
func Parse(text []byte) (*index.Release, error) {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, fmt.Errorf("%w: the file is empty", ErrNotRelease)
	case isJSON(text) && bytes.Contains(text, []byte(`"`+streamVersion+`"`)),
		hasField(text, "apiVersion", streamVersion), hasField(text, "kind", streamKind):
		return parseDocument(text)
	case isJSON(text):
		if err := checkJSONEnd(text); err != nil {
			return nil, err
		}
	case listingStart.Match(plainSpaces(text)):
		return parseListing(string(plainSpaces(text)))
	}
	return nil, errForeign()
}

func errForeign() error {
	return fmt.Errorf("%w: it is neither %s nor the output of `oc adm release info`", ErrNotRelease, referencesFile)
}

// infoDocument is the output of `oc adm release info -o json`.
type infoDocument struct {
	Image      string `json:"image"`
	Digest     string `json:"digest"`
	ListDigest string `json:"listDigest"`
	parts
}

func parseDocument(text []byte) (*index.Release, error) {
	var head struct {
		Kind       string    `json:"kind"`
		APIVersion string    `json:"apiVersion"`
		References *struct{} `json:"references"`
	}
	switch err := decode(text, &head); {
	case err != nil:
		return nil, err
	case head.References != nil:
		return parseInfo(text)
	case head.Kind == streamKind, head.Kind == "" && head.APIVersion == streamVersion:
		files := newManifests(true)
		if err := files.parse(referencesFile, text); err != nil {
			return nil, err
		}
		return files.release(index.FormReferences)
	}
	return nil, errForeign()
}

func parseInfo(text []byte) (*index.Release, error) {
	var doc infoDocument
	if err := decode(text, &doc); err != nil {
		return nil, err
	}
	r, err := doc.release(release.FormInfo, "")
	if err != nil {
		return nil, err
	}
	r.Location, r.Digest, r.ListDigest = doc.Image, doc.Digest, doc.ListDigest
	if err := checkDigests(r.Digest, r.ListDigest); err != nil {
		return nil, err
	}
	return r, nil
}

// checkDigests fails for a digest that is neither empty nor well formed.
func checkDigests(digests ...string) error {
	for _, digest := range digests {
		if _, err := v1.NewHash(digest); digest != "" && err != nil {
			return fmt.Errorf("%.100q is not a digest", digest)
		}
	}
	return nil
}
