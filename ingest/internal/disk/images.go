package disk

import (
	"context"
	"errors"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest/internal/payload"
)

// store reads the releases among a store's images.
func (r *reader) store(ctx context.Context, s *store) error {
	if r.inStore != nil {
		r.inStore(s)
		return ctx.Err()
	}
	for _, im := range r.wanted(ctx, s) {
		if ctx.Err() != nil {
			break
		}
		err := r.image(s, im)
		if err == nil {
			continue
		}
		if carried := CarriedBy(err); carried != nil {
			r.yield(Found{Name: im.name, Carried: carried})
			continue
		}
		f := failure{Found: Found{Name: im.name, Err: err}, digest: im.digest.String()}
		if errors.Is(err, errAbsent) {
			f.tag = usualTag(im.tag)
		}
		if r.reference == "" && s.onlyLists(im) {
			f.Err, f.PassedOver = nil, errOnlyListed
		}
		r.failures = append(r.failures, f)
	}
	return ctx.Err()
}

// wanted returns the images to look at, each once: under a release's tag if it has
// one, else under any tag. An untagged image of a list is reached through the list.
func (r *reader) wanted(ctx context.Context, s *store) (images []listed) {
	rank := func(im listed) int {
		switch {
		case usualTag(im.tag) != "":
			return 0
		case im.tag != "":
			return 1
		}
		return 2
	}
	slices.SortStableFunc(s.images, func(a, b listed) int { return rank(a) - rank(b) })

	seen, inList := map[v1.Hash]bool{}, map[v1.Hash]bool{}
	for _, im := range s.images {
		if r.reference != "" {
			if r.reference != im.tag && r.reference != im.digest.String() && !slices.Contains(im.aliases, r.reference) {
				continue
			}
			im.expected = true
		}
		if seen[im.digest] || ctx.Err() != nil {
			continue
		}
		seen[im.digest], images = true, append(images, im)
		if m, err := s.manifest(im.digest); err == nil {
			for _, child := range m.Manifests {
				inList[child.Digest] = true
			}
		}
	}
	return slices.DeleteFunc(images, func(im listed) bool { return im.tag == "" && inList[im.digest] })
}

// image yields an image if it is a release that has not been yielded.
func (r *reader) image(s *store, im listed) error {
	digest, tag := im.digest.String(), usualTag(im.tag)
	if r.taken[digest] == release.FormImage || r.isKnown(im.name, digest) {
		r.take(release.FormImage, digest, tag)
		return nil
	}
	m, list, err := r.resolve(s, im.digest)
	if errors.Is(err, errAbsent) && !im.expected {
		return nil // a mirror need not hold all of the images that are no releases
	}
	if errors.Is(err, errSchema1) && !im.expected {
		r.passOver(im.name, err)
		return nil
	}
	if m == nil {
		return err
	}
	if list == nil || !r.isKnown(im.name, m.digest.String()) {
		release, err := s.release(m, list)
		if err != nil {
			return err
		}
		release.Location = im.location
		r.yield(Found{Name: im.name, Release: release})
	}
	r.take(release.FormImage, digest, tag, m.digest.String())
	return nil
}

// resolve returns the manifest of the release that a digest stands for, and the
// list that it was chosen from, if any. It returns none for any other image.
func (r *reader) resolve(s *store, digest v1.Hash) (m, list *manifest, err error) {
	if m, err = s.manifest(digest); err != nil {
		return nil, nil, err
	}
	var notChosen error
	if len(m.Manifests) > 0 {
		list = m
		digest, notChosen = s.choose(list, r.platform)
		if errors.Is(notChosen, errAbsent) {
			return nil, nil, notChosen
		}
		if m, err = s.manifest(digest); err != nil {
			return nil, nil, err
		}
	}
	if !m.isImage() {
		return nil, nil, nil
	}
	img, err := s.image(m)
	if err != nil {
		return nil, nil, err
	}
	if ok, err := payload.IsRelease(img); !ok {
		return nil, nil, err
	}
	if notChosen != nil {
		return nil, nil, notChosen
	}
	return m, list, nil
}

// release reads a release image, with those of its digests that can be trusted.
func (s *store) release(m, list *manifest) (*index.Release, error) {
	img, err := s.image(m)
	if err != nil {
		return nil, err
	}
	release, err := payload.FromImage(img)
	if err != nil {
		return nil, err
	}
	switch {
	case s.made != nil, s.copied && m.mayBeConverted(img):
		release.Digest = ""
	case list == nil:
	case !s.copied, list.MediaType == types.DockerManifestList:
		release.ListDigest = list.digest.String()
	}
	return release, nil
}

// usualTag returns a release's tag in its one spelling, or "" for any other tag.
func usualTag(tag string) string {
	version, arch, _ := release.ParseTag(tag)
	return index.Summary{Version: version, Arch: arch}.Tag()
}
