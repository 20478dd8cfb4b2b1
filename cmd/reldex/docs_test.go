package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/reldex/reldex/testdata/rig"
)

// TestManual runs the commands of the README and the manual that need no corpus. A
// command must exit with 0, or as its comment says, and print what the page shows.
func TestManual(t *testing.T) {
	site := newManualSite(t)
	runManual(t, site, func(e example) bool { return e.Index != corpusIndex })
}

// testManualOnTheCorpus runs the others, on a copy of an index of the corpus's series.
func testManualOnTheCorpus(t *testing.T, series string) {
	site := newManualSite(t)
	site.addCorpus(t, series)
	runManual(t, site, func(e example) bool { return e.Index == corpusIndex })
}

func runManual(t *testing.T, site *manualSite, wanted func(example) bool) {
	pages, err := filepath.Glob("../../docs/*.md")
	rig.Must(t, err)
	ran := 0
	for _, path := range append(pages, "../../README.md") {
		name, page := filepath.Base(path), readFile(t, path)
		if name == "performance.md" { // its commands are benchmarks
			continue
		}
		examples, notRun := examplesIn(page)
		for _, line := range notRun {
			t.Errorf("%s:%d has a command in a form that is not run", name, line)
		}
		quotesCorpus := slices.ContainsFunc(examples, func(e example) bool { return e.Index == corpusIndex && e.Shown != "" })
		if quotesCorpus && !strings.Contains(page, "reconstructed") {
			t.Errorf("%s quotes the corpus, and does not say that its pins are reconstructed", name)
		}
		t.Run(name, func(t *testing.T) {
			shell := newShell(t, site)
			for _, e := range examples {
				if wanted(e) {
					ran++
					t.Run(fmt.Sprint("line ", e.Line), func(t *testing.T) { shell.run(t, e) })
				}
			}
		})
	}
	if ran == 0 {
		t.Error("found no examples")
	}
}

// A shell runs the examples of one page, in order and in one directory.
type shell struct {
	*manualSite
	page    *testing.T // a server runs until the page ends
	dir     string
	runner  *interp.Runner
	output  screen
	current example
	server  string // the HOST:PORT of the last `reldex serve`
}

// A screen takes what is printed. The commands of a pipeline write to it at once.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func newShell(t *testing.T, site *manualSite) *shell {
	s := &shell{manualSite: site, page: t, dir: t.TempDir()}
	rig.Must(t, os.CopyFS(s.dir, os.DirFS(site.files)))
	var err error
	s.runner, err = interp.New(
		interp.Dir(s.dir), interp.Env(expand.ListEnviron(append(site.proxies(), "PATH="+os.Getenv("PATH"))...)),
		interp.StdIO(nil, &s.output, &s.output),
		interp.ExecHandlers(func(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
			return func(ctx context.Context, args []string) error { return s.exec(ctx, args, next) }
		}))
	rig.Must(t, err)
	return s
}

// otherPrograms are those that an example may run besides reldex.
var otherPrograms = []string{"cat", "curl", "jq"}

func (s *shell) run(t *testing.T, e example) {
	if e.Settings != "" {
		writeFileAt(t, filepath.Join(s.dir, "settings.yaml"), s.standIns.Replace(e.Settings))
		e.Command = "reldex version" // every command reads the settings
	}
	for _, program := range otherPrograms {
		if strings.Contains(e.Command, program+" ") {
			rig.Program(t, program)
		}
	}
	if bundle, err := os.ReadFile(filepath.Join(s.dir, "all.reldex")); err == nil { // its digest comes by another route
		writeFileAt(t, filepath.Join(s.dir, "all.sha256"), fmt.Sprintf("%x\n", sha256.Sum256(bundle)))
	}
	line := strings.ReplaceAll(s.standIns.Replace(e.Command), "127.0.0.1:8080", s.server)
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	rig.Must(t, err)
	s.current = e
	s.output.text.Reset()
	for _, statement := range script.Stmts {
		var status interp.ExitStatus
		if err := s.runner.Run(t.Context(), statement); !errors.As(err, &status) {
			rig.Must(t, err)
		}
		if !mayExitWith(e.Command, int(status)) {
			t.Fatalf("%s: exit code %d\n%.3000s", e.Command, status, &s.output.text)
		}
	}
	if e.Shown != "" && !isShownBy(s.output.text.String(), e.Shown) {
		t.Errorf("%s is shown to print\n%s\nbut prints\n%.3000s", e.Command, e.Shown, &s.output.text)
	}
}

var statedCode = regexp.MustCompile(`# .*exit code (\d)`)

// mayExitWith allows the code that a command's comment states. With no such comment it
// allows 0, and also 4 if the command asks a question to which that is the answer "no".
func mayExitWith(command string, code int) bool {
	if stated := statedCode.FindStringSubmatch(command); stated != nil {
		return stated[1] == strconv.Itoa(code)
	}
	isYesOrNo := strings.Contains(command, " --in ") || strings.Contains(command, " --fix ") || strings.HasPrefix(command, "reldex triage")
	return code == 0 || isYesOrNo && code == int(exitNotFound)
}

func (s *shell) exec(ctx context.Context, args []string, next interp.ExecHandlerFunc) error {
	streams := interp.HandlerCtx(ctx)
	switch program := filepath.Base(args[0]); {
	case program == "reldex":
		return s.reldex(streams, args[1:])
	case program == "oc": // it would ask a cluster
		_, err := fmt.Fprint(streams.Stdout, s.releaseInfo)
		return err
	case program == "make" || program == "go": // they would build into the checkout, or run this test again
		if command := strings.Join(args, " "); !strings.Contains(s.ciScript, command) {
			return fmt.Errorf(".ci/run does not run %q", command)
		}
		return nil
	case slices.Contains(otherPrograms, program):
		return next(ctx, args)
	}
	return fmt.Errorf("the test does not know %s", args[0])
}

func (s *shell) reldex(streams interp.HandlerContext, args []string) error {
	cmd := exec.Command(filepath.Join(binDir, "reldex"), append(args, s.standInFlags(args)...)...)
	cmd.Dir, cmd.Env = s.dir, append(s.proxies(), "HOME="+s.dir, "RELDEX_INDEX="+s.indexFor(streams.Env, args[0]))
	if _, err := os.Stat(filepath.Join(s.dir, "settings.yaml")); err == nil {
		cmd.Env = append(cmd.Env, "RELDEX_CONFIG=settings.yaml")
	}
	if args[0] == "serve" {
		return s.serve(cmd)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.Stdin, streams.Stdout, streams.Stderr
	err := cmd.Run()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return interp.ExitStatus(exit.ExitCode())
	}
	return err
}

func (s *shell) indexFor(env expand.Environ, command string) string {
	switch exported := env.Get("RELDEX_INDEX").String(); {
	case exported != "":
		return exported
	case command == "import":
		return "behind-the-air-gap"
	case s.current.Index == corpusIndex:
		return s.corpus
	case s.current.Index == demoIndex:
		return ".demo/index"
	}
	return "index"
}

// serve starts a server, and returns once it listens.
func (s *shell) serve(cmd *exec.Cmd) error {
	var logged bytes.Buffer
	cmd.Stderr = &logged
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	greeting, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("%w: %s", cmd.Wait(), &logged)
	}
	s.page.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	_, s.server, _ = strings.Cut(strings.TrimSpace(greeting), "://")
	s.server = strings.TrimSuffix(s.server, "/")
	return nil
}

func writeFileAt(t *testing.T, path, content string) {
	t.Helper()
	rig.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
}
