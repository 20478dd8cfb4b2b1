package rig

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Package is an RPM: its name, epoch, version, release and architecture.
type Package [5]string

// RPMDatabase builds and installs empty packages, and returns rpm's own database of them.
func RPMDatabase(t testing.TB, packages ...Package) []byte {
	t.Helper()
	dir := t.TempDir()
	run := func(program string, args ...string) {
		cmd := exec.Command(Program(t, program), append([]string{"--dbpath", filepath.Join(dir, "db")}, args...)...)
		cmd.Env = append(os.Environ(), "HOME="+dir)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	spec := "Name: all\nVersion: 1\nRelease: 1\nSummary: none\nLicense: none\nBuildArch: noarch\n%description\n"
	for _, p := range packages {
		spec += fmt.Sprintf("%%package -n %s\nVersion: %s\nRelease: %s\nSummary: none\n", p[0], p[2], p[3])
		if p[1] != "0" {
			spec += "Epoch: " + p[1] + "\n"
		}
		spec += fmt.Sprintf("%%description -n %[1]s\n%%files -n %[1]s\n", p[0])
	}
	Must(t, os.WriteFile(filepath.Join(dir, "all.spec"), []byte(spec), 0o644))
	run("rpmbuild", "-bb", "--define", "_topdir "+dir, filepath.Join(dir, "all.spec"))
	run("rpm", "--install", "--justdb", "--nodeps", filepath.Join(dir, "RPMS", "noarch", "*.rpm"))
	database, err := os.ReadFile(filepath.Join(dir, "db", "rpmdb.sqlite"))
	Must(t, err)
	return database
}

// LayerFile is a file of a layer, or a hard link to an earlier one.
type LayerFile struct {
	Name, Link string
	Content    []byte
}

// Layer returns a layer with some files, in their order.
func Layer(files ...LayerFile) v1.Layer {
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	for _, f := range files {
		header := &tar.Header{Name: f.Name, Mode: 0o644, Size: int64(len(f.Content))}
		if f.Link != "" {
			header.Typeflag, header.Linkname = tar.TypeLink, f.Link
		}
		check(archive.WriteHeader(header))
		_, err := archive.Write(f.Content)
		check(err)
	}
	check(archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil })
	check(err)
	return layer
}
