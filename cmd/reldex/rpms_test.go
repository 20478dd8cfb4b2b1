package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/reldex/reldex/testdata/rig"
)

// systemImages returns an operating system in each form, and the one layer of each that need be read.
func systemImages(t *testing.T) (images []v1.Image, needed []v1.Layer) {
	kernel, podman := rig.Package{"kernel", "0", "5.14.0", "1.el9_4", "noarch"}, rig.Package{"podman", "4", "5.2", "1.el9", "noarch"}
	newer, core := rig.Package{"kernel", "0", "5.14.0", "2.el9_4", "noarch"}, rig.Package{"kernel-core", "0", "5.14.0", "2.el9_4", "noarch"}
	old := rig.Layer(rig.LayerFile{Name: "var/lib/rpm/rpmdb.sqlite", Content: rig.RPMDatabase(t, kernel, podman)})
	database := rig.RPMDatabase(t, newer, core)
	derived := rig.Layer(rig.LayerFile{Name: "./var/lib/rpm/rpmdb.sqlite", Content: database})
	const object = "sysroot/ostree/repo/objects/ab/cd.file"
	ostree := rig.Layer(rig.LayerFile{Name: object, Content: database}, rig.LayerFile{Name: "usr/share/rpm/rpmdb.sqlite", Link: object})
	metadata := metadataLayer(t, podman, newer)
	chunk := mutate.Addendum{Layer: rig.Layer(rig.LayerFile{Name: "usr/bin/podman"}), Annotations: map[string]string{"ostree.components": "podman"}}

	for _, layers := range [][]mutate.Addendum{{{Layer: old}}, {{Layer: old}, {Layer: derived}}, {{Layer: old}, {Layer: metadata}}, {{Layer: ostree}, chunk}} {
		images = append(images, systemImage(t, layers[len(layers)-1].Layer == metadata, layers...))
	}
	return append(images, images[3]), []v1.Layer{old, derived, metadata, ostree}
}

func systemImage(t *testing.T, endsInMetadata bool, layers ...mutate.Addendum) v1.Image {
	labels := map[string]string{"io.openshift.metalayer": fmt.Sprint(endsInMetadata)}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{Labels: labels}})
	rig.Must(t, err)
	image, err = mutate.Append(image, layers...)
	rig.Must(t, err)
	return image
}

func metadataLayer(t *testing.T, packages ...rig.Package) v1.Layer {
	text, err := json.Marshal(map[string][]rig.Package{"rpmdb.pkglist": packages})
	rig.Must(t, err)
	return rig.Layer(rig.LayerFile{Name: "usr/share/openshift/base/meta.json", Content: text})
}

func digestOf(t *testing.T, it interface{ Digest() (v1.Hash, error) }) string {
	digest, err := it.Digest()
	rig.Must(t, err)
	return digest.String()
}

func TestRPMsMatchOC(t *testing.T) {
	rig.Program(t, "oc")
	traffic, index, cache := new(rig.Traffic), t.TempDir(), t.TempDir()
	registry := rig.ServeRegistry(t, traffic.Watch(rig.RegistryHandler()))
	images, needed := systemImages(t)
	var refs []string
	for n, image := range images {
		registry.Push(t, fmt.Sprint("components:", n), image)
		system := rig.Component{Name: "rhel-coreos", Versions: "machine-os=9.4.0", PullSpec: registry.Host + "/components@" + digestOf(t, image)}
		payload := rig.Payload{Version: fmt.Sprint("4.16.", n), Images: []rig.Component{system}}
		refs = append(refs, registry.Push(t, "release:"+payload.Version+"-x86_64", payload.Image()))
	}
	blobsRead := func(args ...string) []string {
		traffic.Take()
		reldex(t, 0, index, args...)
		return slices.DeleteFunc(traffic.Take(), func(request string) bool { return !strings.Contains(request, "/components/blobs/") })
	}
	blobsRead("backfill", registry.Host+"/release")
	reldex(t, 1, index, "info", "4.16.0", "--rpmdb")
	if got := blobsRead("backfill", registry.Host+"/release", "--rpms"); len(got) != 2*len(needed) {
		t.Errorf("it read other blobs than a configuration and one layer of each image: %q", got)
	}
	if got := blobsRead("backfill", registry.Host+"/release", "--rpms"); len(got) > 0 {
		t.Errorf("it read %q again", got)
	}

	for n, ref := range refs {
		for _, args := range [][]string{{ref, "--rpmdb"}, {refs[(n+1)%len(refs)], ref, "--rpmdb-diff"}} {
			for _, format := range []string{"", "json"} {
				args := append([]string{"info", "--insecure", "--rpmdb-cache", cache, "-o", format}, args...)
				same(t, fmt.Sprint(args), reldex(t, 0, index, args...), output(t, 0, rig.OC(t, append([]string{"adm", "release"}, args...)...)))
			}
		}
	}

	want := reldex(t, 0, index, "info", refs[3], "--rpmdb")
	mirror, mirrored := t.TempDir(), t.TempDir()
	output(t, 0, rig.OC(t, "image", "mirror", "--insecure", "--dir", mirror, refs[3]+"=file://release:4.16.3-x86_64", registry.Host+"/components:3=file://parts:os"))
	reldex(t, 0, mirrored, "ingest", "--offline", "--rpms", mirror)
	same(t, "from a mirror on disk", reldex(t, 0, mirrored, "info", "4.16.3", "--rpmdb"), want)

	// This release names a repository that does not exist, which a mirror set replaces.
	system := rig.Component{Name: "os", Versions: "machine-os=9.4.0", PullSpec: registry.Host + "/gone@" + digestOf(t, images[3])}
	payload, set := rig.Payload{Version: "4.17.0", Images: []rig.Component{system}}.WriteDir(t.TempDir()), filepath.Join(cache, "idms.yaml")
	rig.Must(t, os.WriteFile(set, fmt.Appendf(nil, "kind: ImageDigestMirrorSet\nspec: {imageDigestMirrors: [{source: '%s/gone', mirrors: ['%[1]s/components']}]}\n", registry.Host), 0o644))
	other := t.TempDir()
	reldex(t, 3, other, "ingest", "--rpms", payload)
	reldex(t, 0, other, "ingest", "--rpms", "--idms-file", set, payload)
	same(t, "through a mirror set", reldex(t, 0, other, "info", "4.17.0", "--rpmdb"), want)
}
