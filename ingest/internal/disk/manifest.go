package disk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// A manifest describes an image or, if it has Manifests, a list of images.
type manifest struct {
	MediaType types.MediaType `json:"mediaType"`
	Config    v1.Descriptor   `json:"config"`
	Layers    []v1.Descriptor `json:"layers"`
	Manifests []v1.Descriptor `json:"manifests,omitempty"`

	raw    []byte
	digest v1.Hash
}

func (s *store) manifest(digest v1.Hash) (*manifest, error) {
	raw, err := s.read(digest)
	if err != nil {
		return nil, err
	}
	m := &manifest{raw: raw, digest: digest}
	if err := json.Unmarshal(raw, m); err != nil {
		return nil, fmt.Errorf("manifest %s: %w", digest, err)
	}
	return m, nil
}

func isSchema1(content []byte) bool {
	var m struct{ FSLayers []struct{} }
	return bytes.Contains(content, []byte(`"fsLayers"`)) && json.Unmarshal(content, &m) == nil && len(m.FSLayers) > 0
}

// isImage tells an image from a list, a chart, a signature or another artifact.
func (m *manifest) isImage() bool {
	return m.Config.MediaType == types.DockerConfigJSON || m.Config.MediaType == types.OCIConfigJSON
}

// mayBeConverted reports whether a tool that copied the image may have written
// this manifest, whose digest would then be one that no cluster knows. Releases
// are published in Docker's format, with compressed layers; a conversion to OCI's
// leaves no trace, so that format is never trusted.
func (m *manifest) mayBeConverted(img v1.Image) bool {
	config, err := img.ConfigFile()
	return err != nil || m.MediaType != types.DockerManifestSchema2 ||
		slices.Contains(config.RootFS.DiffIDs, m.Layers[len(m.Layers)-1].Digest)
}

func isWanted(name string, platform *regexp.Regexp) bool {
	if platform == nil {
		return strings.HasPrefix(name, "linux/amd64")
	}
	return platform.MatchString(name)
}

// choose picks an image from those of a list that the store has. If none is the
// one wanted, it returns another of them along with the error.
func (s *store) choose(list *manifest, platform *regexp.Regexp) (v1.Hash, error) {
	var present []v1.Hash
	var names []string
	for _, child := range list.Manifests {
		name := "no platform"
		if child.Platform != nil {
			name = child.Platform.String()
		}
		if _, err := s.find(child.Digest); err != nil || name == "unknown/unknown" { // an attestation
			continue
		}
		if isWanted(name, platform) {
			return child.Digest, nil
		}
		present, names = append(present, child.Digest), append(names, name)
	}
	switch {
	case len(present) == 0:
		return v1.Hash{}, fmt.Errorf("each image of the list %s %w", list.digest, errAbsent)
	case len(present) == 1 && platform == nil:
		return present[0], nil
	}
	return present[0], fmt.Errorf("it has images for %s: choose one with --filter-by-os", strings.Join(names, ", "))
}
