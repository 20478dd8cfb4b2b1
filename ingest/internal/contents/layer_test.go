package contents

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/testdata/rig"
)

func describeBlob(blob []byte) v1.Descriptor {
	digest, size, _ := v1.SHA256(bytes.NewReader(blob))
	return v1.Descriptor{Digest: digest, Size: size}
}

// archiveOf packs entries such as "dir/", "file", "link=target" and "symlink>target". A file's content is by its name.
func archiveOf(t testing.TB, contents map[string][]byte, entries ...string) []byte {
	var blob bytes.Buffer
	archive := tar.NewWriter(&blob)
	for _, entry := range entries {
		header := &tar.Header{Name: entry, Size: int64(len(contents[filepath.Base(entry)]))}
		if name, target, ok := strings.Cut(entry, "="); ok {
			header = &tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}
		} else if name, target, ok := strings.Cut(entry, ">"); ok {
			header = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		} else if strings.HasSuffix(entry, "/") {
			header = &tar.Header{Name: entry, Typeflag: tar.TypeDir}
		}
		rig.Must(t, archive.WriteHeader(header))
		_, err := archive.Write(contents[filepath.Base(entry)][:header.Size])
		rig.Must(t, err)
	}
	rig.Must(t, archive.Close())
	return blob.Bytes()
}

func overlayOf(t *testing.T, blobs ...[]byte) fact.Contents {
	t.Helper()
	dir := t.TempDir()
	var layers []*fact.Layer
	for _, blob := range blobs {
		layer, err := ReadLayer(t.Context(), bytes.NewReader(blob), describeBlob(blob), dir)
		rig.Must(t, err)
		layers = append(layers, layer)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	return Overlay(new(v1.ConfigFile), layers)
}

func TestUpperLayersHideAsInAContainer(t *testing.T) {
	t.Parallel()
	files := map[string][]byte{"tool": rig.GoProgram(t), "os-release": []byte("ID=\"rhel\"\nVERSION_ID=\"9.4\"\n")}
	base := archiveOf(t, files, "./usr/", "./usr/bin/tool", "opt/same=./usr/bin/tool", "usr/lib/os-release", "etc/os-release>../usr/lib/os-release")
	const both = "/opt/same /usr/bin/tool"
	for upper, want := range map[string]string{
		"usr/ usr/bin/ usr/bin/other":        both,
		"usr/bin/.wh.too":                    both,
		"usr/bin/.wh.tool":                   "/opt/same",
		"usr/.wh.bin":                        "/opt/same",
		"usr/bin/.wh..wh..opq":               "/opt/same",
		".wh..wh..opq":                       "",
		"usr/bin/tool":                       "/opt/same", // a file with other content
		"usr/bin/tool>true":                  "/opt/same",
		"usr/bin/tool/":                      "/opt/same",
		"usr/bin>../sbin":                    "/opt/same",
		".wh.opt new=usr/bin/tool":           "/new /usr/bin/tool",
		"usr/bin/tool ../../new=opt/same":    "/new /opt/same",
		"usr/bin/tool opt/same=usr/bin/tool": "",
	} {
		var paths []string
		for _, p := range overlayOf(t, base, archiveOf(t, nil, strings.Fields(upper)...)).Programs {
			paths = append(append(paths, p.Path), p.OtherPaths...)
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("under %q: got %q, want %q", upper, got, want)
		}
	}
	// A whiteout says nothing of its own layer.
	got := overlayOf(t, base, archiveOf(t, files, "usr/bin/tool", "usr/bin/.wh..wh..opq", ".wh.opt"))
	if len(got.Programs) != 1 || got.Programs[0].Path != "/usr/bin/tool" || got.OS != "rhel 9.4" {
		t.Errorf("got %d programs on %q", len(got.Programs), got.OS)
	}
}

// installerWith returns a program that embeds one as it is, and another in a zip archive.
func installerWith(t testing.TB, host, plain, zipped []byte) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string][]byte{"../bin/provider": zipped, "README": []byte("text")} {
		w, err := archive.Create(name)
		rig.Must(t, err)
		_, err = w.Write(content)
		rig.Must(t, err)
	}
	rig.Must(t, archive.Close())
	return slices.Concat(host, []byte("odd"), plain, packed.Bytes(), []byte(zipEndMagic+elfMagic))
}

func TestProgramsInsideOtherFiles(t *testing.T) {
	t.Parallel()
	program := rig.GoProgram(t)
	var gzipped bytes.Buffer
	packer := gzip.NewWriter(&gzipped)
	_, err := packer.Write(rig.Restamp(program, "go1.23.1"))
	rig.Must(t, errors.Join(err, packer.Close()))
	base := archiveOf(t, map[string][]byte{
		"install":  installerWith(t, rig.Restamp(program, "go1.22.1"), rig.Restamp(program, "go1.21.1"), rig.Restamp(program, "go1.20.1")),
		"tests.gz": gzipped.Bytes(),
		"cut.gz":   gzipped.Bytes()[:gzipped.Len()/2],
		"not.gz":   []byte(gzipMagic + "text"),
	}, "cut.gz", "install", "not.gz", "tests.gz")
	list := func(layers ...[]byte) (lines []string) {
		for _, p := range overlayOf(t, layers...).Programs {
			lines = append(lines, fmt.Sprint(p.Path, " ", p.GoVersion, p.Problem, " ", p.Links("golang.org/x/net/http2")))
		}
		return lines
	}
	want := []string{
		"/cut.gz unexpected EOF false", "/install go1.22.1 true", "/install/bin/provider go1.20.1 true", "/install/tool go1.21.1 true", "/tests.gz go1.23.1 true",
	}
	if diff := cmp.Diff(want, list(base)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{want[0], want[4]}, list(base, archiveOf(t, nil, ".wh.install"))); diff != "" {
		t.Error("with the installer deleted:", diff)
	}
}

func TestLayerMustMatchItsDigest(t *testing.T) {
	t.Parallel()
	plain := archiveOf(t, map[string][]byte{"os-release": []byte("ID=fedora\n")}, "etc/os-release")
	var gzipped, zstandard bytes.Buffer
	encoder, err := zstd.NewWriter(&zstandard)
	rig.Must(t, err)
	for _, w := range []io.WriteCloser{gzip.NewWriter(&gzipped), encoder} {
		_, err := w.Write(plain)
		rig.Must(t, err)
		rig.Must(t, w.Close())
	}
	for _, blob := range [][]byte{plain, gzipped.Bytes(), zstandard.Bytes()} {
		if got := overlayOf(t, blob).OS; got != "fedora" {
			t.Errorf("the system is %q", got)
		}
		flipped := slices.Clone(blob)
		flipped[len(blob)-1] ^= 1
		for _, damaged := range [][]byte{flipped, blob[:len(blob)/2], append(slices.Clone(blob), 0)} {
			if _, err := ReadLayer(t.Context(), bytes.NewReader(damaged), describeBlob(blob), t.TempDir()); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("a damaged layer gave %v", err)
			}
		}
	}
	if err := CheckLimits(&v1.Manifest{Layers: []v1.Descriptor{{Size: 10 << 30}}}); err != nil {
		t.Error(err)
	}
	if CheckLimits(&v1.Manifest{Layers: []v1.Descriptor{{Size: maxLayerSize + 1}}}) == nil {
		t.Error("a layer past the limit was taken")
	}
}

// realDatabase returns the database of a real image, from among go-rpmdb's own files.
func realDatabase(t testing.TB, name string) []byte {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/knqyf263/go-rpmdb").Output()
	rig.Must(t, err)
	database, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "pkg", "testdata", name))
	rig.Must(t, err)
	return database
}

func databaseLayer(t *testing.T, name string, database []byte) []byte {
	return archiveOf(t, map[string][]byte{name: database}, "var/lib/rpm/"+name)
}

func TestDatabasesMatchRPM(t *testing.T) {
	t.Parallel()
	rpm := rig.Program(t, "rpm")
	for _, name := range []string{"rockylinux-9/rpmdb.sqlite", "fedora35/rpmdb.sqlite", "ubi8-s390x/Packages", "centos7-plain/Packages"} {
		database, dir := realDatabase(t, name), t.TempDir()
		rig.Must(t, os.WriteFile(filepath.Join(dir, filepath.Base(name)), database, 0o644))
		listed, err := exec.Command(rpm, "--dbpath", dir, "-qa", "--queryformat", `%{NAME}-%{EPOCHNUM}:%{VERSION}-%{RELEASE}\n`).Output()
		rig.Must(t, err)
		var got []string
		for _, p := range overlayOf(t, databaseLayer(t, filepath.Base(name), database)).RPMs {
			got = append(got, p.Name+"-"+p.Version)
		}
		want := strings.Fields(strings.ReplaceAll(string(listed), "-0:", "-"))
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" || len(got) < 100 {
			t.Errorf("%s has %d packages:\n%s", name, len(got), diff)
		}
	}
}

func TestDamagedDatabaseIsNoShortList(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"rockylinux-9/rpmdb.sqlite", "libuuid/Packages"} {
		database := realDatabase(t, name)
		whole := databaseLayer(t, filepath.Base(name), database)
		zeroed := slices.Clone(database)
		clear(zeroed[len(zeroed)/4:])
		for _, damaged := range [][]byte{database[:len(database)/2], zeroed, []byte("text")} {
			got := overlayOf(t, whole, databaseLayer(t, filepath.Base(name), damaged))
			if len(got.RPMs) > 0 || got.RPMProblem == "" {
				t.Errorf("%s gave %d packages, and the problem %q", name, len(got.RPMs), got.RPMProblem)
			}
		}
	}
}

func TestChangesInTheLogCount(t *testing.T) {
	t.Parallel()
	database := realDatabase(t, "rockylinux-9/rpmdb.sqlite")
	before := overlayOf(t, databaseLayer(t, "rpmdb.sqlite", database))
	if i := slices.IndexFunc(before.RPMs, func(p fact.InstalledRPM) bool { return p.Name == "openssl-libs" }); i < 0 || before.RPMs[i].Source != "openssl" {
		t.Errorf("openssl-libs is not of openssl: %v", before.RPMs)
	}
	file := filepath.Join(t.TempDir(), "rpmdb.sqlite")
	rig.Must(t, os.WriteFile(file, database, 0o644))
	db, err := sql.Open("sqlite", "file:"+file+"?_pragma=locking_mode(exclusive)&_pragma=journal_mode(wal)&_pragma=foreign_keys(0)")
	rig.Must(t, err)
	defer db.Close()
	_, err = db.Exec("DELETE FROM Packages WHERE hnum = (SELECT max(hnum) FROM Packages)")
	rig.Must(t, err)
	files := map[string][]byte{}
	for _, name := range []string{file, file + logSuffix} {
		files[filepath.Base(name)], err = os.ReadFile(name)
		rig.Must(t, err)
	}
	after := overlayOf(t, archiveOf(t, files, "var/lib/rpm/rpmdb.sqlite", "var/lib/rpm/rpmdb.sqlite-wal"))
	if len(after.RPMs) != len(before.RPMs)-1 {
		t.Errorf("%d packages became %d (%s)", len(before.RPMs), len(after.RPMs), after.RPMProblem)
	}
}

func FuzzLayer(f *testing.F) {
	files := map[string][]byte{"tool": []byte("\x7fELF UPX!"), "os-release": []byte("ID=rhel\n"), "meta.json": []byte(`{"rpmdb.pkglist":[["a","0","1","2","x"]]}`)}
	f.Add(archiveOf(f, files, "bin/", "bin/tool", "a=bin/tool", "b=c", ".wh.a", "etc/os-release", metadataPath))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, blob []byte) {
		layer, err := ReadLayer(t.Context(), bytes.NewReader(blob), describeBlob(blob), dir)
		if err != nil {
			return
		}
		for _, p := range Overlay(new(v1.ConfigFile), []*fact.Layer{layer, layer}).Programs {
			if p.Path != cleanPath(p.Path) {
				t.Errorf("a program is at %q", p.Path)
			}
		}
	})
}

func FuzzEmbedded(f *testing.F) {
	f.Add(installerWith(f, []byte(elfMagic), []byte(elfMagic), []byte(elfMagic)))
	f.Fuzz(func(t *testing.T, program []byte) {
		all, _ := EmbeddedIn(io.NewSectionReader(bytes.NewReader(program), 0, int64(len(program))))
		for _, embedded := range all {
			if _, err := embedded.open(); err != nil {
				t.Errorf("%q is listed, but: %v", embedded.Name, err)
			}
		}
	})
}

// FuzzDatabase writes over a real database, for no fuzzer finds the way to one by itself.
func FuzzDatabase(f *testing.F) {
	databases := [][]byte{realDatabase(f, "libuuid/Packages"), realDatabase(f, "cbl-mariner-2.0/rpmdb.sqlite")}
	f.Add(uint8(0), uint32(8192+16), []byte{2})
	f.Add(uint8(1), uint32(4096), []byte{0xff, 0xff})
	file := filepath.Join(f.TempDir(), "database")
	f.Fuzz(func(t *testing.T, which uint8, offset uint32, patch []byte) {
		database := slices.Clone(databases[int(which)%len(databases)])
		copy(database[offset%uint32(len(database)):], patch)
		rig.Must(t, os.WriteFile(file, database, 0o644))
		if read, err := readDatabase(file, ""); read == nil && err == nil {
			t.Error("it gave neither a database nor an error")
		}
	})
}
