package index_test

import (
	"slices"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/indexed"
)

func TestRecordsCompleteEachOther(t *testing.T) {
	release := func(form index.Form, arch, digest, build string) *index.Release {
		return &index.Release{
			Summary: index.Summary{Version: "4.1.0", Form: form, Arch: arch, Digest: digest},
			Images:  []index.Image{{Name: "app", PullSpec: "example.com/app@sha256:" + build}},
		}
	}
	image, listed := release(index.FormImage, "amd64", "sha256:a", "1"), release(index.FormImage, "multi", "sha256:a", "1")
	listed.ListDigest = "sha256:list"
	for name, test := range map[string]struct {
		records []*index.Release
		want    []index.Summary
	}{
		"an image completes its files": {[]*index.Release{release(index.FormReferences, "", "", "1"), image}, []index.Summary{image.Summary}},
		"two halves make a whole": {
			[]*index.Release{release(index.FormManifests, "", "", "1"), release(index.FormInfo, "amd64", "sha256:a", "1")}, []index.Summary{image.Summary},
		},
		"a changelog has a list's digest": {[]*index.Release{release(index.FormChangelog, "", "sha256:list", "1"), listed}, []index.Summary{listed.Summary}},
		"two architectures": {
			[]*index.Release{image, release(index.FormImage, "arm64", "", "1")},
			[]index.Summary{image.Summary, release(index.FormImage, "arm64", "", "1").Summary},
		},
		"two digests": {
			[]*index.Release{image, release(index.FormImage, "amd64", "sha256:b", "1")},
			[]index.Summary{image.Summary, release(index.FormImage, "amd64", "sha256:b", "1").Summary},
		},
		"other images": {
			[]*index.Release{release(index.FormReferences, "", "", "2"), image},
			[]index.Summary{release(index.FormReferences, "", "", "2").Summary, image.Summary},
		},
	} {
		for range 2 { // in either order
			slices.Reverse(test.records)
			dir := t.TempDir()
			for i, record := range slices.Concat(test.records, test.records) {
				indexed.Write(t, dir, func(w *index.Writer) error {
					outcome, err := w.AddRelease(record)
					if i >= len(test.records) && outcome != index.Known {
						t.Errorf("%s: a repeat was %s", name, outcome)
					}
					return err
				})
			}
			if got := indexed.Open(t, dir).Releases(); !slices.Equal(got, test.want) {
				t.Errorf("%s: got %+v, want %+v", name, got, test.want)
			}
		}
	}
}
