package query_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/indexed"
)

func nthDigest(n int) string { return "sha256:" + strings.Repeat(fmt.Sprintf("%x", n), 64) }

// indexOfTags holds a release for each tag. The nth was read from example.com/r:N.
func indexOfTags(t *testing.T, tags ...string) *index.Index {
	dir := t.TempDir()
	indexed.Write(t, dir, func(w *index.Writer) (err error) {
		for n, tag := range tags {
			r := &index.Release{Summary: index.Summary{Digest: nthDigest(n), Form: release.FormImage}, Location: fmt.Sprint("example.com/r:", n)}
			r.Version, r.Arch, _ = release.ParseTag(tag)
			_, failed := w.AddRelease(r)
			err = errors.Join(err, failed)
		}
		return err
	})
	return indexed.Open(t, dir)
}

func TestEveryWayOfNamingARelease(t *testing.T) {
	ix := indexOfTags(t, "4.1.1-x86_64", "4.1.2-x86_64", "4.1.2-aarch64", "4.1.3-x86_64", "4.1.3-x86_64",
		"4.2.9-aarch64", "4.2.10-x86_64", "4.2.11-rc.0-x86_64", "5.0.0-ec.1-x86_64", "4.3.0-okd-scos.1")
	for _, c := range []struct{ name, arch, want, note string }{
		{name: "V4.1.1", want: "4.1.1"},
		{name: "example.com:5000/r:4.1.1-x86_64", want: "4.1.1"},
		{name: "4.1.2-ARM64", want: "4.1.2-aarch64"},
		{name: "example.com/r:1", want: "4.1.2-x86_64"},
		{name: "example.com/r@" + nthDigest(3), want: nthDigest(3)},
		{name: nthDigest(4)[:20], want: nthDigest(4)},
		{name: "4.1.3@" + nthDigest(4), want: nthDigest(4)},
		{name: "4.1.1@" + nthDigest(15), want: "4.1.1", note: "no release with the cluster's digest"},
		{name: "4.1.1_1543_openshift", want: "4.1.1", note: "stands for 4.1.1"},
		{name: "openshift-v4.1.1", want: "4.1.1", note: "stands for 4.1.1"},
		{name: "https://example.com/releasetag/4.1.1?from=4.1.0#etcd", want: "4.1.1", note: "stands for 4.1.1"},
		{name: "https://amd64.example.com/releasestream/4-stable/release/4.1.2/", want: "4.1.2-x86_64", note: "stands for 4.1.2"},
		{name: "https://example.com/releasestream/4-stable-arm64/release/4.1.2", want: "4.1.2-aarch64", note: "stands for 4.1.2"},
		{name: "4.2", want: "4.2.10", note: "stands for 4.2.10"},
		{name: "v4.2.Z", arch: "arm64", want: "4.2.9", note: "stands for 4.2.9"},
		{name: "Latest", want: "4.2.10", note: "stands for 4.2.10"},
		{name: "okd-4.3", want: "4.3.0-okd-scos.1", note: "stands for 4.3.0-okd-scos.1"},
	} {
		got, err := query.Resolve(ix, " "+c.name+"\r\n", c.arch)
		if err != nil || got.Name != c.want || !strings.Contains(got.Note, c.note) || (got.Note == "") != (c.note == "") {
			t.Errorf("%q: got %q with the note %q, %v; want %q", c.name, got.Name, got.Note, err, c.want)
		}
	}
	for name, want := range map[string]string{
		"4.1.2":                                "4.1.2-aarch64 (" + nthDigest(2) + ")",
		"4.1.3-x86_64":                         nthDigest(4) + ")",
		"4.1.1-s390x":                          "the nearest that are: 4.1.1-x86_64, 4.1.2-x86_64, 4.1.2-aarch64",
		"4.1.9":                                "4.1.2-aarch64, 4.1.3-x86_64",
		"5.0":                                  "the nearest that are: 5.0.0-ec.1-x86_64",
		"4.9.1":                                "the streams that are)",
		"4.9.z":                                "the streams that are)",
		"example.com/r:latest":                 "shows those that are",
		"example.com/r:4.1.1@" + nthDigest(15): "no release has that digest; `reldex list` shows those that are",
	} {
		if _, err := query.Find(ix, name, ""); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%q: got %v, want an error that ends in %q", name, err, want)
		}
	}
}
