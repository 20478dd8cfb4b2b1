package registry

import (
	"context"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

// Image calls use with the image at a reference, whose layers are downloaded and verified
// as they are read. After a temporary failure, or one at a mirror, use is called again.
func (c *Client) Image(ctx context.Context, ref string, use func(v1.Image) error) error {
	parsed, err := c.parseReference(ref)
	if err != nil {
		return err
	}
	return c.fromAny(ctx, parsed.Context(), c.retried(func(ctx context.Context, s *session) error {
		raw, err := s.get(ctx, parsed)
		if err != nil {
			return err
		}
		m, err := c.resolve(ctx, s, raw)
		if err != nil {
			return err
		}
		config, err := s.readBlob(ctx, m.Config, MaxConfigBytes)
		if err != nil {
			return err
		}
		image, err := partial.CompressedToImage(lazyImage{&releaseImage{manifest: m, config: config}, func(digest v1.Hash) (v1.Layer, error) {
			return s.puller.Layer(ctx, s.repo.Digest(digest.String()))
		}})
		if err != nil {
			return err
		}
		return use(image)
	}))
}

// lazyImage has its manifest and configuration in memory, and asks for a layer when it is needed.
type lazyImage struct {
	*releaseImage
	open func(v1.Hash) (v1.Layer, error)
}

func (im lazyImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	return im.open(digest)
}
