package index

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index/internal/wire"
)

func badBundle(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrBadBundle, fmt.Errorf(format, args...))
}

// verifyBundle reads a bundle to its end, checks it, and returns its SHA-256.
func verifyBundle(ctx context.Context, r io.Reader) (sum string, err error) {
	in := bufio.NewReaderSize(io.LimitReader(r, maxBundle+1), 64<<10)
	start, _ := in.Peek(len(bundleMagic) + 10)
	line, _, _ := strings.Cut(string(start), "\n")
	if err := checkFormat(line, bundleMagic); errors.Is(err, ErrTooNew) {
		return "", fmt.Errorf("bundle: %w", err)
	} else if err != nil {
		return "", badBundle("it is not what `reldex export` writes: %w", err)
	}
	hash := sha256.New()
	for size := 0; ; {
		ahead, err := in.Peek(in.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		n := max(0, len(ahead)-sha256.Size)
		hash.Write(ahead[:n])
		switch size += n; {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case size+sha256.Size > maxBundle:
			return "", badBundle("it is larger than the limit of %d GiB", maxBundle>>30)
		case err == nil:
			_, _ = in.Discard(n) // they are buffered
		case !bytes.Equal(hash.Sum(nil), ahead[n:]):
			return "", badBundle("its checksum is wrong: it was cut off or damaged on the way; copy it again")
		default:
			hash.Write(ahead[n:])
			return hex.EncodeToString(hash.Sum(nil)), nil
		}
	}
}

// records reads the records of a bundle that has been verified.
type records struct {
	decoder *zstd.Decoder
	in      *bufio.Reader
	left    int64 // of what it may unpack to
}

func openRecords(bundle io.ReaderAt, size int64) (*records, error) {
	packed := bufio.NewReader(io.NewSectionReader(bundle, 0, size-sha256.Size))
	if _, err := packed.ReadString('\n'); err != nil {
		return nil, badBundle("%w", err)
	}
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	return &records{decoder, bufio.NewReader(decoder), min(maxUnpacked, maxRecord+maxRatio*size)}, nil
}

func (r *records) Close() { r.decoder.Close() }

// next returns a record, or the kind 0 at the end.
func (r *records) next() (kind byte, record string, err error) {
	if kind, err = r.in.ReadByte(); errors.Is(err, io.EOF) {
		return 0, "", nil
	}
	var size uint64
	if err == nil {
		size, err = binary.ReadUvarint(r.in)
	}
	if r.left -= int64(size) + 1; err == nil && (size > maxRecord || r.left < 0) {
		return 0, "", badBundle("it unpacks past the limits of %d MiB for a record and %d times its size in all", maxRecord>>20, maxRatio)
	}
	var text strings.Builder
	if err == nil {
		text.Grow(int(size))
		_, err = io.CopyN(&text, r.in, int64(size))
	}
	if err != nil || kind == 0 {
		return 0, "", badBundle("its records are unreadable: %w", errors.Join(err, wire.ErrMalformed))
	}
	return kind, text.String(), nil
}

func (r *records) inventory() (inventory, error) {
	kind, record, err := r.next()
	if err == nil && kind != inventoryRecord {
		err = badBundle("it has no inventory")
	}
	if err != nil {
		return inventory{}, err
	}
	return decodeBundled(record, inventoryFields)
}

func decodeBundled[T any](record string, fields func(*wire.Codec, *T)) (T, error) {
	v, err := wire.Decode(record, fields)
	if err != nil {
		err = badBundle("%w", err)
	}
	return v, err
}
