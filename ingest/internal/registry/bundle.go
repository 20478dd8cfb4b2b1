package registry

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/klauspost/compress/gzip"
)

const (
	// MaxBundleBytes limits a bundle that is pulled, and the layer that holds it.
	MaxBundleBytes = 4 << 30

	bundleFile  = "reldex.bundle"
	bundleLabel = "io.reldex.bundle"
	tarBlock    = 512
)

// ErrNotBundle means that an image was not made by [Client.Push].
var ErrNotBundle = errors.New("the image is not a reldex bundle")

// Push stores a file as an ordinary image with one layer, and returns its digest,
// which depends only on the file's content. Mirrors do not apply.
func (c *Client) Push(ctx context.Context, ref, path string) (digest string, err error) {
	parsed, err := c.parseReference(ref)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	image, err := bundleImage(file)
	if err != nil {
		return "", err
	}
	s, err := c.newSession(parsed.Context(), lazyKeychain(c.keys))
	if err != nil {
		return "", err
	}
	err = c.http.Retry(ctx, func(ctx context.Context) error {
		pusher, err := remote.NewPusher(s.options()...) // anew, as one remembers its failures
		if err != nil {
			return err
		}
		return pusher.Push(ctx, parsed, image)
	})
	if err != nil {
		return "", c.explain(parsed.Context(), err)
	}
	hash, err := image.Digest()
	return hash.String(), err
}

// bundleImage returns an image that reads file whenever it needs its layer.
func bundleImage(file *os.File) (v1.Image, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size, epoch := info.Size(), time.Unix(0, 0).UTC()
	var header bytes.Buffer
	if err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: bundleFile, Mode: 0o644, Size: size, ModTime: epoch}); err != nil {
		return nil, err
	}
	// An archive pads its file to a whole block, and ends with two empty ones.
	trailer := make([]byte, -size&(tarBlock-1)+2*tarBlock)
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(bytes.NewReader(header.Bytes()), io.NewSectionReader(file, 0, size), bytes.NewReader(trailer))), nil
	})
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: "amd64", Created: v1.Time{Time: epoch}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Labels: map[string]string{bundleLabel: bundleFile}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: epoch}, CreatedBy: "reldex export"}})
}

// Pull writes the file that Push stored to w. The layer waits in a temporary
// file until it is verified, so w never sees bytes that were tampered with.
func (c *Client) Pull(ctx context.Context, ref string, w io.Writer) error {
	parsed, err := c.parseReference(ref)
	if err != nil {
		return err
	}
	layer, err := os.CreateTemp("", "reldex-layer-")
	if err != nil {
		return err
	}
	defer os.Remove(layer.Name())
	defer layer.Close()
	var size int64
	err = c.fromAny(ctx, parsed.Context(), c.retried(func(ctx context.Context, s *session) error {
		blob, err := c.findBundle(ctx, s, parsed)
		if err != nil {
			return err
		}
		size = blob.Size
		return s.copyBlob(ctx, io.NewOffsetWriter(layer, 0), blob, MaxBundleBytes)
	}))
	if err != nil {
		return err
	}
	return unpackBundle(w, io.NewSectionReader(layer, 0, size))
}

// findBundle returns the layer of an image that is labelled as a bundle.
func (c *Client) findBundle(ctx context.Context, s *session, ref name.Reference) (layer v1.Descriptor, err error) {
	raw, err := s.get(ctx, ref)
	if err != nil {
		return layer, err
	}
	if raw.MediaType.IsIndex() {
		return layer, ErrNotBundle
	}
	m, err := s.resolve(ctx, raw, c.platform)
	if err != nil {
		return layer, err
	}
	if len(m.Layers) != 1 {
		return layer, ErrNotBundle
	}
	text, err := s.readBlob(ctx, m.Config, MaxConfigBytes)
	if err != nil {
		return layer, err
	}
	if config, err := v1.ParseConfigFile(bytes.NewReader(text)); err != nil || config.Config.Labels[bundleLabel] == "" {
		return layer, ErrNotBundle
	}
	return m.Layers[0], nil
}

func unpackBundle(w io.Writer, layer io.Reader) error {
	plain, err := gzip.NewReader(layer)
	if err != nil {
		return fmt.Errorf("%w: its layer is not in gzip", ErrNotBundle)
	}
	archive := tar.NewReader(plain)
	header, err := archive.Next()
	if err != nil || header.Name != bundleFile || header.Typeflag != tar.TypeReg {
		return fmt.Errorf("%w: its layer does not begin with %s", ErrNotBundle, bundleFile)
	}
	if header.Size > MaxBundleBytes {
		return fmt.Errorf("the bundle is %w: the limit is %d MiB", ErrTooLarge, MaxBundleBytes>>20)
	}
	_, err = io.Copy(w, archive)
	return err
}
