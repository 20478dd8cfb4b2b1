package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// An invocation ends with its line, or at a comment, a redirection or the next command.
	invocation = regexp.MustCompile(`(?m)(?:^|&& )reldex ((?:'[^']*'|[^'#<>&|\n])*)`)
	shellWord  = regexp.MustCompile(`'[^']*'|\S+`)
)

// commandsIn returns the arguments of each reldex command in a page's shell blocks.
func commandsIn(page string) (commands [][]string) {
	for _, block := range shellBlock.FindAllStringSubmatch(strings.ReplaceAll(page, "\\\n", " "), -1) {
		for _, line := range invocation.FindAllStringSubmatch(block[1], -1) {
			var args []string
			for _, word := range shellWord.FindAllString(line[1], -1) {
				args = append(args, strings.Trim(word, "'"))
			}
			commands = append(commands, args)
		}
	}
	return commands
}

// Most of the manual's commands name real registries and releases, so they are parsed but not run.
func TestTheManualsCommandsAreValid(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	rig.Must(t, err)
	found := 0
	for _, page := range append(pages, "../../README.md") {
		for _, args := range commandsIn(readFile(t, page)) {
			found++
			cmd, rest, err := newRoot().Find(args)
			if err == nil {
				err = errors.Join(cmd.ParseFlags(rest), cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateFlagGroups())
			}
			if err != nil {
				t.Errorf("%s: reldex %s: %v", page, strings.Join(args, " "), err)
			}
		}
	}
	if found < len(pages) {
		t.Errorf("found only %d commands in %d pages", found, len(pages))
	}
}

func TestTheManualsFirstStepsAnswer(t *testing.T) {
	dir, index := t.TempDir(), t.TempDir()
	s := sample.WriteShipping(dir)
	reldex(t, 0, index, "ingest", "--offline", "--git-dir", s.GitDir, s.ReleaseDir, filepath.Join(dir, "published"),
		"../../testdata/demo/graph.json", "../../testdata/demo/graph-data")
	steps, _, _ := strings.Cut(readFile(t, "../../docs/getting-started.md"), "## Real releases")
	commands := commandsIn(steps)
	if len(commands) == 0 {
		t.Fatal("found no commands")
	}
	for _, args := range commands {
		cmd := command(index, args...)
		cmd.Dir = "../.."
		answer, err := cmd.Output()
		var exit *exec.ExitError
		saysNo := errors.As(err, &exit) && exit.ExitCode() == 4
		if len(answer) == 0 || err != nil && !saysNo {
			t.Errorf("reldex %s: %v, after %q", strings.Join(args, " "), err, answer)
		}
	}
}
