package index_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/testdata/indexed"
)

func TestRecordsCompleteEachOther(t *testing.T) {
	rel := func(form release.Form, arch, digest, build string) *index.Release {
		return &index.Release{
			Summary: index.Summary{Version: "4.1.0", Form: form, Arch: arch, Digest: digest},
			Images:  []index.Image{{Name: "app", PullSpec: "example.com/app@sha256:" + build}},
		}
	}
	image, listed := rel(release.FormImage, "amd64", "sha256:a", "1"), rel(release.FormImage, "multi", "sha256:a", "1")
	listed.ListDigest = "sha256:list"
	for name, test := range map[string]struct {
		records []*index.Release
		want    []index.Summary
	}{
		"an image completes its files": {[]*index.Release{rel(index.FormReferences, "", "", "1"), image}, []index.Summary{image.Summary}},
		"two halves make a whole": {
			[]*index.Release{rel(release.FormManifests, "", "", "1"), rel(release.FormInfo, "amd64", "sha256:a", "1")}, []index.Summary{image.Summary},
		},
		"a changelog has a list's digest": {[]*index.Release{rel(release.FormChangelog, "", "sha256:list", "1"), listed}, []index.Summary{listed.Summary}},
		"two architectures": {
			[]*index.Release{image, rel(release.FormImage, "arm64", "", "1")},
			[]index.Summary{image.Summary, rel(release.FormImage, "arm64", "", "1").Summary},
		},
		"two digests": {
			[]*index.Release{image, rel(release.FormImage, "amd64", "sha256:b", "1")},
			[]index.Summary{image.Summary, rel(release.FormImage, "amd64", "sha256:b", "1").Summary},
		},
		"other images": {
			[]*index.Release{rel(index.FormReferences, "", "", "2"), image},
			[]index.Summary{rel(index.FormReferences, "", "", "2").Summary, image.Summary},
		},
	} {
		for range 2 { // in either order
			slices.Reverse(test.records)
			dir := t.TempDir()
			for i, record := range slices.Concat(test.records, test.records) {
				indexed.Write(t, dir, func(w *index.Writer) error {
					outcome, err := w.AddRelease(record)
					if i >= len(test.records) && outcome != release.Known {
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

func TestANewerReadingReplacesOneThatItContradicts(t *testing.T) {
	for name, summary := range map[string]index.Summary{
		"with a digest": {Version: "4.1.0", Form: release.FormListing, Digest: "sha256:a"},
		"without":       {Version: "4.1.0", Form: release.FormListing, Created: time.Unix(1e9, 0).UTC()},
	} {
		app, db := index.Image{Name: "app", Source: tangled, Commit: "1"}, index.Image{Name: "db", Source: tangled, Commit: "2"}
		dir := t.TempDir()
		read := func(images ...index.Image) {
			indexed.Write(t, dir, addRelease(&index.Release{Summary: summary, Images: images}))
		}
		read(app)
		misread := indexed.Export(t, dir, index.ExportOptions{})
		read(app, db)
		read(index.Image{Name: "app", PullSpec: "sha256:1"}, index.Image{Name: "db", PullSpec: "sha256:2"})
		read(index.Image{Name: "app", PullSpec: "example.com/app@sha256:1"}, index.Image{Name: "db"})

		site := t.TempDir()
		for _, bundle := range [][]byte{misread, indexed.Export(t, dir, since(misread)), misread} {
			mustImport(t, site, bundle)
		}
		app.PullSpec, db.PullSpec = "example.com/app@sha256:1", "sha256:2"
		for _, dir := range []string{dir, site} {
			ix := indexed.Open(t, dir)
			r, err := ix.Release(0)
			if err != nil || len(ix.Releases()) != 1 || !reflect.DeepEqual(r.Images, []index.Image{app, db}) {
				t.Errorf("%s: %d releases, the first with %v, %v", name, len(ix.Releases()), r.Images, err)
			}
		}
	}
}
