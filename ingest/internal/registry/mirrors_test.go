package registry

import (
	"fmt"
	"slices"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

const mirrorSets = `---
kind: ImageDigestMirrorSet
spec:
  imageDigestMirrors:
  - source: source.test/ocp
    mirrors: [wide.test/ocp]
  - source: source.test/ocp/release
    mirrors: [first.test/images, second.test:5000/images]
  - source: sealed.test
    mirrors: [first.test/sealed]
    mirrorSourcePolicy: NeverContactSource
  - source: "*.many.test"
    mirrors: [first.test/many]
---
---
{"kind": "List", "items": [{"kind": "ImageContentSourcePolicy", "spec": {"repositoryDigestMirrors": [
  {"source": "source.test/ocp/release", "mirrors": ["first.test/images", "third.test/images"]}]}}]}
`

func TestPlaces(t *testing.T) {
	set, err := loadMirrors([]string{tempFile(t, asWindows(mirrorSets))})
	rig.Must(t, err)
	for repository, want := range map[string][]string{
		"source.test/ocp/release":   {"first.test/images", "second.test:5000/images", "third.test/images", "wide.test/ocp/release", "source.test/ocp/release"},
		"source.test/ocp/release-2": {"wide.test/ocp/release-2", "source.test/ocp/release-2"},
		"source.test/ocpx":          {"source.test/ocpx"},
		"sealed.test/a/b":           {"first.test/sealed/a/b"},
		"eu.many.test/a":            {"first.test/many/a", "eu.many.test/a"},
	} {
		if got := set.places(repository); !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", repository, got, want)
		}
	}
}

func TestMirrorsComeFirst(t *testing.T) {
	traffic := new(rig.Traffic)
	source, mirror := rig.ServeRegistry(t, traffic.Watch(rig.RegistryHandler())), rig.ServeRegistry(t, rig.RegistryHandler())
	image := newRelease("4.17.1", "")
	mirror.Push(t, "images:mirrored", image)
	unmirrored := source.Push(t, "release:other", newRelease("4.17.2", ""))
	traffic.Take()
	withPolicy := func(policy string) *Client {
		return newClient(t, Options{MirrorFiles: []string{tempFile(t, fmt.Appendf(nil,
			"spec: {imageDigestMirrors: [{source: '%s/release', mirrors: ['%s/empty', '%[2]s/images'], mirrorSourcePolicy: %s}]}",
			source.Host, mirror.Host, policy))}})
	}

	c := withPolicy("AllowContactingSource")
	expectRelease(t, c, source.Host+"/release:mirrored", "4.17.1")
	expectRelease(t, c, source.Host+"/release@"+digestOf(t, image), "4.17.1")
	if tags, err := c.Tags(t.Context(), source.Host+"/release"); !slices.Equal(tags, []string{"mirrored"}) {
		t.Errorf("tags: %q, %v", tags, err)
	}
	expectError(t, releaseError(t, withPolicy("NeverContactSource"), unmirrored), "mirror "+mirror.Host+"/empty", "mirror "+mirror.Host+"/images")
	if requests := traffic.Take(); len(requests) > 0 {
		t.Errorf("the source was asked: %q", requests)
	}
	expectRelease(t, c, unmirrored, "4.17.2")
}

func FuzzMirrors(f *testing.F) {
	f.Add([]byte(mirrorSets))
	f.Fuzz(func(t *testing.T, text []byte) {
		rules, _ := parseMirrors(text)
		places := mirrorSet(rules).places("source.test/ocp/release")
		if len(slices.Compact(slices.Sorted(slices.Values(places)))) != len(places) {
			t.Errorf("a place is tried twice: %q", places)
		}
	})
}
