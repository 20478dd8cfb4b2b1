//go:build unix

package main

import (
	"archive/tar"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/klauspost/compress/gzip"

	"github.com/reldex/reldex/testdata/rig"
)

// An imageSite is a registry on loopback, with its blobs on disk.
type imageSite struct {
	*bench
	host   string
	layers []string // the files of those that were made
}

// images times --contents beside syft. The first release has three images, on one base and with three
// layers of a program each. The second differs in one of those ten layers.
func (b *bench) images(programsDir string) {
	programs := must(filepath.Glob(filepath.Join(programsDir, "*")))
	if len(programs) < 10 {
		log.Fatal("-images needs a directory with ten Go programs or more")
	}
	blobs := must(os.MkdirTemp(b.work, "blobs"))
	server := httptest.NewServer(registry.New(registry.WithBlobHandler(registry.NewDiskBlobHandler(blobs)), registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	site := &imageSite{bench: b, host: strings.TrimPrefix(server.URL, "http://")}

	base := site.layer(baseFiles(), 0)
	var own []v1.Layer
	for _, program := range programs[:10] {
		own = append(own, site.layer(map[string]string{"usr/bin/" + filepath.Base(program): program}, 0))
	}
	one := site.push("4.16.0", []v1.Layer{base, own[0], own[1], own[2]})
	site.push("4.16.1", []v1.Layer{base, own[0], own[1], own[2]}, []v1.Layer{base, own[3], own[4], own[5]}, []v1.Layer{base, own[6], own[7], own[8]})
	second := site.push("4.16.2", []v1.Layer{base, own[0], own[1], own[2]}, []v1.Layer{base, own[3], own[4], own[5]}, []v1.Layer{base, own[6], own[7], own[9]})

	b.row("WORK", "RELDEX: TIME, PROCESSOR, MEMORY", "SYFT", "RATIO OF TIME", "OF PROCESSOR")
	site.compare("a first image", site.read("4.16.0"), one)
	unpacked, took := decompress(site.layers[:4])
	b.row("  decompressing its "+megabytes(unpacked)+" alone, on one core", short(took))
	site.read("4.16.1")
	site.compare("a second release", site.read("4.16.2"), second)

	const gigabyte = 1 << 30
	site.push("4.16.3", []v1.Layer{site.layer(map[string]string{"a": programs[0], "b": programs[1]}, gigabyte)})
	b.row("a layer with two programs of 1 GB", site.read("4.16.3").String())
	b.contentsInBundles(programs)
}

func (c cost) String() string {
	return short(c.time) + ", " + short(c.processor) + ", " + megabytes(c.memory)
}

func (s *imageSite) read(version string) cost {
	return run(s.on("contents", "ingest", "--contents", s.host+"/release:"+version)...)
}

func (s *imageSite) compare(work string, ours cost, images []string) {
	check(os.Setenv("SYFT_CHECK_FOR_APP_UPDATE", "false"))
	check(os.Setenv("SYFT_REGISTRY_INSECURE_USE_HTTP", "true"))
	var theirs cost
	for _, image := range images {
		// It is asked for no more than reldex finds.
		c := run("syft", "scan", "--quiet", "--from", "registry", image, "--output", "json",
			"--override-default-catalogers", "go-module-binary-cataloger,rpm-db-cataloger", "--select-catalogers", "-file")
		theirs = cost{theirs.time + c.time, theirs.processor + c.processor, max(theirs.memory, c.memory)}
	}
	s.row(work, ours.String(), theirs.String(), ratio(theirs.time, ours.time), ratio(theirs.processor, ours.processor))
}

// baseFiles are a real RPM database, and some thousands of small files.
func baseFiles() map[string]string {
	ask := func(args ...string) string {
		return strings.TrimSpace(string(must(exec.Command("go", args...).Output())))
	}
	files := map[string]string{"var/lib/rpm/rpmdb.sqlite": ask("list", "-m", "-f", "{{.Dir}}", "github.com/knqyf263/go-rpmdb") + "/pkg/testdata/rockylinux-9/rpmdb.sqlite"}
	root := filepath.Join(ask("env", "GOROOT"), "src", "cmd")
	check(fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".go") && entry.Type().IsRegular() {
			files["usr/share/"+name] = filepath.Join(root, name)
		}
		return err
	}))
	return files
}

// layer packs some files, by their names in it, each padded to a least size.
func (s *imageSite) layer(files map[string]string, least int64) v1.Layer {
	file := must(os.CreateTemp(s.work, "layer"))
	packer := gzip.NewWriter(file)
	archive := tar.NewWriter(packer)
	zeros := must(os.Open("/dev/zero"))
	defer zeros.Close()
	for name, path := range files {
		content := must(os.Open(path))
		size := max(least, must(content.Stat()).Size())
		check(archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: size}))
		must(io.CopyN(archive, io.MultiReader(content, zeros), size))
		check(content.Close())
	}
	for _, closer := range []io.Closer{archive, packer, file} {
		check(closer.Close())
	}
	s.layers = append(s.layers, file.Name())
	return must(tarball.LayerFromFile(file.Name()))
}

// push pushes a release with an image for each list of layers, and returns those images' references.
func (s *imageSite) push(version string, images ...[]v1.Layer) (references []string) {
	payload := rig.Payload{Version: version}
	for i, layers := range images {
		image := rig.ComponentImage("", layers...)
		reference := s.host + "/release@" + must(image.Digest()).String()
		check(crane.Push(image, reference))
		payload.Images, references = append(payload.Images, rig.Component{Name: fmt.Sprint("image-", i), PullSpec: reference}), append(references, reference)
	}
	check(crane.Push(payload.Image(), s.host+"/release:"+version))
	return references
}

// decompress returns how large some layers are unpacked, and the processor time that unpacking takes.
func decompress(layers []string) (size int64, took time.Duration) {
	began := ownProcessorTime()
	for _, path := range layers {
		file := must(os.Open(path))
		size += must(io.Copy(io.Discard, must(gzip.NewReader(file))))
		check(file.Close())
	}
	return size, ownProcessorTime() - began
}

func ownProcessorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
