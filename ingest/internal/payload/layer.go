package payload

import (
	"archive/tar"
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const manifestsDir = "release-manifests/"

// readLayer reads the files of release-manifests/ in one pass over a layer.
func readLayer(img v1.Image, desc v1.Descriptor) (*manifests, error) {
	if desc.Size > maxLayerSize {
		return nil, errTooLarge("it", maxLayerSize)
	}
	hash, err := v1.Hasher(desc.Digest.Algorithm)
	if err != nil {
		return nil, err
	}
	layer, err := img.LayerByDigest(desc.Digest)
	if err != nil {
		return nil, err
	}
	blob, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer blob.Close()

	packed := bufio.NewReader(io.TeeReader(limit(blob, "it", maxLayerSize), hash))
	files, unpackErr := unpack(packed)
	// The digest covers what follows the archive's end too. If it is wrong, that
	// explains whatever went wrong in unpacking.
	if _, err := io.Copy(io.Discard, packed); err != nil {
		return nil, err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != desc.Digest.Hex {
		return nil, fmt.Errorf("it is damaged or cut off: its content has the digest %s:%s", desc.Digest.Algorithm, sum)
	}
	return files, unpackErr
}

// unpack goes by a layer's first bytes, for media types are often wrong.
func unpack(packed *bufio.Reader) (*manifests, error) {
	magic, err := packed.Peek(4)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		r, err := gzip.NewReader(packed)
		if err != nil {
			return nil, err
		}
		return readArchive(r)
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		r, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxLayerSize/2))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return readArchive(r)
	}
	return readArchive(packed)
}

func readArchive(r io.Reader) (*manifests, error) {
	archive := tar.NewReader(limit(r, "its content", maxLayerSize))
	files := newManifests(false)
	for range maxFiles + 1 {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		name, ok := strings.CutPrefix(path.Clean("/" + header.Name)[1:], manifestsDir)
		if !ok || header.Typeflag != tar.TypeReg {
			continue
		}
		if err := files.add(name, header.Size, archive); err != nil {
			return nil, err
		}
	}
	return nil, errTooMany("files", maxFiles)
}
