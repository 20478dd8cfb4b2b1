package disk

import (
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/testdata/rig"
)

const tag = "4.90.1-x86_64"

func TestCopiedTags(t *testing.T) {
	p := sample("4.90.1", "")
	img := p.Image()
	for how, link := range map[string]string{
		"broken":    "-> /gone/v2/r/manifests/" + digest(img),
		"flattened": string(must(img.RawManifest())),
		"as text":   digest(img) + "\n",
	} {
		t.Run(how, func(t *testing.T) {
			tree := files{}
			for name, content := range (files{}).mirrored("r", "v2/r/blobs", "alias", img) {
				tree[strings.Replace(name, "sha256:", "sha256-", 1)] = content
			}
			tree["v2/r/manifests/"+tag] = link
			dir := tree.write(t)
			only(t, "file://r:"+tag, Options{Dir: dir}, p, digest(img))
			only(t, "file://r:alias", Options{Dir: dir}, p, digest(img))
			if got := only(t, dir, Options{}, p, digest(img)); got.Location != "file://r:"+tag {
				t.Errorf("location %q", got.Location)
			}
		})
	}
}

func TestOCMirrorV1(t *testing.T) {
	p := sample("4.90.1", "")
	img := p.Image()
	all := files{"publish/.metadata.json": "{}"}.mirrored(releaseRepo, "blobs", tag, img)
	all.mirrored("openshift/release", "blobs", tag+"-anvil", component())
	all["v2/acme/operator/manifests/v1.2.3"] = "-> sha256:" + strings.Repeat("0", 64)

	only(t, save(t, "mirror_seq1_000000.tar", all.tar()), Options{}, p, digest(img))
	only(t, all.write(t), Options{}, p, digest(img))
	split := files{"mirror_seq1_000000.tar": all.without("v2/").tar(), "mirror_seq1_000001.tar": all.without("blobs/").tar()}
	only(t, split.write(t), Options{}, p, digest(img))
	fails(t, split.without("000000").write(t), Options{}, "a segment is missing")
}

func TestOCMirrorV2(t *testing.T) {
	p := sample("4.90.1", "")
	img := p.Image()
	all := files{}.cached(releaseRepo, tag, img).cached("openshift/release", tag+"-anvil", component()).
		linked("acme/operator", "v1.2.3", digestOf(nil)).held(tag, p, must(img.Digest())).
		without(lastLayer(component()).Hex)
	split := files{"mirror_000001.tar": all.without("/blobs/").tar(), "mirror_000002.tar": all.without("/repositories/").tar()}.write(t)

	for name, c := range map[string]struct {
		source string
		form   release.Form
	}{
		"archive":           {save(t, "mirror_000001.tar", all.tar()), release.FormImage},
		"segments":          {split, release.FormImage},
		"one segment":       {filepath.Join(split, "mirror_000002.tar"), release.FormImage},
		"cache":             {all.without("working-dir").write(t), release.FormImage},
		"untagged":          {all.without("working-dir").without("/tags/").write(t), release.FormImage},
		"no blobs":          {save(t, "later.tar", all.without("/blobs/").tar()), release.FormManifests},
		"no layer":          {save(t, "later.tar", all.without(lastLayer(img).Hex).tar()), release.FormManifests},
		"working directory": {filepath.Join(all.write(t), "working-dir"), release.FormManifests},
	} {
		t.Run(name, func(t *testing.T) {
			if got := only(t, c.source, Options{}, p, digest(img)); got.Form != c.form || got.Arch != "amd64" {
				t.Errorf("form %d and architecture %q", got.Form, got.Arch)
			}
			found, err := readAll(t, c.source, Options{Known: func(d string) bool { return d == digest(img) }})
			if err != nil || len(found) != 1 || !found[0].Known || found[0].Digest != digest(img) {
				t.Errorf("when known: found %+v, %v", found, err)
			}
		})
	}
	if _, err := readAll(t, all.without("working-dir").without("/blobs/").write(t), Options{}); !errors.Is(err, errOnlyListed) {
		t.Errorf("with nothing but the names: %v", err)
	}
	fails(t, all.without("working-dir").without(lastLayer(img).Hex).write(t), Options{}, "an earlier archive holds it")
}

func TestAReleaseThatIsOnlyListedIsPassedOver(t *testing.T) {
	archive := files{}.cached(releaseRepo, tag, sample("4.90.1", "").Image()).linked(releaseRepo, "4.89.7-x86_64", digestOf(nil))
	found, err := readAll(t, save(t, "mirror_000001.tar", archive.tar()), Options{})
	if err != nil || len(found) != 2 || found[0].Release == nil || found[1].Err != nil || !errors.Is(found[1].PassedOver, errOnlyListed) {
		t.Errorf("found %+v, %v", found, err)
	}
}

func TestSchema1IsNamed(t *testing.T) {
	const unsigned = `{"schemaVersion": 1, "fsLayers": [{"blobSum": "sha256:0"}]`
	for _, manifest := range []string{unsigned + "}", unsigned + `, "signatures": [{}]}`} {
		h := digestOf([]byte(unsigned + "}"))
		fails(t, files{blobPath(h): manifest}.linked(releaseRepo, tag, h).write(t), Options{}, "schema 1")
		fails(t, files{blobPath(h): manifest}.linked("some/image", "latest", h).write(t), Options{}, "schema 1")
		fails(t, files{"version": "Directory Transport Version: 1.1", "manifest.json": manifest}.write(t), Options{}, "schema 1")
	}
}

func TestWorkingDirDigests(t *testing.T) {
	p := sample("4.90.1", "")
	signed := must(p.Image().Digest())
	converted := mutate.MediaType(p.Image(), types.OCIManifestSchema1)
	const copyDir = "working-dir/release-images/ocp-release/" + tag
	all := files{
		copyDir + "/oci-layout": "{}",
		copyDir + "/index.json": `{"manifests": [{"digest": "` + digest(converted) + `"}]}`,
	}.held(tag, p, signed)
	for h, content := range blobs(converted) {
		all[copyDir+"/blobs/sha256/"+h.Hex] = content
	}
	only(t, all.write(t), Options{}, p, signed.String())
	only(t, all.without("hold-release").write(t), Options{}, p, signed.String())
	only(t, all.without("signatures").write(t), Options{}, p, "")
	only(t, filepath.Join(all.write(t), copyDir), Options{}, p, "")
	only(t, maps.Clone(all).held(tag, p, digestOf(nil)).write(t), Options{}, p, "")

	if got := only(t, files{}.held("4.90.1-multi", p, signed).write(t), Options{}, p, ""); got.ListDigest != signed.String() {
		t.Errorf("list digest %q", got.ListDigest)
	}
}

func TestManifestList(t *testing.T) {
	amd, arm, power := sample("4.90.1", "amd64"), sample("4.90.1", "arm64"), sample("4.90.1", "ppc64le")
	multi := list(arm.Image(), amd.Image(), power.Image())
	cache := func(present ...rig.Payload) string {
		h := must(multi.Digest())
		tree := files{blobPath(h): string(must(multi.RawManifest()))}.linked(releaseRepo, "4.90.1-multi", h)
		for _, p := range present {
			tree.cached(releaseRepo, "", p.Image())
		}
		return tree.write(t)
	}
	if got := only(t, cache(amd, arm, power), Options{}, amd, digest(amd.Image())); got.ListDigest != digest(multi) {
		t.Errorf("list digest %q", got.ListDigest)
	}
	only(t, cache(amd, arm, power), Options{Platform: "linux/ppc.*"}, power, digest(power.Image()))
	only(t, cache(arm), Options{}, arm, digest(arm.Image()))
	fails(t, cache(arm, power), Options{}, "linux/arm64, linux/ppc64le")
	fails(t, cache(arm), Options{Platform: "s390x"}, "--filter-by-os")
	fails(t, cache(arm), Options{Platform: "("}, "platform filter")
}

func TestDamagedBlobs(t *testing.T) {
	img, other := sample("4.90.1", "").Image(), sample("4.90.2", "").Image()
	for _, h := range []v1.Hash{must(img.Digest()), must(img.ConfigName()), lastLayer(img)} {
		tree := files{}.cached(releaseRepo, tag, img).cached(releaseRepo, "4.90.2-x86_64", other)
		tree[blobPath(h)] += " "
		found, err := readAll(t, tree.write(t), Options{})
		if err != nil || len(found) != 2 || found[0].Release.Version != "4.90.2" ||
			!strings.HasSuffix(found[1].Name, tag) || !strings.Contains(found[1].Err.Error(), "damaged") {
			t.Errorf("found %+v, %v", found, err)
		}
	}
}
