package main

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/testdata/rig"
)

// pushRelease pushes a release with its components, where oc-mirror puts them. It returns the release's reference.
func pushRelease(t *testing.T, registry *rig.Registry, payload rig.Payload, images map[string]v1.Image) string {
	for name, image := range images {
		registry.Push(t, "release:"+payload.Version+"-"+name, image)
		payload.Images = append(payload.Images, rig.Component{Name: name, PullSpec: registry.Host + "/origin@" + digestOf(t, image)})
	}
	slices.SortFunc(payload.Images, func(a, b rig.Component) int { return strings.Compare(a.Name, b.Name) })
	return registry.Push(t, "release-images:"+payload.Version, payload.Image())
}

func programLayer(path string, program []byte) v1.Layer {
	return rig.Layer(rig.LayerFile{Name: path, Content: program})
}

// goVersions lists each program of an index's latest release, with its Go.
func goVersions(t *testing.T, dir string) string {
	ix, err := index.Open(dir)
	rig.Must(t, err)
	defer ix.Close()
	release, err := ix.Release(len(ix.Releases()) - 1)
	rig.Must(t, err)
	held, err := ix.Contents().In(release)
	rig.Must(t, err)
	var lines []string
	for name, image := range held {
		for _, p := range image.Programs {
			lines = append(lines, fmt.Sprint(name, ":", p.Path, " ", p.GoVersion, " ", p.Links("golang.org/x/net/http2")))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	rig.Must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestNoLayerIsReadTwice(t *testing.T) {
	t.Parallel()
	program, traffic, dir := rig.GoProgram(t), new(rig.Traffic), filepath.Join(t.TempDir(), "index")
	base, one, two := programLayer("bin/base", rig.Restamp(program, "go1.20.1")), programLayer("bin/one", rig.Restamp(program, "go1.21.1")), programLayer("bin/two", rig.Restamp(program, "go1.22.1"))
	newBase := rig.Layer(rig.LayerFile{Name: "bin/one", Content: rig.Restamp(program, "go1.19.1")}, rig.LayerFile{Name: "bin/base", Link: "bin/one"})

	var refusing atomic.Bool
	handler := traffic.Watch(rig.RegistryHandler())
	registry := rig.ServeRegistry(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusing.Load() && strings.HasSuffix(r.URL.Path, digestOf(t, two)) {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	first := pushRelease(t, registry, rig.Payload{Version: "4.16.0"}, map[string]v1.Image{"a": rig.ComponentImage("a", base, one), "b": rig.ComponentImage("b", base, two)})
	pushRelease(t, registry, rig.Payload{Version: "4.16.1"}, map[string]v1.Image{"a": rig.ComponentImage("a", newBase, one), "b": rig.ComponentImage("b", base, two)})
	run := func(code int, want []v1.Layer, args ...string) string {
		t.Helper()
		traffic.Take()
		out := reldex(t, code, dir, append(args, "-o", "json")...)
		requests := strings.Join(traffic.Take(), "\n")
		for i, layer := range []v1.Layer{base, one, two, newBase} {
			if got := strings.Count(requests, digestOf(t, layer)); got > 1 || (got == 1) != slices.Contains(want, layer) {
				t.Errorf("%s read layer %d %d times", args, i, got)
			}
		}
		return out
	}

	var size int64
	for _, layer := range []v1.Layer{base, one, two} {
		n, err := layer.Size()
		rig.Must(t, err)
		size += n
	}
	if got := decoded[ingest.Download](t, run(0, nil, "ingest", "--contents", "--dry-run", first)); got.Bytes != size || got.Layers != 3 || got.Images != 2 {
		t.Errorf("the dry run says %+v, want %d bytes", got, size)
	}
	if left, _ := filepath.Glob(dir); len(left) > 0 {
		t.Error("the dry run made an index")
	}
	reldex(t, 2, dir, "ingest", "--contents", "4.16", first)

	refusing.Store(true)
	report := decoded[ingest.Report](t, run(3, []v1.Layer{base, one}, "ingest", "--contents", first))
	if len(report.ImageGaps) != 1 || report.ImageGaps[0].Image != "b" || report.Images.Read != 1 || len(report.Added) != 1 {
		t.Errorf("with one image refused: %+v", report)
	}
	refusing.Store(false)
	all := registry.Host + "/release-images"
	run(0, []v1.Layer{two}, "backfill", all, "--contents=4.16.0")
	same(t, "the image that an unread release shares", goVersions(t, dir), "b:/bin/base go1.20.1 true\nb:/bin/two go1.22.1 true")
	if got := decoded[ingest.Download](t, run(0, nil, "backfill", all, "--contents", "--dry-run")); got.Layers != 1 || got.KnownImages != 2 {
		t.Errorf("the second dry run says %+v", got)
	}
	run(0, []v1.Layer{newBase}, "backfill", all, "--contents")
	run(0, nil, "backfill", all, "--contents")
	const want = "a:/bin/base go1.19.1 true\na:/bin/one go1.21.1 true\nb:/bin/base go1.20.1 true\nb:/bin/two go1.22.1 true"
	same(t, "a known layer on a new base", goVersions(t, dir), want)

	bundle, site := filepath.Join(t.TempDir(), "bundle"), t.TempDir()
	reldex(t, 0, dir, "export", bundle)
	reldex(t, 0, site, "import", bundle)
	reldex(t, 0, site, "check")
	same(t, "across the air gap", goVersions(t, site), want)
}

func TestContentsOfAManifestList(t *testing.T) {
	t.Parallel()
	program, registry := rig.GoProgram(t), rig.ServeRegistry(t, rig.Flaky(rig.RegistryHandler(), cutEachBlobOnce()))
	var list v1.ImageIndex = empty.Index
	for arch, version := range map[string]string{"amd64": "go1.21.1", "arm64": "go1.22.1"} {
		image := rig.ComponentImage("cli", programLayer("bin/oc", rig.Restamp(program, version)))
		list = mutate.AppendManifests(list, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	registry.Push(t, "parts:cli", list)
	cli, dir := rig.Component{Name: "cli", PullSpec: registry.Host + "/parts@" + digestOf(t, list)}, t.TempDir()
	for i, arch := range []string{"amd64", "arm64"} {
		payload := rig.Payload{Version: fmt.Sprint("4.16.", i), Arch: arch, Images: []rig.Component{cli}}
		reldex(t, 0, dir, "ingest", "--contents", registry.Push(t, "release:"+arch, payload.Image()))
		same(t, arch, goVersions(t, dir), fmt.Sprintf("cli:/bin/oc go1.2%d.1 true", i+1))
	}
}

func cutEachBlobOnce() func(*http.Request) rig.Fault {
	once := rig.Once(rig.Cut)
	return func(r *http.Request) (none rig.Fault) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/parts/blobs/") {
			return once(r)
		}
		return none
	}
}

func TestContentsBehindALoginAndOnDisk(t *testing.T) {
	t.Parallel()
	registry, dir := rig.DockerRegistry(t), t.TempDir()
	image := rig.ComponentImage("cli", programLayer("bin/oc", rig.Restamp(rig.GoProgram(t), "go1.21.1")))
	ref := pushRelease(t, registry, rig.Payload{Version: "4.16.0"}, map[string]v1.Image{"cli": image})
	const want = "cli:/bin/oc go1.21.1 true"
	reldex(t, 0, dir, "ingest", "--contents", "-a", registry.AuthFile, "--certificate-authority", registry.CAFile, ref)
	same(t, "from the registry", goVersions(t, dir), want)

	mirror := t.TempDir()
	output(t, 0, rig.OC(t, "image", "mirror", "--insecure", "-a", registry.AuthFile, "--dir", mirror,
		ref+"=file://release:4.16.0-x86_64", registry.Host+"/release:4.16.0-cli=file://release:4.16.0-x86_64-cli"))
	for name, source := range map[string]string{"oc's directory": mirror, "oc-mirror's archive": storageArchive(t, registry)} {
		dir := t.TempDir()
		reldex(t, 0, dir, "ingest", "--offline", "--contents", source)
		same(t, name, goVersions(t, dir), want)
	}
}

// storageArchive packs a registry's storage, as oc-mirror does its cache.
func storageArchive(t *testing.T, registry *rig.Registry) string {
	f, err := os.Create(filepath.Join(t.TempDir(), "mirror_000001.tar"))
	rig.Must(t, err)
	archive := tar.NewWriter(f)
	rig.Must(t, archive.AddFS(os.DirFS(filepath.Join(filepath.Dir(registry.AuthFile), "storage"))))
	rig.Must(t, errors.Join(archive.Close(), f.Close()))
	return f.Name()
}

func TestAnswersFromARealProgram(t *testing.T) {
	t.Parallel()
	const redHats = "go1.22.7 (Red Hat 1.22.7-1.el9_5) X:strictfipsruntime"
	built, registry, dir, files := rig.GoProgram(t, "-ldflags=-s -w"), rig.ServeRegistry(t, rig.RegistryHandler()), t.TempDir(), t.TempDir()
	old := rig.Restamp(built, redHats)
	cli := rig.ComponentImage("openshift/ose-cli-rhel9", programLayer("usr/bin/oc", old))
	pushRelease(t, registry, rig.Payload{Version: "4.16.0"}, map[string]v1.Image{"cli": cli})
	pushRelease(t, registry, rig.Payload{Version: "4.16.1"}, map[string]v1.Image{"cli": rig.ComponentImage("", programLayer("usr/bin/oc", rig.Restamp(built, "go1.22.9", "v0.10.0", "v0.20.0")))})
	for i, flawed := range [][3]string{{"golang.org/x/net", "golang.org/x/net/idna", "0.20.0"}, {"golang.org/x/net", "golang.org/x/net/html", "0.20.0"}, {"stdlib", "runtime", "1.22.9"}} {
		const advisory = `{"schema_version": "1.3.1", "id": "GO-2024-000%d", "modified": "2025-01-01T00:00:00Z", "affected": [{"package": {"name": %q, "ecosystem": "Go"},
			"ecosystem_specific": {"imports": [{"path": %q}]}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": %q}]}]}]}`
		rig.Must(t, os.WriteFile(filepath.Join(files, fmt.Sprintf("GO-2024-000%d.json", i)), fmt.Appendf(nil, advisory, i, flawed[0], flawed[1], flawed[2]), 0o644))
	}
	reldex(t, 0, dir, "ingest", "--offline", files)
	reldex(t, 0, dir, "backfill", registry.Host+"/release-images", "--contents=4.16.0")
	reldex(t, 3, dir, "info", "4.16.1", "--contents-of", "cli")
	reldex(t, 0, dir, "backfill", registry.Host+"/release-images", "--contents")
	copied := filepath.Join(t.TempDir(), "oc")
	rig.Must(t, os.WriteFile(copied, old, 0o644))

	for _, c := range []struct {
		command string
		code    int
		want    []string
	}{
		{"which GO-2024-0000 --in 4.16.0", 4, []string{"Take 4.16.1", "an affected package is linked", "cli (/usr/bin/oc)"}}, // it is only inlined
		{"which GO-2024-0001 --in 4.16.0", 0, []string{"none of the advisory's packages is linked"}},
		{"which GO-2024-0002 --in 4.16.0 -o json", 4, []string{`"basis": "binary"`, `"program": "/usr/bin/oc"`, `"take": "4.16.1"`}},
		{"cves --open 4.16.0", 0, []string{"2 open, and 0 that cannot be ruled out"}},
		{"cves 4.16.0 4.16.1", 0, []string{"2 open before, 0 after"}},
		{"info 4.16.0 --contents-of cli", 0, []string{"/usr/bin/oc", redHats, "openshift/ose-cli-rhel9", "example.com/tool, with 3 modules"}},
		{"info 4.16.0 4.16.1 --contents-of cli", 0, []string{redHats + " → go1.22.9"}},
		{"changelog 4.16.0 4.16.1 --complete", 0, []string{"Go " + redHats + " → go1.22.9"}},
		{"triage " + copied, 4, []string{"2 affected, 0 unknown, 1 clear", "cli of 4.16.0", "4.16.1: its cli has /usr/bin/oc"}},
	} {
		got := reldex(t, c.code, dir, strings.Fields(c.command)...)
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", c.command, want, got)
			}
		}
	}
	if got := reldex(t, 0, dir, "changelog", "4.16.0", "4.16.1"); strings.Contains(got, "go1.22") {
		t.Errorf("the default changelog is not oc's:\n%s", got)
	}
	rig.Must(t, os.WriteFile(copied, old[:len(old)/2], 0o644))
	reldex(t, 1, dir, "triage", copied)
}
