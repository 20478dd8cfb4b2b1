package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// MaxConfigBytes limits an image's configuration.
const MaxConfigBytes = 8 << 20

// ErrTooLarge means that a limit was passed.
var ErrTooLarge = errors.New("too large")

// errSchema1 is for docker's first manifest, which names no configuration. A registry
// that converts an image to it changes the digest.
var errSchema1 = errors.New("the image has a schema 1 manifest, which is obsolete and cannot be read: take the release from a registry that serves schema 2 or OCI")

// manifest is the manifest of one image in a repository.
type manifest struct {
	*v1.Manifest
	raw        *remote.Descriptor
	listDigest string // of the list that it was chosen from, if any
}

// get fetches the manifest or list with ref's tag or digest, though the session may
// be with a mirror. The library verifies a digest.
func (s *session) get(ctx context.Context, ref name.Reference) (*remote.Descriptor, error) {
	if _, ok := ref.(name.Digest); ok {
		return s.puller.Get(ctx, s.repo.Digest(ref.Identifier()))
	}
	return s.puller.Get(ctx, s.repo.Tag(ref.Identifier()))
}

// digestOf returns the digest that the registry states for a reference, or "" if it
// does not say. Then [session.get] finds the digest, or the reason why there is none.
func (s *session) digestOf(ctx context.Context, ref name.Reference) string {
	if _, ok := ref.(name.Digest); ok {
		return ref.Identifier()
	}
	stated, err := s.puller.Head(ctx, s.repo.Tag(ref.Identifier()))
	if err != nil {
		return ""
	}
	return stated.Digest.String()
}

// resolve returns the manifest that raw is, or the one that it lists for the platform.
func (s *session) resolve(ctx context.Context, raw *remote.Descriptor, platform *regexp.Regexp) (*manifest, error) {
	m := &manifest{raw: raw}
	if raw.MediaType.IsIndex() {
		chosen, err := choose(raw.Manifest, platform)
		if err != nil {
			return nil, err
		}
		m.listDigest = raw.Digest.String()
		if m.raw, err = s.puller.Get(ctx, s.repo.Digest(chosen.String())); err != nil {
			return nil, err
		}
	}
	var err error
	if m.Manifest, err = v1.ParseManifest(bytes.NewReader(m.raw.Manifest)); err != nil {
		return nil, fmt.Errorf("image manifest: %w", err)
	}
	if m.SchemaVersion == 1 {
		return nil, errSchema1
	}
	return m, nil
}

// choose returns the one image of a manifest list that the platform filter matches.
func choose(text []byte, filter *regexp.Regexp) (v1.Hash, error) {
	list, err := v1.ParseIndexManifest(bytes.NewReader(text))
	if err != nil {
		return v1.Hash{}, fmt.Errorf("manifest list: %w", err)
	}
	var offered []string
	var matches []v1.Hash
	for _, image := range list.Manifests {
		if p := image.Platform; p != nil && p.OS != "unknown" { // that is an attestation
			platform := path.Join(p.OS, p.Architecture, p.Variant)
			offered = append(offered, platform)
			if filter.MatchString(platform) {
				matches = append(matches, image.Digest)
			}
		}
	}
	if len(matches) != 1 {
		return v1.Hash{}, fmt.Errorf("the platform %q matches %d images of the manifest list, not one: it offers %s",
			filter, len(matches), strings.Join(offered, ", "))
	}
	return matches[0], nil
}

// copyBlob writes a blob to w, and succeeds only if it has its size and digest.
// A blob is never sought at the foreign URLs that a manifest may give.
func (s *session) copyBlob(ctx context.Context, w io.Writer, blob v1.Descriptor, limit int64) error {
	if blob.Size < 0 || blob.Size > limit {
		return fmt.Errorf("blob %s is %w: the limit is %d MiB", blob.Digest, ErrTooLarge, limit>>20)
	}
	layer, err := s.puller.Layer(ctx, s.repo.Digest(blob.Digest.String()))
	if err != nil {
		return err
	}
	body, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer body.Close()
	// The digest is checked at the end of the body, so reading must go that far.
	n, err := io.Copy(w, io.LimitReader(body, blob.Size+1))
	if err != nil {
		return fmt.Errorf("blob %s: %w", blob.Digest, err)
	}
	if n != blob.Size {
		return fmt.Errorf("blob %s does not have the size that the manifest gives", blob.Digest)
	}
	return nil
}

func (s *session) readBlob(ctx context.Context, blob v1.Descriptor, limit int64) ([]byte, error) {
	var content bytes.Buffer
	err := s.copyBlob(ctx, &content, blob, limit)
	return content.Bytes(), err
}
