package info_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/info"
)

func newRelease(version string, form release.Form, images ...index.Image) *index.Release {
	return &index.Release{Summary: index.Summary{Version: version, Form: form}, Images: images}
}

func write(r *index.Release, o info.Options) (string, error) {
	var out strings.Builder
	err := info.Write(&out, r, o)
	return out.String(), err
}

func diff(t *testing.T, from, to *index.Release, o info.Options) string {
	t.Helper()
	var out strings.Builder
	if err := info.WriteDiff(&out, from, to, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestValidate(t *testing.T) {
	for _, o := range []info.Options{
		{Commits: true, PullSpecs: true}, {CommitURLs: true, ImageFor: "a"}, {ImageFor: "a", Output: "json"},
		{Output: "yaml"}, {Output: "jsonpath"}, {Output: "template="}, {Output: "jsonpath={.a"}, {Output: "go-template={{"},
	} {
		if o.Validate() == nil {
			t.Errorf("%+v is accepted", o)
		}
	}
}

func TestPartlyKnownRelease(t *testing.T) {
	r := newRelease("4.30.1", release.FormListing, index.Image{Name: "web", Source: "https://example.com/web", Commit: "c0ffee"})
	want := "Name: 4.30.1\n\nImages:\n  NAME REPO                    COMMIT \n  web  https://example.com/web c0ffee\n\n"
	if got, err := write(r, info.Options{}); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, o := range []info.Options{{PullSpecs: true}, {ImageFor: "web"}, {Output: "digest"}, {Output: "json"}, {Output: "jsonpath={.image}"}} {
		if got, err := write(r, o); got != "" || !errors.Is(err, info.ErrNotHeld) {
			t.Errorf("%+v: got %q, %v; want ErrNotHeld", o, got, err)
		}
	}
	if err := info.WriteDiff(&strings.Builder{}, r, newRelease("4.30.2", release.FormImage), info.Options{}); !errors.Is(err, info.ErrNotHeld) {
		t.Errorf("diff: got %v, want ErrNotHeld", err)
	}
	if _, err := write(newRelease("4.30.1", release.FormChangelog), info.Options{Output: "name"}); !errors.Is(err, info.ErrNotHeld) {
		t.Errorf("names from a changelog: got %v, want ErrNotHeld", err)
	}
}

func TestSummary(t *testing.T) {
	r := newRelease("4.30.1", release.FormImage, index.Image{Name: "web\x1b[2J", PullSpec: "example.com/web:1"}, index.Image{Name: "unpullable"})
	r.Digest, r.ListDigest, r.Location = "sha256:1", "sha256:2", "example.com:5000/release:4.30.1"
	r.Config = []byte(`{"created":"2030-01-02T03:04:05.6+01:00","os":"linux","architecture":"arm64"}`)
	r.Metadata = []byte(`{"version":"4.30.1","previous":["4.29.10","4.29.9"],"metadata":{"url":"u","empty":""}}`)
	r.Files = []release.File{{Name: "a.yaml"}, {Name: "b.json"}, {Name: "notes"}}
	want := `Name:           4.30.1
Digest:         sha256:2
Created:        2030-01-02T02:04:05Z
OS/Arch:        multi (linux/arm64)
Manifests:      2
Metadata files: 1

Pull From: example.com:5000/release@sha256:2

Release Metadata:
  Version:  4.30.1
  Upgrades: 4.29.9, 4.29.10
  Metadata:
    url: u

Images:
  NAME    DIGEST
  web�[2J example.com/web:1

`
	if got, err := write(r, info.Options{}); got != want || err != nil {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
	for _, o := range []info.Options{{ImageFor: "unpullable"}, {Output: "digest"}, {Output: "template=a{{index .image 99}}"}} {
		if got, err := write(r, o); got != "" || err == nil {
			t.Errorf("%+v: got %q, %v; want an error", o, got, err)
		}
	}
}

func TestDiffWithoutDigests(t *testing.T) {
	const repo = "https://github.com/acme/web"
	from := newRelease("4.30.0", index.FormReferences, index.Image{Name: "web", PullSpec: "a@sha256:1", Source: repo, Commit: "aa"})
	to := newRelease("4.30.1", release.FormManifests, index.Image{Name: "web", PullSpec: "a@sha256:2", Source: repo, Commit: "bb"})
	contains(t, diff(t, from, to, info.Options{Commits: true}), "Images Changed:\n  web "+repo+"/compare/aa...bb\n", "<unknown>")
	contains(t, diff(t, from, to, info.Options{Output: "json"}), `"changedManifests": null`)
	contains(t, diff(t, to, to, info.Options{}), "Releases are identical")

	from.Form, from.Files = release.FormManifests, []release.File{{Name: "a.yaml", Sum: 1}, {Name: "same.yaml", Sum: 2}}
	to.Files = from.Files[1:]
	compact := strings.Join(strings.Fields(diff(t, from, to, info.Options{Output: "json"})), "")
	contains(t, compact, `"changedManifests":{"a.yaml":{"filename":"a.yaml","from":"","to":null}}`)
}

func TestAges(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	from, to := newRelease("4.30.0", index.FormReferences), newRelease("4.30.1", index.FormReferences)
	for age, want := range map[time.Duration]string{
		-time.Hour: "<invalid>", -time.Second: "0s", 59 * time.Second: "59s", time.Minute: "1m",
		23 * time.Hour: "23h", 364 * 24 * time.Hour: "364d", 800 * 24 * time.Hour: "2y",
	} {
		to.Created = now.Add(-age)
		contains(t, diff(t, from, to, info.Options{Now: now}), " "+want+"\n")
	}
}
