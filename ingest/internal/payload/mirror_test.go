package payload_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/query/info"
	"github.com/reldex/reldex/testdata/rig"
)

// A mirror is a directory in the layout of `oc adm release mirror --to-dir`.
// It names its images REPOSITORY:TAG.
type mirror string

func corpusMirror(t testing.TB) mirror {
	_, unpacked := rig.Corpus(t)
	return mirror(filepath.Join(unpacked, "images"))
}

func (m mirror) paths(name string) (manifest, blobs string) {
	repo, tag, _ := strings.Cut(name, ":")
	return filepath.Join(string(m), "v2", repo, "manifests", tag), filepath.Join(string(m), "v2", repo, "blobs")
}

func (m mirror) put(t testing.TB, name string, img v1.Image) {
	manifest, blobs := m.paths(name)
	write := func(path string, content []byte) {
		rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		rig.Must(t, os.WriteFile(path, content, 0o644))
	}
	digest := must(img.Digest()).String()
	write(filepath.Join(filepath.Dir(manifest), digest), must(img.RawManifest()))
	write(filepath.Join(blobs, digest), must(img.RawManifest()))
	rig.Must(t, os.Symlink(digest, manifest))
	write(filepath.Join(blobs, must(img.ConfigName()).String()), must(img.RawConfigFile()))
	for _, layer := range must(img.Layers()) {
		write(filepath.Join(blobs, must(layer.Digest()).String()), readAll(must(layer.Compressed())))
	}
}

func (m mirror) image(t testing.TB, name string) v1.Image {
	path, blobs := m.paths(name)
	img := storedImage{manifest: readFile(t, path), blobs: map[v1.Hash][]byte{}}
	manifest := must(v1.ParseManifest(bytes.NewReader(img.manifest)))
	img.config = readFile(t, filepath.Join(blobs, manifest.Config.Digest.String()))
	last := manifest.Layers[len(manifest.Layers)-1].Digest
	img.blobs[last] = readFile(t, filepath.Join(blobs, last.String()))
	return must(partial.CompressedToImage(img))
}

func (m mirror) release(t testing.TB, name string) *index.Release {
	r, err := payload.FromImage(m.image(t, name))
	rig.Must(t, err)
	r.Location = "file://" + name
	return r
}

func (m mirror) oc(t testing.TB, args ...string) string {
	var stderr strings.Builder
	cmd := rig.OC(t, append([]string{"adm", "release", "info", "--dir", string(m)}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("oc %q: %v\n%s", args, err, &stderr)
	}
	// oc 4.20 predates the dot in display names, and so in its warning about them.
	return strings.ReplaceAll(string(out), "[():-]", "[().:-]")
}

func flags(o info.Options) (args []string) {
	for flag, set := range map[string]bool{
		"--commits": o.Commits, "--commit-urls": o.CommitURLs, "--pullspecs": o.PullSpecs,
		"--image-for=" + o.ImageFor: o.ImageFor != "", "--output=" + o.Output: o.Output != "",
	} {
		if set {
			args = append(args, flag)
		}
	}
	return args
}

func printed(t testing.TB, r *index.Release, o info.Options) string {
	var out strings.Builder
	rig.Must(t, info.Write(&out, r, o))
	return out.String()
}

func sameText(t testing.TB, what any, got, want string) {
	t.Helper()
	g, w := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	for i := range min(len(g), len(w)) {
		if g[i] != w[i] {
			t.Errorf("%v, line %d:\n got %.400q\nwant %.400q", what, i+1, g[i], w[i])
			return
		}
	}
}

// checkInfo compares every mode with oc, then reads oc's own output back.
func (m mirror) checkInfo(t *testing.T, name string) {
	r := m.release(t, name)
	outputs := map[info.Options]string{}
	for _, o := range []info.Options{
		{}, {Commits: true}, {CommitURLs: true}, {PullSpecs: true}, {ImageFor: "cli"},
		{Output: "json"}, {Output: "name"}, {Output: "digest"}, {Output: "pullspec"},
		{Output: `jsonpath={.config.size} {.nothing}{.displayVersions}{range .references.spec.tags[?(@.name=="cli")]}{.from.name}{"\n"}{end}`},
		{Output: "jsonpath-as-json={.references.spec.tags[0:2]}"},
		{Output: `go-template={{.config.size}} {{gt .config.size 9}} {{.nothing}} {{base64decode "b2M="}} {{exists . "references" "spec" "tags" 1}}` +
			`{{range .references.spec.tags}}{{.name}} {{.generation}} {{exists . "from" "name"}}{{"\n"}}{{end}}`},
	} {
		outputs[o] = m.oc(t, append(flags(o), r.Location)...)
		sameText(t, flags(o), printed(t, r, o), outputs[o])
	}

	o := info.Options{Output: "json"}
	sameText(t, "JSON read back", printed(t, parse(t, outputs[o]), o), outputs[o])
	o = info.Options{Commits: true}
	notInListing := regexp.MustCompile(`(?m)^(Manifests|Metadata files):.*\n|^Warnings:\n(\*.*\n)+\n| +`)
	sameText(t, "listing read back", notInListing.ReplaceAllString(printed(t, parse(t, outputs[o]), o), ""), notInListing.ReplaceAllString(outputs[o], ""))
}

func (m mirror) checkDiff(t *testing.T, fromName, toName string) {
	from, to := m.release(t, fromName), m.release(t, toName)
	ages := regexp.MustCompile(`(?m)^Created: +\d+[smhdy] +\d+[smhdy]$`)
	contents := regexp.MustCompile(`(?m)^(      "(?:from|to)": )"[^"]+"`)
	for _, o := range []info.Options{{}, {Commits: true}, {Output: "json"}} {
		var out strings.Builder
		rig.Must(t, info.WriteDiff(&out, from, to, o))
		want := contents.ReplaceAllString(m.oc(t, append(flags(o), from.Location, to.Location)...), `$1""`)
		sameText(t, flags(o), ages.ReplaceAllString(out.String(), "ages"), ages.ReplaceAllString(want, "ages"))
	}
}
