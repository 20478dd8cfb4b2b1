package disk

import (
	"context"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Images calls use with each image of a source that has one of some digests, as often as
// the source holds it. The image is good only during the call. What is wrong with the
// source is for [Read] to say.
func Images(ctx context.Context, source string, o Options, digests []string, use func(digest string, image v1.Image)) {
	r, err := newReader(o, func(Found) {})
	if err != nil {
		return
	}
	r.inStore = func(s *store) {
		for _, digest := range digests {
			if image, err := r.component(s, digest); err == nil {
				use(digest, image)
			}
		}
	}
	_ = r.source(ctx, locate(source, o.Dir))
}

// component returns the image with a digest, or the one for the platform if that is a list's.
func (r *reader) component(s *store, digest string) (v1.Image, error) {
	hash, err := v1.NewHash(digest)
	if err != nil {
		return nil, err
	}
	m, err := s.manifest(hash)
	if err == nil && len(m.Manifests) > 0 {
		if hash, err = s.choose(m, r.platform); err == nil {
			m, err = s.manifest(hash)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.image(m)
}
