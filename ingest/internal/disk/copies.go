package disk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// ociLayout recognises an OCI image layout.
func ociLayout(dir place) (*store, error) {
	hasImages := dir.join("index.json").isFile() && dir.join("blobs").isDir()
	if !hasImages && !dir.join("oci-layout").isFile() {
		return nil, nil
	}
	var list manifest
	content, err := dir.join("index.json").read()
	if err == nil {
		err = json.Unmarshal(content, &list)
	}
	if err != nil {
		return nil, fmt.Errorf("the OCI layout's index.json is missing, cut off or damaged: %w", err)
	}
	s := &store{copied: true, places: func(digest v1.Hash) []place {
		return []place{dir.join("blobs", digest.Algorithm, digest.Hex)}
	}}
	for i, desc := range list.Manifests {
		ref := desc.Annotations["org.opencontainers.image.ref.name"]
		im := copiedImage(dir, i, cmp.Or(desc.Annotations["io.containerd.image.name"], ref))
		im.digest, im.aliases = desc.Digest, append(im.aliases, ref)
		s.images = append(s.images, im)
	}
	return s, nil
}

// skopeoDir recognises what skopeo's dir: transport writes.
func skopeoDir(dir place) (*store, error) {
	if version, _ := dir.join("version").read(); !bytes.HasPrefix(version, []byte("Directory Transport Version")) {
		return nil, nil
	}
	content, err := dir.join("manifest.json").read()
	if err != nil {
		return nil, fmt.Errorf("the image's manifest.json: %w", err)
	}
	s := &store{copied: true, places: func(digest v1.Hash) []place {
		return []place{dir.join(digest.Hex), dir.join(digest.Hex + ".manifest.json")}
	}}
	im := copiedImage(dir, 0, "")
	im.digest = digestOf(content)
	s.name(im.digest, dir.join("manifest.json"))
	s.images = []listed{im}
	return s, nil
}

// savedImage is an entry of a docker archive's manifest.json, which names files.
type savedImage struct {
	Config   string
	RepoTags []string
	Layers   []string
}

// dockerArchive recognises what `docker save` writes. That has no manifests.
func dockerArchive(dir place) (*store, error) {
	var saved []savedImage
	content, _ := dir.join("manifest.json").read()
	_ = json.Unmarshal(content, &saved) // any other file leaves it empty
	if len(saved) == 0 || saved[0].Config == "" {
		return nil, nil
	}
	s := &store{made: map[v1.Hash][]byte{}}
	for i, entry := range saved {
		im := copiedImage(dir, i, entry.RepoTags...)
		raw, err := s.makeManifest(dir, entry)
		if err != nil {
			return nil, fmt.Errorf("image %d of the docker archive: %w", i, err)
		}
		im.digest = digestOf(raw)
		s.made[im.digest], s.images = raw, append(s.images, im)
	}
	return s, nil
}

// makeManifest describes a saved image, and files its blobs by their digests. A
// file is named for its digest, but for a layer.tar, which is not compressed and
// so has the digest that the configuration gives.
func (s *store) makeManifest(dir place, saved savedImage) ([]byte, error) {
	content, err := dir.join(saved.Config).read()
	if err != nil {
		return nil, fmt.Errorf("configuration %.100q: %w", saved.Config, err)
	}
	var config struct{ RootFS v1.RootFS }
	if err := json.Unmarshal(content, &config); err != nil || len(config.RootFS.DiffIDs) != len(saved.Layers) {
		return nil, fmt.Errorf("configuration %.100q does not describe the image's layers", saved.Config)
	}
	describe := func(name string, kind types.MediaType, otherwise v1.Hash) v1.Descriptor {
		digest, ok := digestInName(name)
		if !ok {
			digest = otherwise
		}
		s.name(digest, dir.join(name))
		size, _ := dir.join(name).size() // only the last layer has to be there
		return v1.Descriptor{MediaType: kind, Digest: digest, Size: size}
	}
	m := manifest{MediaType: types.DockerManifestSchema2, Config: describe(saved.Config, types.DockerConfigJSON, digestOf(content))}
	for i, name := range saved.Layers {
		m.Layers = append(m.Layers, describe(name, types.DockerUncompressedLayer, config.RootFS.DiffIDs[i]))
	}
	return json.Marshal(m)
}

// copiedImage names the image at a position in a layout, given the references
// that it has there: tags or whole pull specs. Somebody chose to copy each such
// image, so none may be absent without a word.
func copiedImage(dir place, position int, references ...string) listed {
	im := listed{name: dir.name, aliases: []string{"@" + strconv.Itoa(position)}, expected: true}
	for _, ref := range references {
		short := strings.TrimPrefix(strings.TrimPrefix(ref, "docker.io/"), "library/")
		im.aliases = append(im.aliases, ref, short, strings.TrimSuffix(short, ":latest"))
	}
	if len(references) > 0 && references[0] != "" {
		ref := references[0]
		im.name, im.tag = dir.name+":"+ref, ref[strings.LastIndexByte(ref, ':')+1:]
		if strings.Contains(ref, "/") {
			im.location = ref
		}
	}
	return im
}
