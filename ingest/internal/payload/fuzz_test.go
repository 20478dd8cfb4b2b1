package payload_test

import (
	"io"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/query/info"
	"github.com/reldex/reldex/testdata/rig"
)

// checkRelease demands that whatever was accepted can be named and printed, and
// that its JSON reads back the same.
func checkRelease(t *testing.T, r *index.Release) {
	if r.Version == "" || strings.ContainsFunc(r.Version, unicode.IsControl) {
		t.Errorf("accepted the version %q", r.Version)
	}
	rig.Must(t, info.Write(io.Discard, r, info.Options{CommitURLs: true}))
	if o := (info.Options{Output: "json"}); r.Form >= index.FormReferences {
		text := printed(t, r, o)
		sameText(t, "JSON read back", printed(t, parse(t, text), o), text)
	}
}

func FuzzText(f *testing.F) {
	f.Add("a\nb\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\r", "")
		equal(t, "text", string(must(payload.Text(strings.NewReader(powerShell(text))))), text)
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range textForms(f) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if r, err := payload.Parse(text); err == nil {
			checkRelease(t, r)
		}
	})
}

func FuzzFromDir(f *testing.F) {
	files := sample(nil).Files()
	f.Add(files["release-metadata"], []byte("status: {featureGates: [{enabled: [{name: A}]}]}"), []byte("spec: {testsForFeatureGates: [{featureGate: A}]}"))
	f.Fuzz(func(t *testing.T, metadata, gate, tests []byte) {
		r, err := payload.FromDir(fstest.MapFS{
			"image-references": {Data: files["image-references"]}, "release-metadata": {Data: metadata},
			"featureGate-a.yaml": {Data: gate}, "0000_50_tests_test-reporting.yaml": {Data: tests},
		})
		if err == nil {
			checkRelease(t, r)
		}
	})
}

func FuzzFromImage(f *testing.F) {
	plain := archive("release-manifests/", sample(nil).Files())
	f.Add(plain)
	f.Add(gzipped(plain))
	f.Fuzz(func(t *testing.T, layer []byte) {
		if r, err := payload.FromImage(withLayer(layer)); err == nil {
			checkRelease(t, r)
		}
	})
}

func FuzzClusterVersion(f *testing.F) {
	f.Add([]byte(cluster))
	f.Fuzz(func(t *testing.T, text []byte) {
		if c, err := payload.ParseCluster(text); err == nil && c.Name() == "" {
			t.Errorf("%+v names no release", c)
		}
	})
}
