package disk

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/reldex/reldex/testdata/rig"
)

func indexed(t *testing.T, archive string) (*tarFS, error) {
	fsys := newTarFS(new(int))
	return fsys, fsys.add(t.Context(), strings.NewReader(archive), int64(len(archive)))
}

func TestTarFS(t *testing.T) {
	long := strings.Repeat("long/", 60) + "name"
	fsys, err := indexed(t, files{"./a/b": "one", "/c": "two", "../d": "three", "a/link": "-> ../c", long: "four"}.tar())
	rig.Must(t, err)
	rig.Must(t, fstest.TestFS(fsys, "a/b", "c", "d", "a/link", long))
	if got, err := fs.ReadFile(fsys, "a/link"); string(got) != "two" {
		t.Errorf("through a link: %q, %v", got, err)
	}
}

func TestTarCutAnywhere(t *testing.T) {
	archive := files{"a": strings.Repeat("\x00", 1024), strings.Repeat("b", 300): "text", "c": ""}.tar()
	for n := range len(archive) - blockSize {
		if _, err := indexed(t, archive[:n]); !errors.Is(err, errCutOff) {
			t.Fatalf("cut at %d of %d bytes: %v", n, len(archive), err)
		}
	}
}

func TestTarLimits(t *testing.T) {
	if _, err := indexed(t, files{strings.Repeat("a", maxMemberName+1): ""}.tar()); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a long name: %v", err)
	}
	archive := strings.NewReader(files{"a/b": ""}.tar())
	if err := newTarFS(new(maxMembers-1)).add(t.Context(), archive, archive.Size()); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("too many members: %v", err)
	}
}

// metered counts the bytes that are read from its files.
type metered struct {
	fs.FS
	bytes *int
}

type meteredFile struct {
	file
	bytes *int
}

func (m metered) Open(name string) (fs.File, error) {
	f, err := m.FS.Open(name)
	if err != nil {
		return nil, err
	}
	return meteredFile{f.(file), m.bytes}, nil
}

func (f meteredFile) Read(p []byte) (int, error) {
	*f.bytes += len(p)
	return f.file.Read(p)
}

func (f meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	*f.bytes += len(p)
	return f.file.ReadAt(p, offset)
}

func TestHugeArchiveIsNotRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file with holes would take its whole size")
	}
	img := sample("4.90.1", "").Image()
	rest := files{}.cached(releaseRepo, tag, img).cached("openshift/release", tag+"-anvil", component())
	dir := t.TempDir()
	out := must(os.Create(filepath.Join(dir, "mirror.tar")))
	defer out.Close()
	// The holes are the layers of the component, and the release's base layer.
	const hole = 25 << 30
	for _, layer := range must(component().Manifest()).Layers {
		rest = rest.without(layer.Digest.Hex)
		rig.Must(t, tar.NewWriter(out).WriteHeader(&tar.Header{Name: blobPath(layer.Digest), Size: hole}))
		must(out.Seek(hole, io.SeekCurrent))
	}
	must(out.WriteString(rest.tar()))

	var found []Found
	var read int
	r := must(newReader(Options{}, func(f Found) { found = append(found, f) }))
	rig.Must(t, r.finish(r.file(t.Context(), place{fsys: metered{os.DirFS(dir), &read}, path: "mirror.tar"}, false)))
	if len(found) != 1 || found[0].Err != nil || found[0].Release.Digest != digest(img) {
		t.Errorf("found %+v", found)
	}
	if size := must(out.Stat()).Size(); size < 50<<30 || read > 100<<10 {
		t.Errorf("read %d of %d bytes", read, size)
	}
}

func FuzzTar(f *testing.F) {
	f.Add(files{"a/b": "text", "a/c": "-> b", "d": "-> d", "../e": "", "a/b/f": ""}.tar())
	f.Add(files{}.mirrored("r", "blobs", tag, sample("4.90.1", "").Image()).tar())
	f.Add(files{"manifest.json": `[{"Config": "c", "Layers": ["l"]}]`, "c": `{"rootfs": {"diff_ids": [null]}}`}.tar())
	f.Fuzz(func(t *testing.T, archive string) {
		fsys, err := indexed(t, archive)
		if err != nil {
			return
		}
		for name, m := range fsys.members {
			if !fs.ValidPath(name) {
				t.Errorf("invalid path %q", name)
			}
			if content, err := fs.ReadFile(fsys, name); m.mode.IsRegular() && int64(len(content)) != m.size {
				t.Errorf("%q: read %d of %d bytes: %v", name, len(content), m.size, err)
			}
		}
		r := must(newReader(Options{}, func(found Found) {
			if (found.Release == nil) == (found.Err == nil) {
				t.Errorf("found %+v", found)
			}
		}))
		if err := r.finish(r.directory(t.Context(), place{fsys: fsys, path: "."})); err == nil && !r.yielded {
			t.Error("neither a release nor an error")
		}
	})
}
