package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
)

var update = flag.Bool("update", false, "rewrite generated and golden files")

// binDir holds the program, built as users get it.
var binDir string

func TestMain(m *testing.M) {
	os.Exit(func() int {
		var err error
		if binDir, err = os.MkdirTemp("", "reldex-test-"); err != nil {
			fmt.Println(err)
			return 1
		}
		defer os.RemoveAll(binDir)
		build := exec.Command("go", "build", "-o", binDir, ".")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil || os.Chmod(binDir, 0o755) != nil {
			fmt.Printf("%v\n%s", err, out)
			return 1
		}
		return m.Run()
	}())
}

// command returns the program on an index, with no settings of the user's and
// no other program to call.
func command(index string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(binDir, "reldex"), append([]string{"--index", index}, args...)...)
	cmd.Env = []string{"HOME=" + binDir}
	return cmd
}

// reldex runs the program, and returns what it prints. It must exit with code.
func reldex(t testing.TB, code int, index string, args ...string) string {
	t.Helper()
	return output(t, code, command(index, args...))
}

func output(t testing.TB, code int, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if !errors.As(err, new(*exec.ExitError)) {
		rig.Must(t, err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		t.Fatalf("%.300s: exit code %d, want %d\n%.2000s", cmd, got, code, stderr.String())
	}
	return string(out)
}

// same fails the test at the first line where two texts differ.
func same(t testing.TB, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	for i := range max(len(gotLines), len(wantLines)) {
		if a, b := strings.Join(gotLines[min(i, len(gotLines)):min(i+1, len(gotLines))], ""), strings.Join(wantLines[min(i, len(wantLines)):min(i+1, len(wantLines))], ""); a != b {
			t.Errorf("%s, line %d:\n got %q\nwant %q", what, i+1, a, b)
			return
		}
	}
}
