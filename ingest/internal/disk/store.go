package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// A store is a layout of images: what it lists, and blobs by their digests.
type store struct {
	images []listed
	places func(v1.Hash) []place // where a blob may be; nil if only named has any
	named  map[v1.Hash]place     // the blobs that are filed under other names
	made   map[v1.Hash][]byte    // manifests made up for a layout that has none
	copied bool                  // its writer rewrites manifests as it sees fit
	shared bool                  // its list of images is that of a cache, which other mirrors fill too
}

// listed is an image, or a list of images, that a store names.
type listed struct {
	digest   v1.Hash
	name     string   // for messages
	tag      string   // empty if it is only filed by digest
	aliases  []string // other references that select it
	location string   // its pull spec, if the layout tells one
	expected bool     // its name or place says that it is a release, so its absence matters
}

var (
	errAbsent     = errors.New("is absent: the copy is incomplete, a segment is missing, or an earlier archive holds it")
	errOnlyListed = errors.New("it is listed with none of its blobs, so it belongs to another mirror, a segment is missing, or an earlier archive holds it")
	errSchema1    = errors.New("its manifest is of Docker's schema 1, which reldex does not read: copy the image again as schema 2 (skopeo's --format v2s2)")
)

// onlyLists reports whether the store has an image's name and not even its manifest.
// oc-mirror v2 puts the names of its whole cache into each archive.
func (s *store) onlyLists(im listed) bool {
	_, err := s.find(im.digest)
	return s.shared && err != nil
}

// name files a blob that is not where its digest would put it.
func (s *store) name(digest v1.Hash, at place) {
	if s.named == nil {
		s.named = map[v1.Hash]place{}
	}
	s.named[digest] = at
}

func (s *store) find(digest v1.Hash) (place, error) {
	if s.places != nil {
		for _, at := range s.places(digest) {
			if at.isFile() {
				return at, nil
			}
		}
	}
	if at, ok := s.named[digest]; ok && at.isFile() {
		return at, nil
	}
	return place{}, fmt.Errorf("blob %s %w", digest, errAbsent)
}

// read returns a manifest or a configuration, which must match its digest.
func (s *store) read(digest v1.Hash) ([]byte, error) {
	if content, ok := s.made[digest]; ok {
		return content, nil
	}
	at, err := s.find(digest)
	if err != nil {
		return nil, err
	}
	content, err := at.read()
	if err != nil {
		return nil, fmt.Errorf("blob %s: %w", digest, err)
	}
	if isSchema1(content) { // whose digest leaves out its signatures
		return nil, errSchema1
	}
	if digestOf(content) != digest {
		return nil, fmt.Errorf("blob %s does not match its digest: it is cut off or damaged", digest)
	}
	return content, nil
}

func digestOf(content []byte) v1.Hash {
	digest, _, _ := v1.SHA256(bytes.NewReader(content)) // only reading can fail
	return digest
}

// digestInName returns the digest that a file is named for, as sha256:HEX,
// sha256-HEX or HEX, with or without extensions.
func digestInName(name string) (digest v1.Hash, ok bool) {
	name, _, _ = strings.Cut(path.Base(strings.ReplaceAll(name, `\`, "/")), ".")
	if rest, prefixed := strings.CutPrefix(name, "sha256"); prefixed && rest != "" {
		name = rest[1:]
	}
	digest, err := v1.NewHash("sha256:" + name)
	return digest, err == nil
}

// storedImage is the least that makes a [v1.Image].
type storedImage struct {
	*manifest
	store  *store
	config []byte
}

// image returns the image of a manifest, having read its configuration.
func (s *store) image(m *manifest) (v1.Image, error) {
	config, err := s.read(m.Config.Digest)
	if err != nil {
		return nil, err
	}
	return partial.CompressedToImage(storedImage{m, s, config})
}

func (im storedImage) RawManifest() ([]byte, error)        { return im.raw, nil }
func (im storedImage) RawConfigFile() ([]byte, error)      { return im.config, nil }
func (im storedImage) MediaType() (types.MediaType, error) { return im.manifest.MediaType, nil }

func (im storedImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	for _, layer := range im.Layers {
		if layer.Digest == digest {
			return storedLayer{im.store, layer}, nil
		}
	}
	return nil, fmt.Errorf("the image has no layer %s", digest)
}

type storedLayer struct {
	store *store
	desc  v1.Descriptor
}

func (l storedLayer) Digest() (v1.Hash, error)            { return l.desc.Digest, nil }
func (l storedLayer) Size() (int64, error)                { return l.desc.Size, nil }
func (l storedLayer) MediaType() (types.MediaType, error) { return l.desc.MediaType, nil }

func (l storedLayer) Compressed() (io.ReadCloser, error) {
	at, err := l.store.find(l.desc.Digest)
	if err != nil {
		return nil, err
	}
	f, _, err := at.open()
	return f, err
}
