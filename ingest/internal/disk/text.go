package disk

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/ingest/internal/published"
)

var errCompressed = errors.New("the file is compressed: decompress it first, for an archive is read by seeking")

// A fileKind is what a file's first block says that it is.
type fileKind uint8

const (
	textFile fileKind = iota
	tarFile
	compressedFile
	binaryFile
)

func sniff(head []byte) fileKind {
	const tarMagicAt = 257
	begins := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch binary := bytes.IndexByte(head, 0) >= 0; {
	case binary && len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")):
		return tarFile
	case begins("\x1f\x8b"), begins("\x28\xb5\x2f\xfd"), begins("\xfd7zXZ"), begins("BZh9"), begins("PK\x03\x04"):
		return compressedFile // gzip, zstd, xz, bzip2, zip
	case binary && !begins("\xff\xfe") && !begins("\xfe\xff"): // UTF-16 has zeros too
		return binaryFile
	}
	return textFile
}

// readText yields the releases of each document in a text, up to the first
// document that cannot be read.
func readText(name string, in io.Reader, yield func(Found)) error {
	buffered := bufio.NewReader(in)
	head, err := buffered.Peek(blockSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return cause(err)
	}
	switch sniff(head) {
	case tarFile:
		return errors.New("an archive cannot be read from a pipe: name its file")
	case compressedFile:
		return errCompressed
	case binaryFile:
		return fmt.Errorf("%w: it is neither text nor a tar archive", ErrNoRelease)
	}
	text, err := payload.Text(buffered)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return fmt.Errorf("%w: it is empty", ErrNoRelease)
	}

	text = bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n")) // each joined file may have had its mark
	for n := 1; len(bytes.TrimSpace(text)) > 0; n++ {
		text = payload.SkipPreamble(text)
		end := documentEnd(text)
		switch err := readDocument(name, text[:end], yield); {
		case err == nil:
		case n == 1:
			return err
		case errors.Is(err, ErrNoRelease) && isOneRemark(text):
		default:
			// Not wrapped, or a directory's walk would pass the file over as foreign.
			return fmt.Errorf("only what precedes its document %d was read: %s", n, err.Error())
		}
		text = text[end:]
	}
	return nil
}

// isOneRemark reports whether a text is a single line that is not JSON, such as the
// prompt that was copied with a document.
func isOneRemark(text []byte) bool { return !bytes.ContainsAny(bytes.TrimSpace(text), "\n{") }

// documentStart matches how a listing, a changelog in Markdown, a web page and
// oc's JSON begin. No commit's title begins a line in any of them.
var documentStart = regexp.MustCompile(`^(?:Name: +\S+[ \t]*\n|# \S+\s+(?:Created: |## Changes from )|## Changes from \S+\s+Created: |` +
	`(?i:(?:<!doctype[^>\n]*>\s*)?<html)|\{\s*"(?:image|kind|apiVersion|from|name)":)`)

// documentEnd returns the length of the first of the documents that were written
// to one file.
func documentEnd(text []byte) int {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		if err := decoder.Decode(&struct{}{}); err == nil {
			return int(decoder.InputOffset())
		}
	}
	at, opened := 0, 0 // where the line starts, and where the document's own opening ends
	for line := range bytes.Lines(text) {
		if at >= opened && strings.IndexByte("N#<{", line[0]) >= 0 {
			if start := documentStart.Find(text[at:]); start != nil && opened > 0 {
				break
			} else if start != nil {
				opened = at + len(start)
			}
		}
		at += len(line)
	}
	return at
}

// readDocument yields the release that a document describes, or both ends of a changelog.
func readDocument(name string, text []byte, yield func(Found)) error {
	release, err := payload.Parse(text)
	if err == nil {
		yield(Found{Name: name, Release: release})
	}
	if !errors.Is(err, payload.ErrNotRelease) {
		return err
	}
	from, to, err := published.Parse(text)
	if errors.Is(err, published.ErrNotChangelog) {
		return fmt.Errorf("%w: it is not image-references, not the output of `oc adm release info`, and %w", ErrNoRelease, err)
	}
	if err != nil {
		return err
	}
	yield(Found{Name: name, Release: from})
	yield(Found{Name: name, Release: to})
	return nil
}
