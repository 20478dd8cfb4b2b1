package disk

import (
	"context"
	"errors"
	"regexp"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// ErrNoImage means that a layout does not have an image's manifest.
var ErrNoImage = errors.New("the image is not there")

// An Opener returns the image with a digest. If that is a manifest list's, platform chooses
// as [Options.Platform] does. It is safe for concurrent use.
type Opener func(digest, platform string) (v1.Image, error)

// Components calls use for each layout of images in a source. The opener and its images are
// good only during the call. What is wrong with the source is for [Read] to say.
func Components(ctx context.Context, source, dir string, use func(Opener)) {
	r, err := newReader(Options{}, func(Found) {})
	if err != nil {
		return
	}
	r.inStore = func(s *store) { use(s.component) }
	_ = r.source(ctx, locate(source, dir))
}

func (s *store) component(digest, platform string) (v1.Image, error) {
	hash, err := v1.NewHash(digest)
	if err != nil {
		return nil, err
	}
	m, err := s.manifest(hash)
	if errors.Is(err, errAbsent) {
		return nil, ErrNoImage
	}
	if err == nil && len(m.Manifests) > 0 {
		m, err = s.chosenManifest(m, platform)
	}
	if err != nil {
		return nil, err
	}
	return s.image(m)
}

func (s *store) chosenManifest(list *manifest, platform string) (_ *manifest, err error) {
	var filter *regexp.Regexp
	if platform != "" {
		if filter, err = regexp.Compile(platform); err != nil {
			return nil, err
		}
	}
	chosen, err := s.choose(list, filter)
	if err != nil {
		return nil, err
	}
	return s.manifest(chosen)
}
