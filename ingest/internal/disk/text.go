package disk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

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

// readText yields the release that a text describes, or both ends of a changelog.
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

	release, err := payload.Parse(text)
	if err == nil {
		yield(Found{Name: name, Release: release})
	}
	if !errors.Is(err, payload.ErrNotRelease) {
		return err
	}
	from, to, err := published.Parse(text)
	if errors.Is(err, published.ErrNotChangelog) {
		return fmt.Errorf("%w: it is not image-references, not the output of `oc adm release info` "+
			"with `-o json` or `--commits`, and %w", ErrNoRelease, err)
	}
	if err != nil {
		return err
	}
	yield(Found{Name: name, Release: from})
	yield(Found{Name: name, Release: to})
	return nil
}
