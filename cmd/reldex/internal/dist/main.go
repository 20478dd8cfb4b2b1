// Command dist builds the release archives and their checksums into dist/. It is
// run from the repository's root, by `make dist`, and needs only Go.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: dist VERSION OS/ARCH...")
	}
	if err := dist(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func dist(version string, platforms []string) error {
	stage, err := os.MkdirTemp("", "dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	common, linker := filepath.Join(stage, "common"), "-ldflags=-s -w -X main.stampedVersion="+version
	readme, err := os.ReadFile("README.md")
	err = errors.Join(err,
		os.RemoveAll("dist"), os.Mkdir("dist", 0o755),
		os.CopyFS(filepath.Join(common, "docs"), os.DirFS("docs")),
		os.WriteFile(filepath.Join(common, "README.md"), readme, 0o644),
		goCommand(nil, "run", "-tags=manual", linker, "./cmd/reldex", common).Run())
	if err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		name, root := fmt.Sprintf("reldex-%s-%s-%s", version, goos, goarch), filepath.Join(stage, goos+goarch)
		env := []string{"GOOS=" + goos, "GOARCH=" + goarch}
		err := errors.Join(
			os.CopyFS(filepath.Join(root, name), os.DirFS(common)),
			copyLicences(env, filepath.Join(root, name, "licences")),
			goCommand(env, "build", "-trimpath", linker, "-o", filepath.Join(root, name), "./cmd/reldex").Run())
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		pack, extension := tarGzip, ".tar.gz"
		if goos == "windows" {
			pack, extension = zipUp, ".zip"
		}
		var archive bytes.Buffer
		if err := errors.Join(pack(&archive, os.DirFS(root)), os.WriteFile(filepath.Join("dist", name+extension), archive.Bytes(), 0o644)); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name+extension)
		fmt.Println(filepath.Join("dist", name+extension))
	}
	return os.WriteFile(filepath.Join("dist", "SHA256SUMS"), sums.Bytes(), 0o644)
}

func goCommand(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(append(os.Environ(), "CGO_ENABLED=0"), env...), os.Stderr
	return cmd
}

func tarGzip(out *bytes.Buffer, files fs.FS) error {
	packed := gzip.NewWriter(out)
	archive := tar.NewWriter(packed)
	return errors.Join(archive.AddFS(files), archive.Close(), packed.Close())
}

func zipUp(out *bytes.Buffer, files fs.FS) error {
	archive := zip.NewWriter(out)
	return errors.Join(archive.AddFS(files), archive.Close())
}
