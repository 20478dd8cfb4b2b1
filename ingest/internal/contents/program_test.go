package contents

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/testdata/rig"
)

func readBytes(program []byte) *fact.Program {
	return ReadProgram(io.NewSectionReader(bytes.NewReader(program), 0, int64(len(program))))
}

func checkLinked(t *testing.T, p *fact.Program) {
	t.Helper()
	if p == nil || p.Problem != "" || !p.HasPackages {
		t.Fatalf("it was read as %+v", p)
	}
	for importPath, want := range map[string]bool{
		"golang.org/x/net/http2": true, "golang.org/x/net/idna": true, "gopkg.in/yaml.v2": true, "runtime": true, "example.com/tool": true,
		"golang.org/x/net/html": false, "golang.org/x/net": false, "net/http": false,
	} {
		if p.Links(importPath) != want {
			t.Errorf("%s is linked: %v", importPath, !want)
		}
	}
	if net := p.Find("golang.org/x/net"); net == nil || net.Version != "v0.10.0" || p.Module != "example.com/tool" || p.Version != "" {
		t.Errorf("its modules are %s %s and %+v", p.Module, p.Version, p.Dependencies())
	}
}

func TestStrippedProgram(t *testing.T) {
	t.Parallel()
	const redHats = "go1.22.7 (Red Hat 1.22.7-1.el9_5) X:strictfipsruntime"
	program := rig.Restamp(rig.GoProgram(t, "-ldflags=-s -w"), redHats)

	// patchelf puts an empty segment first, and debug/buildinfo then finds nothing.
	patched := slices.Clone(program)
	clear(patched[64:][:56])
	// sstrip leaves no sections.
	bare := slices.Clone(program)
	clear(bare[40:48])
	clear(bare[60:64])
	for name, variant := range map[string][]byte{"whole": program, "patched": patched, "bare": bare} {
		t.Run(name, func(t *testing.T) {
			p := readBytes(variant)
			checkLinked(t, p)
			if p.GoVersion != redHats {
				t.Errorf("its Go is %q", p.GoVersion)
			}
		})
	}

	for name, damaged := range map[string][]byte{
		"cut off":     program[:len(program)/2],
		"overwritten": bytes.ReplaceAll(program, []byte(buildInfoMagic), make([]byte, len(buildInfoMagic))),
		"packed":      append([]byte("\x7fELF UPX!"), make([]byte, 100)...),
	} {
		if p := readBytes(damaged); p == nil || p.Problem == "" {
			t.Errorf("a program that is %s was read as %+v", name, p)
		}
	}
	if p := readBytes(bytes.ReplaceAll(program, []byte(tableMagics[0]+"\x00\x00"), make([]byte, 6))); p.Problem != "" || p.HasPackages {
		t.Errorf("with no function table: problem %q, packages known: %v", p.Problem, p.HasPackages)
	}
	if p := readBytes(append([]byte("\x7fELF"), make([]byte, 100)...)); p != nil {
		t.Errorf("another language's program was read as %+v", p)
	}
}

// That is how Red Hat builds, and the function table then has no section and no symbol.
func TestProgramOfTheSystemsLinker(t *testing.T) {
	t.Parallel()
	rig.Program(t, "gcc")
	checkLinked(t, readBytes(rig.GoProgram(t, "CGO_ENABLED=1", "-buildmode=pie", "-ldflags=-s -w -linkmode=external")))
}

func TestThisProgramMatchesTheGoCommand(t *testing.T) {
	t.Parallel()
	program, err := os.ReadFile(os.Args[0])
	rig.Must(t, err)
	want, err := exec.Command("go", "version", "-m", os.Args[0]).Output()
	rig.Must(t, err)
	p := readBytes(program)
	if !strings.Contains(string(want), ": "+p.GoVersion+"\n") || strings.Count(string(want), "\tdep\t") != len(p.Dependencies()) {
		t.Errorf("got %s with %d modules, want\n%s", p.GoVersion, len(p.Dependencies()), want)
	}
	for _, m := range p.Dependencies() {
		if !strings.Contains(string(want), "\tdep\t"+m.Path+"\t"+m.Version+"\t") {
			t.Errorf("the go command does not list %s %s", m.Path, m.Version)
		}
	}
	if !p.Links("github.com/knqyf263/go-rpmdb/pkg") || p.Links("net/rpc") {
		t.Error("its packages are not those that it imports")
	}
}

func TestPackageOf(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"net/http.(*Server).Serve.func1":                   "net/http",
		"gopkg.in/yaml%2ev2.Unmarshal":                     "gopkg.in/yaml%2ev2",
		"slices.Sort[go.shape.[]example.com/a.T]":          "slices",
		"go.uber.org/zap.Any":                              "go.uber.org/zap",
		"example.com/a.T.M-fm":                             "example.com/a",
		"type:.eq.golang.org/x/net/html.Node":              "",
		"type..eq.golang.org/x/net/html.Node":              "",
		"go:(*struct { example.com/a.T }).example.com/a.M": "",
		"_cgo_topofstack":                                  "",
	} {
		if got := string(packageOf([]byte(name))); got != want {
			t.Errorf("%s is of %q, want %q", name, got, want)
		}
	}
}

func TestCommitInFlags(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		`-s -X k8s.io/component-base/version.gitCommit=1111111 -X github.com/openshift/oc/pkg/version.commitFromGit="0c63f9d"`: "0c63f9d",
		`-X 'k8s.io/component-base/version.gitCommit=1111111'`:                                                                 "1111111",
		`-X=main.Revision=abcdef0123`:                  "abcdef0123",
		`-X main.commit=unknown -X main.date=20240101`: "",
	} {
		if got := commitInFlags(flags, "github.com/openshift/oc"); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}

func FuzzProgram(f *testing.F) {
	modules := strings.Repeat("-", buildInfoFrameSize) + "path\ta.b/c\ndep\ta.b/d\tv1.0.0\t\n" + strings.Repeat("-", buildInfoFrameSize)
	info := buildInfoMagic + "\x08\x02" + strings.Repeat("\x00", 16) + "\x06go1.22" + string(rune(len(modules))) + modules
	table := tableMagics[0] + "\x00\x00\x01\x04" + strings.Repeat("\x00", 12) + "\x28\x00\x00\x00\x48\x00\x00\x00" + strings.Repeat("\x00", 12)
	f.Add([]byte("\x7fELF" + strings.Repeat("\x00", 12) + table + "runtime.main\x00a.b/d.F\x00" + strings.Repeat("\x00", 19) + info))
	f.Fuzz(func(t *testing.T, program []byte) {
		if p := readBytes(program); p != nil && p.Problem == "" && p.GoVersion == "" {
			t.Errorf("it has neither a version nor a problem: %+v", p)
		}
	})
}
