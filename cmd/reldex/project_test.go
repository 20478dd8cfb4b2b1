package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

const module = "github.com/reldex/reldex/"

func TestImportsRunOneWay(t *testing.T) {
	for packages, forbidden := range map[string][]string{
		"index/...":  {module + "ingest", module + "query", module + "cmd", module + "testdata", "net/http"},
		"query/...":  {module + "ingest", module + "cmd", module + "testdata"},
		"ingest/...": {module + "query", module + "cmd", module + "testdata"},
		"cmd/reldex": {module + "testdata", "testing"},
	} {
		for imported := range strings.FieldsSeq(output(t, 0, exec.Command("go", "list", "-deps", module+packages))) {
			if slices.ContainsFunc(forbidden, func(f string) bool { return imported == f || strings.HasPrefix(imported, f+"/") }) {
				t.Errorf("%s imports %s", packages, imported)
			}
		}
	}
}

func TestQueryNeverReachesTheNetwork(t *testing.T) {
	// The library for archives has these. They offer adapters to servers, which nothing here calls.
	adapters := []string{"github.com/andybalholm/brotli", "github.com/spf13/afero", "expvar"}
	list := exec.Command("go", "list", "-deps", "-f", `{{range .Imports}}{{if eq . "net/http"}}{{$.ImportPath}}{{end}}{{end}}`, module+"query/...")
	for importer := range strings.FieldsSeq(output(t, 0, list)) {
		if !slices.Contains(adapters, importer) {
			t.Errorf("query depends on %s, which imports net/http", importer)
		}
	}
}

// TestAnotherModuleCanUseTheLibrary builds testdata/library outside the tree.
func TestAnotherModuleCanUseTheLibrary(t *testing.T) {
	root, err := filepath.Abs("../..")
	rig.Must(t, err)
	dir, s := t.TempDir(), sample.Write(t.TempDir())
	rig.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "testdata/library"))))
	// A workspace takes the versions, and so the downloads, of this module.
	work := fmt.Sprintf("go 1.26.0\nuse .\nuse %q\n", root)
	rig.Must(t, os.WriteFile(filepath.Join(dir, "go.work"), []byte(work), 0o644))
	run := exec.Command("go", "run", ".", t.TempDir(), s.GitDir, s.ReleaseDir, "OCPBUGS-101")
	run.Dir = dir
	same(t, "its output", output(t, 0, run), "4.1 present 4.1.1\n4.2 present 4.2.0-rc.0\n4.3 present 4.3.0\n")

	_, program, _ := strings.Cut(readFile(t, dir, "main.go"), "\npackage main\n")
	if !strings.Contains(readFile(t, root, "docs/library.md"), program) {
		t.Error("docs/library.md shows another program than testdata/library")
	}
}

// TestEveryReleasedFormatStillAnswers opens what earlier releases wrote. Each
// folder of testdata/formats has an index, a bundle, and facts that they must
// give for ever. Nothing there is ever written again.
func TestEveryReleasedFormatStillAnswers(t *testing.T) {
	formats, err := filepath.Glob("../../testdata/formats/[0-9]*")
	if err != nil || len(formats) == 0 {
		t.Fatalf("no released formats under testdata: %v", err)
	}
	for _, format := range formats {
		kept, imported := filepath.Join(t.TempDir(), "index"), t.TempDir()
		rig.Must(t, os.CopyFS(kept, os.DirFS(filepath.Join(format, "index"))))
		reldex(t, 0, imported, "import", filepath.Join(format, "bundle.reldex"))
		answers := func(dir string) {
			for entry := range strings.SplitSeq(strings.TrimPrefix(readFile(t, format, "answers.txt"), "$ reldex "), "$ reldex ") {
				line, want, _ := strings.Cut(entry, "\n")
				got, _ := command(dir, strings.Fields(line)...).Output()
				// An answer may gain lines, as JSON may gain keys.
				rest := string(got)
				for wanted := range strings.Lines(want) {
					var found bool
					if _, rest, found = strings.Cut(rest, strings.Trim(wanted, " ,\r\n")); !found {
						t.Fatalf("%s: %s lacks %q:\n%s", format, line, wanted, got)
					}
				}
			}
		}
		answers(kept)
		answers(imported)
		reldex(t, 0, kept, "reindex")
		reldex(t, 0, kept, "check")
		answers(kept)
	}
}
