// Package contents finds the Go programs and the RPMs in an image. [ReadLayer] streams one
// layer, and [Overlay] lays what was found in an image's layers over each other.
//
// No layer is unpacked to a tree, and nothing in it is run. Only the executable or the
// database at hand is copied to a temporary file, for those are read out of order.
package contents

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index/fact"
)

const bufferSize = 256 << 10

// CheckLimits refuses an image whose manifest shows that it is past a limit.
func CheckLimits(manifest *v1.Manifest) error {
	if len(manifest.Layers) > maxLayers {
		return errTooMany("layers", maxLayers)
	}
	for _, layer := range manifest.Layers {
		if layer.Size > maxLayerSize {
			return errTooLarge("layer "+layer.Digest.String(), maxLayerSize)
		}
	}
	return nil
}

// ReadLayer reads a layer's blob, which must match its descriptor, in one pass.
func ReadLayer(ctx context.Context, blob io.Reader, described v1.Descriptor, tempDir string) (*fact.Layer, error) {
	hash, err := v1.Hasher(described.Digest.Algorithm)
	if err != nil {
		return nil, err
	}
	source := &stickyReader{ctx: ctx, from: io.LimitReader(blob, described.Size+1)}
	packed := bufio.NewReaderSize(io.TeeReader(source, hash), bufferSize)

	// One goroutine decompresses while this one looks at the files.
	unpacked, pipe := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		pipe.CloseWithError(decompress(pipe, packed))
	}()
	files := newLayerFiles(tempDir)
	defer files.close()
	archiveErr := files.readArchive(bufio.NewReaderSize(unpacked, bufferSize))
	unpacked.Close()
	<-done

	// The digest covers what follows the archive's end too. If it is wrong, that explains
	// whatever went wrong in unpacking.
	if _, err := io.Copy(io.Discard, packed); err != nil {
		return nil, err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != described.Digest.Hex {
		return nil, fmt.Errorf("it is damaged or cut off: its content has the digest %s:%s", described.Digest.Algorithm, sum)
	}
	if archiveErr != nil {
		return nil, archiveErr
	}
	layer := files.finish()
	layer.Digest = described.Digest.String()
	return layer, nil
}

// A stickyReader ends with its context, and repeats its first error. So a broken connection
// is still known as one after a decompressor has called it a broken file.
type stickyReader struct {
	ctx  context.Context
	from io.Reader
	err  error
}

func (r *stickyReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err == nil {
		n, r.err = r.from.Read(p)
	}
	return n, r.err
}

// decompress goes by a layer's first bytes, for media types are often wrong.
func decompress(to io.Writer, packed *bufio.Reader) (err error) {
	var from io.Reader = packed
	switch magic, _ := packed.Peek(4); { // the next read repeats an error
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		if from, err = gzip.NewReader(packed); err != nil {
			return err
		}
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		from = decoder
	}
	buffered := bufio.NewWriterSize(to, bufferSize)
	size, err := buffered.ReadFrom(io.LimitReader(from, maxUnpackedSize+1))
	switch {
	case err != nil:
		return err
	case size > maxUnpackedSize:
		return errTooLarge("its content", maxUnpackedSize)
	}
	return buffered.Flush()
}

func (l *layerFiles) readArchive(content io.Reader) error {
	archive := tar.NewReader(content)
	for range maxLayerFiles + 1 {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // no path is ever written to
			return err
		}
		if err := l.add(header, archive); err != nil {
			return fmt.Errorf("%.200q: %w", header.Name, err)
		}
	}
	return errTooMany("files", maxLayerFiles)
}
