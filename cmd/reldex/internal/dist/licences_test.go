package main

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

// The linker's own list of modules is the oracle. .ci/run holds a whole archive against it too.
func TestEveryLinkedModuleHasItsLicence(t *testing.T) {
	t.Chdir("../../../..")
	program, dir := filepath.Join(t.TempDir(), "reldex"), t.TempDir()
	rig.Must(t, goCommand(nil, "build", "-o", program, "./cmd/reldex").Run())
	build, err := buildinfo.ReadFile(program)
	rig.Must(t, err)
	if len(build.Deps) == 0 {
		t.Fatal("the program lists no modules")
	}
	rig.Must(t, copyLicences(nil, dir))

	licensed := []string{"go", "k8s.io/client-go/third_party/forked/golang"} // the second differs from its module
	for _, module := range build.Deps {
		licensed = append(licensed, module.Path)
	}
	for _, path := range licensed {
		files, err := os.ReadDir(filepath.Join(dir, path))
		if !slices.ContainsFunc(files, func(f os.DirEntry) bool { return f.Type().IsRegular() }) {
			t.Errorf("no licence of %s: %v", path, err)
		}
	}
}
