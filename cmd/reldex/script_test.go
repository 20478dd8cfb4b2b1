package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

// TestScripts runs testdata/script. Each script finds the sample in git/ and
// releases/, and its payloads as images in the repository $REGISTRY/release.
func TestScripts(t *testing.T) {
	registry := rig.ServeRegistry(t, rig.RegistryHandler())
	for _, payload := range sample.Write(t.TempDir()).Payloads {
		registry.Push(t, "release:"+payload.Version+"-x86_64", payload.Image())
	}
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/script", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			sample.Write(env.WorkDir)
			env.Setenv("PATH", binDir)
			env.Setenv("REGISTRY", registry.Host)
			env.Setenv("RELDEX_INDEX", filepath.Join(env.WorkDir, "index"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "windows": windows, "shipping": shipping},
	})
}

// exits CODE PROGRAM ARGS... runs a program that must exit with a code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// windows FILE saves a file again as PowerShell's > does: UTF-16, with CRLF.
func windows(ts *testscript.TestScript, _ bool, args []string) {
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n"))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

// shipping writes the sample that has Go modules and published facts, into shipping/.
func shipping(ts *testscript.TestScript, _ bool, _ []string) {
	sample.WriteShipping(ts.MkAbs("shipping"))
}
