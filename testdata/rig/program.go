package rig

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// programSource is a tiny program with three dependencies. Of golang.org/x/net it calls
// http2, has idna only inlined, and leaves html out. Of example.com/limits it uses a
// function that the compiler folds into a constant.
var programSource = map[string]string{
	"go.mod": "module example.com/tool\n\ngo 1.22\n\nrequire (\n\texample.com/limits v1.0.0\n\tgolang.org/x/net v0.10.0\n\tgopkg.in/yaml.v2 v2.4.0\n)\n",
	"main.go": `package main

import (
	"example.com/limits"
	"golang.org/x/net/http2"
	"golang.org/x/net/idna"
	"gopkg.in/yaml.v2"
)

var table, commit = []int{1, 2, 3}, ""

func main() { println(http2.Serve(), idna.At(table, yaml.First(table)), limits.Most(), commit) }
`,
	"vendor/modules.txt": "# example.com/limits v1.0.0\n## explicit; go 1.22\nexample.com/limits\n" +
		"# golang.org/x/net v0.10.0\n## explicit; go 1.22\ngolang.org/x/net/html\ngolang.org/x/net/http2\ngolang.org/x/net/idna\n" +
		"# gopkg.in/yaml.v2 v2.4.0\n## explicit; go 1.22\ngopkg.in/yaml.v2\n",
	"vendor/example.com/limits/limits.go":    "package limits\n\nfunc Most() int { return 7 }\n",
	"vendor/golang.org/x/net/html/html.go":   "package html\n\nfunc Parse() {}\n",
	"vendor/golang.org/x/net/http2/http2.go": "package http2\n\n//go:noinline\nfunc Serve() int { return 2 }\n",
	"vendor/golang.org/x/net/idna/idna.go":   "package idna\n\nfunc At(all []int, i int) int { return all[i] * 3 }\n",
	"vendor/gopkg.in/yaml.v2/yaml.go":        "package yaml\n\n//go:noinline\nfunc First[T any](all []T) T { return all[0] }\n",
}

// GoProgram builds a tiny program. An option is a flag of `go build`, or else a variable such as GOARCH=s390x.
func GoProgram(t testing.TB, options ...string) []byte {
	t.Helper()
	dir := t.TempDir()
	for name, content := range programSource {
		Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	build := exec.Command("go", "build", "-mod=vendor", "-buildvcs=false", "-o", "program")
	build.Dir, build.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	for _, option := range options {
		if strings.HasPrefix(option, "-") {
			build.Args = append(build.Args, option)
		} else {
			build.Env = append(build.Env, option)
		}
	}
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", build, err, out)
	}
	program, err := os.ReadFile(filepath.Join(dir, "program"))
	Must(t, err)
	return program
}

// Restamp returns a program that says it was built by another Go, with some old and new
// texts replaced in its list of modules. That saves building one for each version.
func Restamp(program []byte, goVersion string, oldNew ...string) []byte {
	const headerSize, frameSize = 32, 16
	start := bytes.Index(program, []byte("\xff Go buildinf:")) + headerSize
	end, modules := start, ""
	for range 2 { // the version, and then the modules
		length, n := binary.Uvarint(program[end:])
		modules, end = string(program[end+n:][:length]), end+n+int(length)
	}
	settings := strings.Index(modules, "build\t") // they go, to make room
	modules = strings.NewReplacer(oldNew...).Replace(modules[:settings]) + modules[len(modules)-frameSize:]

	var stamp []byte
	for _, text := range []string{goVersion, modules} {
		stamp = append(binary.AppendUvarint(stamp, uint64(len(text))), text...)
	}
	if len(stamp) > end-start {
		panic(fmt.Sprintf("the new build information is %d bytes too long", len(stamp)-(end-start)))
	}
	program = slices.Clone(program)
	copy(program[start:], stamp)
	return program
}

// ComponentImage returns an image of some layers, with Red Hat's name for it in its labels.
func ComponentImage(name string, layers ...v1.Layer) v1.Image {
	config := &v1.ConfigFile{OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{Labels: map[string]string{"name": name}}}
	image, err := mutate.ConfigFile(empty.Image, config)
	check(err)
	image, err = mutate.AppendLayers(image, layers...)
	check(err)
	return image
}
