package bundle

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/reldex/reldex/index/internal/wire"
)

// Verify reads a bundle to its end, checks its checksum, and returns the SHA-256 of
// all of it. An error from r is returned as it is: it says nothing of the bundle.
func Verify(ctx context.Context, r io.Reader) (sum string, err error) {
	in := bufio.NewReaderSize(io.LimitReader(r, maxBundle+1), 64<<10)
	if _, err := formatOf(in); err != nil {
		return "", err
	}
	hash := sha256.New()
	for size := 0; ; {
		// The last bytes that are in view may be the checksum, so they wait.
		ahead, err := in.Peek(in.Size())
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return "", err
		}
		n := max(0, len(ahead)-sha256.Size)
		hash.Write(ahead[:n])
		size += n
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case size+sha256.Size > maxBundle:
			return "", Bad(fmt.Errorf("it is larger than the limit of %d GiB", maxBundle>>30))
		case !atEnd:
			_, _ = in.Discard(n) // they are buffered
		case !bytes.Equal(hash.Sum(nil), ahead[n:]):
			return "", Bad(errors.New("its checksum is wrong: it was cut off or damaged on the way; copy it again"))
		default:
			hash.Write(ahead[n:])
			return hex.EncodeToString(hash.Sum(nil)), nil
		}
	}
}

// formatOf looks at a bundle's first line, and leaves it unread.
func formatOf(in *bufio.Reader) (int, error) {
	start, err := in.Peek(len(magic) + 10)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	format, err := wire.FormatOf(start, magic, Format)
	switch {
	case errors.Is(err, wire.ErrTooNew):
		return 0, fmt.Errorf("bundle: %w", err)
	case err != nil:
		return 0, Bad(fmt.Errorf("it is not what `reldex export` writes: %w", err))
	}
	return format, nil
}
