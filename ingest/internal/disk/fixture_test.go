package disk

import (
	"archive/tar"
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/testdata/rig"
)

const (
	storage     = "docker/registry/v2/"
	releaseRepo = "openshift/release-images"
)

func sample(version, arch string) rig.Payload {
	return rig.Payload{Version: version, Arch: arch, Images: []rig.Component{
		{Name: "anvil", Source: "https://git.example.com/acme/anvil", Commit: strings.Repeat("a", 40)},
	}}
}

// must returns the result of a call that cannot fail unless the test is wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func digest(img interface{ Digest() (v1.Hash, error) }) string { return must(img.Digest()).String() }

func lastLayer(img v1.Image) v1.Hash {
	layers := must(img.Manifest()).Layers
	return layers[len(layers)-1].Digest
}

// component returns an image that is no release.
func component() v1.Image {
	return must(mutate.Config(sample("0.0.1", "").Image(), v1.Config{}))
}

// list returns a manifest list.
func list(images ...v1.Image) v1.ImageIndex {
	all := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, img := range images {
		platform := must(img.ConfigFile()).Platform()
		all = mutate.AppendManifests(all, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return all
}

// files is a tree by slash-separated path. Content that begins with "-> " is a link.
type files map[string]string

// blobs returns an image's manifest, configuration and layers.
func blobs(img v1.Image) map[v1.Hash]string {
	all := map[v1.Hash]string{
		must(img.Digest()):     string(must(img.RawManifest())),
		must(img.ConfigName()): string(must(img.RawConfigFile())),
	}
	for _, layer := range must(img.Layers()) {
		all[must(layer.Digest())] = string(must(io.ReadAll(must(layer.Compressed()))))
	}
	return all
}

func blobPath(h v1.Hash) string { return storage + "blobs/sha256/" + h.Hex[:2] + "/" + h.Hex + "/data" }

// cached adds an image as a registry stores it.
func (f files) cached(repo, tag string, img v1.Image) files {
	for h, content := range blobs(img) {
		f[blobPath(h)] = content
	}
	return f.linked(repo, tag, must(img.Digest()))
}

func (f files) linked(repo, tag string, h v1.Hash) files {
	manifests := storage + "repositories/" + repo + "/_manifests/"
	f[manifests+"revisions/sha256/"+h.Hex+"/link"] = h.String()
	if tag != "" {
		f[manifests+"tags/"+tag+"/current/link"] = h.String()
	}
	return f
}

// mirrored adds an image as oc and oc-mirror v1 do, with its blobs in blobDir.
func (f files) mirrored(repo, blobDir, tag string, img v1.Image) files {
	for h, content := range blobs(img) {
		if h == must(img.Digest()) {
			f["v2/"+repo+"/manifests/"+h.String()] = content
		} else {
			f[blobDir+"/"+h.String()] = content
		}
	}
	f["v2/"+repo+"/manifests/"+tag] = "-> " + digest(img)
	return f
}

// held adds a release's files and signature to a working directory.
func (f files) held(tag string, p rig.Payload, signed v1.Hash) files {
	for name, content := range p.Files() {
		f["working-dir/hold-release/ocp-release/"+tag+"/release-manifests/"+name] = string(content)
	}
	f["working-dir/signatures/"+tag+"-sha256-"+signed.Hex] = "a signature"
	return f
}

// without returns the files whose paths do not hold part.
func (f files) without(part string) files {
	rest := maps.Clone(f)
	maps.DeleteFunc(rest, func(name, _ string) bool { return strings.Contains(name, part) })
	return rest
}

// write returns a new directory with the files.
func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		if runtime.GOOS == "windows" {
			name = strings.ReplaceAll(name, ":", "-")
		}
		name = filepath.Join(dir, name)
		rig.Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			rig.Must(t, os.Symlink(target, name))
		} else {
			rig.Must(t, os.WriteFile(name, []byte(content), 0o644))
		}
	}
	return dir
}

// tar returns an archive of the files.
func (f files) tar() string {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &tar.Header{Name: name, Size: int64(len(f[name]))}
		if target, ok := strings.CutPrefix(f[name], "-> "); ok {
			header = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		}
		must(0, w.WriteHeader(header))
		must(io.WriteString(w, f[name][:header.Size]))
	}
	must(0, w.Close())
	return archive.String()
}

// save returns the path of a new file.
func save(t *testing.T, name, content string) string {
	t.Helper()
	return filepath.Join(files{name: content}.write(t), name)
}

func readAll(t *testing.T, source string, o Options) (found []Found, err error) {
	err = Read(t.Context(), source, o, func(f Found) { found = append(found, f) })
	return found, err
}

// only returns the one release that a source must hold, having checked it against
// the payload and the digest.
func only(t *testing.T, source string, o Options, p rig.Payload, digest string) *index.Release {
	t.Helper()
	found, err := readAll(t, source, o)
	if err != nil || len(found) != 1 || found[0].Release == nil {
		t.Fatalf("%s: found %+v, %v; want one release", source, found, err)
	}
	got, want := found[0].Release, must(payload.FromImage(p.Image()))
	if diff := cmp.Diff(want.Images, got.Images); diff != "" || got.Version != p.Version || got.Digest != digest {
		t.Errorf("%s: got %s with digest %q, want %s with %q\n%s", source, got.Version, got.Digest, p.Version, digest, diff)
	}
	return got
}

// fails checks that a source, or the one release in it, fails with a message.
func fails(t *testing.T, source string, o Options, message string) {
	t.Helper()
	found, err := readAll(t, source, o)
	if len(found) == 1 && err == nil {
		found, err = nil, found[0].Err
	}
	if len(found) > 0 || err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("%s: found %+v, %v; want only an error with %q", source, found, err, message)
	}
}
