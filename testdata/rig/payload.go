package rig

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// Payload describes a release. Its methods panic if the disk fails.
type Payload struct {
	Version  string
	Arch     string // amd64 if empty
	Created  time.Time
	Errata   string
	Previous []string // the versions that can update to it
	Images   []Component
	Extra    map[string][]byte // more files of release-manifests/, by name
}

// Component is an image of a release. Its digest follows from its fields.
type Component struct {
	Name, Source, Commit string
	Versions             string
	Build                int    // another number makes it a rebuild
	PullSpec             string // of a real image, by digest
}

// Digest returns the image's digest.
func (c Component) Digest() string {
	if _, digest, isReal := strings.Cut(c.PullSpec, "@"); isReal {
		return digest
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "{%s %s %s %s %d}", c.Name, c.Source, c.Commit, c.Versions, c.Build)))
}

func (p Payload) created() time.Time {
	if p.Created.IsZero() {
		return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return p.Created
}

// Files returns the files of release-manifests/, by name.
func (p Payload) Files() map[string][]byte {
	tags := []json.RawMessage{}
	for _, c := range p.Images {
		tags = append(tags, fmt.Appendf(nil, `{"name":%s,"annotations":{"io.openshift.build.commit.id":%s,`+
			`"io.openshift.build.source-location":%s,"io.openshift.build.versions":%s},`+
			`"from":{"kind":"DockerImage","name":%q}}`,
			toJSON(c.Name), toJSON(c.Commit), toJSON(c.Source), toJSON(c.Versions), cmp.Or(c.PullSpec, "registry.example.com/components@"+c.Digest())))
	}
	files := map[string][]byte{
		"image-references": fmt.Appendf(nil, `{"kind":"ImageStream","apiVersion":"image.openshift.io/v1",`+
			`"metadata":{"name":%s,"creationTimestamp":%s},"spec":{"tags":%s}}`, toJSON(p.Version), toJSON(p.created()), toJSON(tags)),
		"release-metadata": fmt.Appendf(nil, `{"kind":"cincinnati-metadata-v0","version":%s,"previous":%s,"metadata":{"url":%s}}`,
			toJSON(p.Version), toJSON(append([]string{}, p.Previous...)), toJSON(p.Errata)),
	}
	maps.Copy(files, p.Extra)
	return files
}

// WriteDir writes the files of release-manifests/ into dir, which it returns.
func (p Payload) WriteDir(dir string) string {
	check(os.MkdirAll(dir, 0o755))
	for name, content := range p.Files() {
		check(os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return dir
}

// Image returns the release image: a base layer, and one with the manifests.
func (p Payload) Image() v1.Image {
	files := map[string][]byte{}
	for name, content := range p.Files() {
		files["release-manifests/"+name] = content
	}
	config := &v1.ConfigFile{
		Architecture: p.Arch, OS: "linux", Created: v1.Time{Time: p.created()}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Labels: map[string]string{"io.openshift.release": p.Version}},
	}
	if p.Arch == "" {
		config.Architecture = "amd64"
	}
	image, err := mutate.ConfigFile(empty.Image, config)
	check(err)
	for _, content := range []map[string][]byte{{"etc/base": []byte("the base layer\n")}, files} {
		layer, err := crane.Layer(content)
		check(err)
		image, err = mutate.AppendLayers(image, layer)
		check(err)
	}
	return image
}

func toJSON[T string | time.Time | []string | []json.RawMessage](value T) []byte {
	text, err := json.Marshal(value)
	check(err)
	return text
}
