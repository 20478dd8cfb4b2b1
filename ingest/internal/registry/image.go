package registry

import (
	"cmp"
	"context"
	"regexp"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

// Image calls use with the image at a reference, whose blobs are downloaded and verified as
// they are read. platform chooses from a manifest list, as [Options.Platform] does. After a
// temporary failure, or one at a mirror, use is called again.
func (c *Client) Image(ctx context.Context, ref, platform string, use func(v1.Image) error) error {
	parsed, err := c.parseReference(ref)
	if err != nil {
		return err
	}
	filter, err := regexp.Compile(cmp.Or(platform, DefaultPlatform))
	if err != nil {
		return err
	}
	return c.fromAny(ctx, parsed.Context(), c.retried(func(ctx context.Context, s *session) error {
		raw, err := s.get(ctx, parsed)
		if err != nil {
			return err
		}
		m, err := s.resolve(ctx, raw, filter)
		if err != nil {
			return err
		}
		image, err := partial.CompressedToImage(lazyImage{
			releaseImage: &releaseImage{manifest: m},
			readConfig:   sync.OnceValues(func() ([]byte, error) { return s.readBlob(ctx, m.Config, MaxConfigBytes) }),
			openLayer:    func(digest v1.Hash) (v1.Layer, error) { return s.puller.Layer(ctx, s.repo.Digest(digest.String())) },
		})
		if err != nil {
			return err
		}
		return use(image)
	}))
}

// lazyImage has its manifest in memory, and asks for a blob when it is needed.
type lazyImage struct {
	*releaseImage
	readConfig func() ([]byte, error)
	openLayer  func(v1.Hash) (v1.Layer, error)
}

func (im lazyImage) RawConfigFile() ([]byte, error) { return im.readConfig() }

func (im lazyImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	return im.openLayer(digest)
}
