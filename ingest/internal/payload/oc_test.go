package payload_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest/internal/payload"
	"github.com/reldex/reldex/testdata/rig"
)

func TestCorpusMatchesOC(t *testing.T) {
	m := corpusMirror(t)
	names := []string{"series/release:4.7.0-x86_64", "series/release:4.8.0-x86_64", "series/release:4.17.3-x86_64", "series/release:4.18.1-x86_64"}
	for _, path := range glob(t, string(m), "v2/real/release/manifests/*-x86_64") {
		names = append(names, "real/release:"+filepath.Base(path))
	}
	for i, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m.checkInfo(t, name)
			m.checkDiff(t, name, names[(i+1)%len(names)])
		})
	}
}

// The corpus's payloads are all well made. These are not.
func TestOddPayloadsMatchOC(t *testing.T) {
	type fields = map[string]any
	tag := func(name, registry, source, commit, versions, names string) fields {
		return fields{
			"name": name, "generation": 3, "importPolicy": fields{"importMode": "Legacy"}, "unknown": true,
			"from": fields{"kind": "DockerImage", "name": registry + "/parts@" + rig.Component{Name: name, Source: source, Commit: commit}.Digest()},
			"annotations": fields{
				"io.openshift.build.source-location": source, "io.openshift.build.commit.id": commit,
				"io.openshift.build.versions": versions, "io.openshift.build.version-display-names": names, "note": "<é&>",
			},
		}
	}
	references := func(version string, tags ...fields) []byte {
		return must(json.Marshal(fields{
			"kind": "ImageStream", "apiVersion": "image.openshift.io/v1", "spec": fields{"tags": tags},
			"metadata": fields{"name": version, "namespace": "ci", "creationTimestamp": "2025-03-01T12:00:00.5+02:00"},
		}))
	}
	const hub, lab, here, there = "https://github.com/acme/", "https://git.example.com/acme/", "a.example.com", "b.example.com:5000"
	a, b := strings.Repeat("a", 40), strings.Repeat("b", 40)
	m := mirror(t.TempDir())
	m.put(t, "odd/release:old", rig.Payload{Version: "4.1.0", Extra: map[string][]byte{
		"image-references": references("4.1.0",
			tag("cli", here, hub+"cli", a, "", ""), tag("mirrored", here, hub+"m", a, "", ""), tag("moved", here, hub+"old", a, "", ""),
			tag("forked", here, hub+"old", a, "", ""), tag("elsewhere", here, lab+"e", a, "", ""), tag("unpinned", here, hub+"old", "", "", ""),
			tag("sourceless", here, hub+"s", a, "", ""), tag("removed-with-a-long-name", here, "", "", "", "")),
		"same.yaml": []byte("a"), "changed.yml": []byte("a"), "gone.json": []byte("a"),
	}}.Image())
	m.put(t, "odd/release:new", rig.Payload{Version: "4.2.0", Arch: "s390x", Extra: map[string][]byte{
		"image-references": references("overruled",
			tag("moved", here, hub+"new", b, "kubectl=1.0.0, os=9.1.0+build,os=9.2.0", "os=An OS (new)"),
			tag("cli", here, hub+"cli.git", b, "kubectl=1.30.0,os=10.0.0", ""), tag("mirrored", there, hub+"m", a, "x=1.0.0", ""),
			tag("forked", here, hub+"fork", a, "ab=1", ""), tag("elsewhere", here, lab+"e", b, "ab=1.0.0", "ab=no!"),
			tag("unpinned", here, "http://github.com/acme/new", b, "ab", ""), tag("sourceless", here, "", b, "-ab=1.0.0", ""),
			tag("added", here, lab+"n", b, "ab=1.0.0", "ab"), fields{"name": "bare"},
			fields{"name": "stream", "from": fields{"kind": "ImageStreamTag", "namespace": "ci", "name": "a:b"}}),
		"release-metadata": []byte(`{"version":"4.2.0","previous":["4.1.10","4.1.0","4.1.9"],"next":["4.3.0"],"metadata":{"url":"u","n":3,"none":"","list":["a"]}}`),
		"same.yaml":        []byte("a"), "changed.yml": []byte("b"), "sub/new.yaml": []byte("a"), "README": []byte("a"),
	}}.Image())
	m.checkInfo(t, "odd/release:new")
	m.checkDiff(t, "odd/release:old", "odd/release:new")
	m.checkDiff(t, "odd/release:new", "odd/release:old")
	m.checkDiff(t, "odd/release:new", "odd/release:new")
}

func TestCorpusFiles(t *testing.T) {
	source, _ := rig.Corpus(t)
	m := corpusMirror(t)
	for _, path := range glob(t, source, "payloads/*") {
		name, isInfo := strings.CutSuffix(filepath.Base(path), ".json")
		var got *index.Release
		if isInfo {
			got = parse(t, string(readFile(t, path)))
		} else {
			got = must(payload.FromDir(os.DirFS(path)))
		}
		want := m.release(t, "real/release:"+name+"-x86_64")
		equal(t, name, []any{got.Version, got.Created, got.References, got.Images}, []any{name, want.Created, want.References, want.Images})
	}
	for _, dir := range glob(t, source, "featuregates/*") {
		p, custom := rig.Payload{Version: "4.1.0", Extra: map[string][]byte{}}, 0
		for _, path := range glob(t, dir, "*") {
			p.Extra[filepath.Base(path)] = readFile(t, path)
			custom += strings.Count(path, "CustomNoUpgrade")
		}
		equal(t, dir, len(must(payload.FromImage(p.Image())).Gates), len(p.Extra)-custom)
	}
	for file, want := range map[string]string{
		"4.14.1-all-recommended-cv.yaml": "4.14.0", "4.15.0-ec2-early-cv.yaml": "4.14.0-rc.7", "4.19.0-okd-scos.16-cv.yaml": "4.19.0-okd-scos.16",
	} {
		text := readFile(t, filepath.Join(source, "cluster", file))
		if c, err := payload.ParseCluster(text); err != nil || !strings.HasPrefix(c.Name(), want+"@sha256:") {
			t.Errorf("%s: %+v, %v; want %s", file, c, err, want)
		}
		for end := 0; end < len(text); end += 37 {
			if c, err := payload.ParseCluster(text[:end]); err == nil && c.Version != want {
				t.Fatalf("%s, cut at byte %d, names %q", file, end, c.Version)
			}
		}
	}
}

func BenchmarkFromImage(b *testing.B) {
	for _, name := range []string{"series/release:4.17.3-x86_64", "real/release:4.12.0-x86_64"} {
		b.Run(name, func(b *testing.B) {
			img := corpusMirror(b).image(b, name)
			b.ReportAllocs()
			for b.Loop() {
				must(payload.FromImage(img))
			}
		})
	}
}
