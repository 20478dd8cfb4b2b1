package registry

import (
	"context"
	"errors"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
)

// MaxLayerBytes limits a release's last layer as it is downloaded. Real ones
// have one or two megabytes.
const MaxLayerBytes = 64 << 20

// ErrKnown means that a release was not downloaded, as the caller has it.
var ErrKnown = errors.New("already known")

// Release reads the release at a reference: its manifest, its configuration and
// its last layer, each verified. The Location is ref, even if a mirror served it.
//
// If known, which may be nil, reports true for the digest that ref leads to,
// whether a manifest's or a list's, Release stops there and returns [ErrKnown].
func (c *Client) Release(ctx context.Context, ref string, known func(digest string) bool) (*index.Release, error) {
	return c.release(ctx, ref, known, false)
}

// Recheck is [Client.Release] for a reference that is likely to be known. It first asks
// only where the tag leads, which downloads nothing. A known digest needs no request at all.
func (c *Client) Recheck(ctx context.Context, ref string, known func(digest string) bool) (*index.Release, error) {
	return c.release(ctx, ref, known, true)
}

func (c *Client) release(ctx context.Context, ref string, known func(digest string) bool, likelyKnown bool) (*index.Release, error) {
	parsed, err := c.parseReference(ref)
	if err != nil {
		return nil, err
	}
	var image *releaseImage
	err = c.fromAny(ctx, parsed.Context(), c.retried(func(ctx context.Context, s *session) error {
		if likelyKnown && known(s.digestOf(ctx, parsed)) {
			return nil
		}
		raw, err := s.get(ctx, parsed)
		if err != nil {
			return err
		}
		if known != nil && known(raw.Digest.String()) {
			return nil
		}
		m, err := s.resolve(ctx, raw, c.platform)
		if err != nil {
			return err
		}
		image, err = s.download(ctx, m)
		return err
	}))
	if err != nil {
		return nil, err
	} else if image == nil {
		return nil, ErrKnown
	}
	whole, err := partial.CompressedToImage(image)
	if err != nil {
		return nil, err
	}
	release, err := payload.FromImage(whole)
	if err != nil {
		return nil, err
	}
	release.Location, release.ListDigest = ref, image.manifest.listDigest
	return release, nil
}

// download gets all that is read of a release before any of it is parsed, so
// that a connection is held no longer than it must be.
func (s *session) download(ctx context.Context, m *manifest) (*releaseImage, error) {
	if len(m.Layers) == 0 {
		return nil, fmt.Errorf("%w: the image has no layers", payload.ErrNotRelease)
	}
	image := &releaseImage{manifest: m, last: m.Layers[len(m.Layers)-1]}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		image.config, err = s.readBlob(ctx, m.Config, MaxConfigBytes)
		return err
	})
	group.Go(func() (err error) {
		image.layer, err = s.readBlob(ctx, image.last, MaxLayerBytes)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return image, nil
}

// releaseImage is a [partial.CompressedImageCore] in memory, with one layer only.
type releaseImage struct {
	manifest      *manifest
	last          v1.Descriptor
	config, layer []byte
}

func (im *releaseImage) MediaType() (types.MediaType, error) { return im.manifest.raw.MediaType, nil }
func (im *releaseImage) RawManifest() ([]byte, error)        { return im.manifest.raw.Manifest, nil }
func (im *releaseImage) RawConfigFile() ([]byte, error)      { return im.config, nil }

func (im *releaseImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	if digest != im.last.Digest {
		return nil, fmt.Errorf("layer %s was not downloaded", digest)
	}
	return static.NewLayer(im.layer, im.last.MediaType), nil
}
