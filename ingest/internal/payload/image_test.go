package payload_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/testdata/rig"
)

func sample(extra map[string]string) rig.Payload {
	p := rig.Payload{
		Version: "4.30.1", Arch: "arm64", Created: time.Date(2030, 2, 3, 4, 5, 6, 0, time.UTC), Errata: "https://example.com/errata/7",
		Images: []rig.Component{
			{Name: "web", Source: "https://example.com/acme/web", Commit: strings.Repeat("1", 40), Versions: "engine=1.2.3"},
			{Name: "base"},
		},
		Extra: map[string][]byte{},
	}
	for name, content := range extra {
		p.Extra[name] = []byte(content)
	}
	return p
}

// withLayer returns the sample's image with one more layer.
func withLayer(blob []byte) v1.Image {
	return must(mutate.AppendLayers(sample(nil).Image(), static.NewLayer(blob, types.DockerLayer)))
}

func archive(prefix string, files map[string][]byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for name, content := range files {
		must(0, w.WriteHeader(&tar.Header{Name: prefix + name, Size: int64(len(content))}))
		must(w.Write(content))
	}
	must(0, w.Close())
	return out.Bytes()
}

func gzipped(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(content))
	must(0, w.Close())
	return out.Bytes()
}

func TestFromImage(t *testing.T) {
	p := sample(map[string]string{"b.yaml": "abc", "a.txt": ""})
	plain := archive("./release-manifests/", p.Files())
	for packing, blob := range map[string][]byte{"none": plain, "gzip": gzipped(plain), "zstd": must(zstd.NewWriter(nil)).EncodeAll(plain, nil)} {
		img := withLayer(blob)
		r := must(payload.FromImage(img))
		equal(t, packing, r.Summary, index.Summary{
			Version: p.Version, Arch: "arm64", Digest: must(img.Digest()).String(), Created: p.Created, Errata: p.Errata, Form: release.FormImage,
		})
		equal(t, packing, r.Files, []release.File{{Name: "a.txt", Sum: 0xe3b0c44298fc1c14}, {Name: "b.yaml", Sum: 0xba7816bf8f01cfea}})
		web := r.Images[0]
		equal(t, packing, rig.Component{Name: web.Name, Source: web.Source, Commit: web.Commit, Versions: web.Versions}, p.Images[0])
		equal(t, packing, r.Images[1].Digest(), p.Images[1].Digest())
	}
}

func TestMetadataWins(t *testing.T) {
	p := sample(map[string]string{"release-metadata": `{"version":" 4.30.2 ","metadata":{"release.openshift.io/architecture":"multi"}}`})
	equal(t, "image", must(payload.FromImage(p.Image())).Tag(), "4.30.2-multi")
	equal(t, "directory", must(payload.FromDir(os.DirFS(p.WriteDir(t.TempDir())))).Tag(), "4.30.2-multi")
}

func TestOnlyTheLastLayerIsReadAndItIsVerified(t *testing.T) {
	blob := archive("release-manifests/", sample(nil).Files())
	img := withLayer(blob)
	digest, _, err := v1.SHA256(bytes.NewReader(blob))
	rig.Must(t, err)
	holding := func(blobs map[v1.Hash][]byte) v1.Image {
		return must(partial.CompressedToImage(storedImage{must(img.RawManifest()), must(img.RawConfigFile()), blobs}))
	}
	equal(t, "IsRelease with no layer", must(payload.IsRelease(holding(nil))), true)
	equal(t, "with one layer", must(payload.FromImage(holding(map[v1.Hash][]byte{digest: blob}))).Version, "4.30.1")
	for what, damaged := range map[string][]byte{
		"altered":  bytes.ReplaceAll(blob, []byte("4.30.1"), []byte("4.30.9")),
		"cut":      blob[:700],
		"extended": append(bytes.Clone(blob), make([]byte, 1<<16)...),
	} {
		_, err := payload.FromImage(holding(map[v1.Hash][]byte{digest: damaged}))
		failsWith(t, what, err, "damaged")
	}
}

func TestOtherImagesAndDirectories(t *testing.T) {
	equal(t, "IsRelease", must(payload.IsRelease(empty.Image)), false)
	_, noLayers := payload.FromImage(empty.Image)
	_, noReferences := payload.FromImage(withLayer(archive("elsewhere/", sample(nil).Files())))
	_, otherDir := payload.FromDir(fstest.MapFS{"a.yaml": {}})
	for i, err := range []error{noLayers, noReferences, otherDir} {
		if !errors.Is(err, payload.ErrNotRelease) {
			t.Errorf("case %d: got %v, want ErrNotRelease", i, err)
		}
	}
}

func TestFromDirAgreesWithFromImage(t *testing.T) {
	p := sample(map[string]string{"featureGate-a.yaml": "status: {featureGates: [{enabled: [{name: A}]}]}"})
	want := must(payload.FromImage(p.Image()))
	want.Form, want.Arch, want.Digest, want.Config = release.FormManifests, "", "", nil
	for _, name := range []string{"image-references", "release-metadata"} {
		p.Extra[name] = []byte(powerShell(string(p.Files()[name])))
	}
	equal(t, "release", must(payload.FromDir(os.DirFS(p.WriteDir(t.TempDir())))), want)
}

func TestGates(t *testing.T) {
	const include = "include.release.openshift.io/"
	gate := func(annotations, set, enabled, disabled string) string {
		return fmt.Sprintf("metadata:\n  annotations: {%s}\nspec: {featureSet: %q}\nstatus:\n  featureGates:\n  - enabled: [%s]\n    disabled: [%s]\n",
			annotations, set, enabled, disabled)
	}
	r := must(payload.FromImage(sample(map[string]string{
		"1_featureGate-old.yaml":    gate(include+"ibm-cloud-managed: x", "Preview", "{name: Old}", ""),
		"2_featureGate-new.yaml":    gate(include+"ibm-cloud-managed: x, "+include+`single-node-developer: "false"`, "Preview", "{name: Z}, {name: B}", ""),
		"3_featureGate-all.yaml":    gate("", "", "{name: A}, {name: C}", "{name: C}"),
		"4_featureGate-custom.yaml": gate("", "CustomNoUpgrade", "{name: A}", ""),
		"5_featureGate-notes.txt":   "not: [a manifest",
		"0000_50_tests_test-reporting.yaml": `{"spec":{"testsForFeatureGates":[` +
			`{"featureGate":"Z","tests":[{"testName":"a"},{"testName":"b"}]},{"featureGate":"A"},{"featureGate":"Z"}]}}`,
	}).Image()))
	equal(t, "gates", r.Gates, []release.GateSet{
		{FeatureSet: "Default", Enabled: []string{"A"}, Disabled: []string{"C"}},
		{Profile: "Hypershift", FeatureSet: "Preview", Enabled: []string{"B", "Z"}},
	})
	equal(t, "tests", r.GateTests, []release.GateTests{{Gate: "A"}, {Gate: "Z", Tests: 2}})

	_, err := payload.FromImage(sample(map[string]string{"featureGate-a.yaml": "not: [a manifest"}).Image())
	failsWith(t, "a damaged gate", err, "featureGate-a.yaml")
}

func TestLayerLimits(t *testing.T) {
	// A header alone is enough to claim a size, and gzip members concatenate.
	claim := func(name string, size int64) []byte {
		var out bytes.Buffer
		rig.Must(t, tar.NewWriter(&out).WriteHeader(&tar.Header{Name: name, Size: size}))
		return gzipped(out.Bytes())
	}
	zeros := bytes.Repeat(gzipped(make([]byte, 1<<20)), 300)
	many := maps.Clone(sample(nil).Files())
	for i := range 20_000 {
		many[fmt.Sprint(i)] = nil
	}
	for cause, blob := range map[string][]byte{
		"big.yaml is larger than the limit":    append(claim("release-manifests/big.yaml", 300<<20), zeros...),
		"its content is larger than the limit": append(claim("elsewhere", 300<<20), zeros...),
		"more files than the limit":            archive("release-manifests/", many),
	} {
		_, err := payload.FromImage(withLayer(blob))
		failsWith(t, "layer", err, cause)
	}
	_, err := payload.Text(io.LimitReader(must(gzip.NewReader(bytes.NewReader(zeros))), 65<<20))
	failsWith(t, "text", err, "larger than the limit")
}
