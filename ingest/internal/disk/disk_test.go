package disk

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const changelog = "# 4.90.4\n\nCreated: 2031-02-03 04:05:06 +0000 UTC\n\n## Changes from 4.90.3\n\n" +
	"### Rebuilt images without code change\n\n* os `:latest`\n"

func outcomes(found []Found) (list []string) {
	for _, f := range found {
		if f.Err != nil {
			list = append(list, "failed: "+filepath.Base(f.Name))
		} else {
			list = append(list, f.Release.Version)
		}
	}
	return list
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return packed.String()
}

func TestPlainDirectory(t *testing.T) {
	archive := files{}.cached(releaseRepo, tag, sample("4.90.1", "").Image()).tar()
	tree := files{
		"a/first.tar":  archive,
		"a/same.tar":   archive,
		"b/refs.json":  string(sample("4.90.2", "").Files()["image-references"]),
		"c/d/log.md":   changelog,
		"e/cut.md":     changelog[:len(changelog)-5],
		"e/cut.tar":    archive[:len(archive)/2],
		"f/README.md":  "# Notes\n",
		"f/client.tgz": gzipped("a program"),
		"f/dangling":   "-> nowhere",
		"f/empty":      "",
		"f/loop":       "-> ..",
		"f/other.tar":  files{"notes": "text"}.tar(),
		"f/pod.json":   `{"kind": "Pod"}`,
		"f/program":    "\x7fELF\x00",
	}
	want := []string{"4.90.1", "4.90.2", "4.90.3", "4.90.4", "failed: cut.md", "failed: cut.tar"}
	for _, source := range []string{tree.write(t), save(t, "all.tar", tree.tar())} {
		found, err := readAll(t, source, Options{})
		if got := outcomes(found); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestRefused(t *testing.T) {
	archive := files{}.cached(releaseRepo, tag, sample("4.90.1", "").Image()).tar()
	for source, message := range map[string]string{
		save(t, "mirror.tar.gz", gzipped(archive)):              "decompress it",
		save(t, "mirror_000001.tar", gzipped(archive)):          "decompress it",
		files{"a.tgz": gzipped(archive)}.write(t):               "decompress it",
		save(t, "mirror.tar", archive[:len(archive)-1024]):      "cut off",
		save(t, "mirror.tar", archive[:200]):                    "cut off",
		save(t, "log.md", changelog[:60]):                       "cut off",
		save(t, "notes", "some words"):                          "not a changelog",
		save(t, "empty", ""):                                    "empty",
		save(t, "program", "\x7fELF\x00"):                       "neither text nor",
		files{"oci-layout": "{}", "index.json": "{"}.write(t):   "index.json",
		files{}.cached("acme/anvil", "1", component()).write(t): "holds no release",
		t.TempDir(): "holds no release",
	} {
		found, err := readAll(t, source, Options{})
		if len(found) > 0 || err == nil || !strings.HasPrefix(err.Error(), source) || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: found %+v, %v; want %q", source, found, err, message)
		}
	}
}

func TestNoPathLeadsOut(t *testing.T) {
	img := sample("4.90.1", "").Image()
	layer, config := lastLayer(img), string(must(img.RawConfigFile()))
	outside := files{"layer": blobs(img)[layer], "config": config}.write(t)

	linked := files{}.cached(releaseRepo, tag, img)
	linked[blobPath(layer)] = "-> " + filepath.Join(outside, "layer")
	fails(t, linked.write(t), Options{}, "absent")
	fails(t, save(t, "linked.tar", linked.tar()), Options{}, "absent")

	named := files{"manifest.json": `[{"Config": "../` + filepath.Base(outside) + `/config", "Layers": ["a", "b"]}]`}
	fails(t, named.write(t), Options{}, "configuration")

	tree := files{}.mirrored("r", "v2/r/blobs", tag, img).write(t)
	fails(t, "file://../../"+filepath.Base(tree)+"/v2/r:"+tag, Options{Dir: outside}, "no directory")
}

func TestOversizedManifest(t *testing.T) {
	huge := strings.Repeat(" ", maxManifestSize+1)
	h := digestOf([]byte(huge))
	fails(t, files{blobPath(h): huge}.linked(releaseRepo, tag, h).write(t), Options{}, "limit")
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tree := files{}.cached(releaseRepo, "a", sample("4.90.1", "").Image()).cached(releaseRepo, "b", sample("4.90.2", "").Image())
	yields := 0
	err := Read(ctx, tree.write(t), Options{}, func(Found) { yields++; cancel() })
	if yields != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("%d yields, %v", yields, err)
	}
}

func TestReadStream(t *testing.T) {
	var found []Found
	collect := func(f Found) { found = append(found, f) }
	powerShell := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(changelog, "\n", "\r\n")))
	err := ReadStream("stdin", strings.NewReader(powerShell), collect)
	if got := outcomes(found); err != nil || !slices.Equal(got, []string{"4.90.3", "4.90.4"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if err := ReadStream("stdin", strings.NewReader("words"), collect); !errors.Is(err, ErrNoRelease) {
		t.Errorf("foreign text: %v", err)
	}
	if err := ReadStream("stdin", strings.NewReader(files{"a": "b"}.tar()), collect); err == nil || !strings.Contains(err.Error(), "pipe") {
		t.Errorf("an archive: %v", err)
	}
}

func TestIsLocal(t *testing.T) {
	for source, want := range map[string]bool{
		t.TempDir(): true, "oci:absent": true, "file://r:1": true,
		"registry.example.com/r:1": false, "docker://registry.example.com/r:1": false, "dir": false,
	} {
		if got := IsLocal(source); got != want {
			t.Errorf("IsLocal(%q) = %t", source, got)
		}
	}
}
