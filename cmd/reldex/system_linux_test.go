package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/reldex/reldex/testdata/rig"
	"github.com/reldex/reldex/testdata/sample"
)

func queries() [][]string {
	return [][]string{
		{"list"}, {"info", "4.2.1", "--commits"}, {"changelog", "4.1.2", "4.2.2"}, {"bugs", "4.1.2"}, {"which", "OCPBUGS-101"},
		{"search", "memory", "leak"}, {"missing", "4.1.2", "4.2.0"}, {"check"}, {"export", "-"},
	}
}

func sampleIndex(t *testing.T) (s *sample.Sample, dir string) {
	s, dir = sample.Write(t.TempDir()), t.TempDir()
	reldex(t, 0, dir, "ingest", "--offline", "--git-dir", s.GitDir, s.ReleaseDir)
	return s, dir
}

// confined returns a way to run commands with some attributes, if the system permits them.
func confined(t *testing.T, attributes syscall.SysProcAttr, reason string) func(*exec.Cmd) *exec.Cmd {
	confine := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.SysProcAttr, cmd.Dir = &attributes, "/"
		return cmd
	}
	if err := confine(command("unused", "version")).Run(); err != nil {
		rig.Skip(t, "needs the right to "+reason+": "+err.Error())
	}
	return confine
}

func TestAcrossAnAirGap(t *testing.T) {
	cutOff := confined(t, syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}, "make a network namespace")
	_, outside := sampleIndex(t)
	inside, bundle := t.TempDir(), filepath.Join(t.TempDir(), "bundle")
	reldex(t, 0, outside, "export", bundle)
	output(t, 0, cutOff(command(inside, "import", bundle)))
	for _, args := range queries() {
		same(t, args[0], output(t, 0, cutOff(command(inside, args...))), reldex(t, 0, outside, args...))
	}
}

func TestAnotherUserCanQueryAReadOnlyIndex(t *testing.T) {
	asNobody := confined(t, syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}, "run as another user")
	_, dir := sampleIndex(t)
	rig.Must(t, os.Chmod(filepath.Dir(dir), 0o755))
	rig.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); err == nil {
			err = os.Chmod(path, info.Mode()&^0o222)
		}
		return err
	}))
	for _, args := range queries() {
		same(t, args[0], output(t, 0, asNobody(command(dir, args...))), reldex(t, 0, dir, args...))
	}
	output(t, 1, asNobody(command(dir, "reindex")))
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s, disk := sample.Write(t.TempDir()), t.TempDir()
	if err := unix.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"); err != nil {
		rig.Skip(t, "needs the right to mount a small disk: "+err.Error())
	}
	defer func() { rig.Must(t, unix.Unmount(disk, 0)) }()
	reldex(t, 0, disk, "ingest", "--offline", "--git-dir", s.GitDir, s.ReleaseDir+"/4.1.0")
	before, failures := reldex(t, 0, disk, "list"), 0
	filler, err := os.Create(filepath.Join(disk, "filler"))
	rig.Must(t, err)
	defer filler.Close()
	size, _ := filler.Write(make([]byte, 1<<20))
	for ; ; size -= 4096 {
		rig.Must(t, filler.Truncate(int64(size)))
		out, err := command(disk, "ingest", "--offline", "--git-dir", s.GitDir, s.ReleaseDir).CombinedOutput()
		if reldex(t, 0, disk, "check"); err == nil {
			break
		}
		if failures++; !strings.Contains(string(out), "no space left") || reldex(t, 0, disk, "list") != before {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if failures < 3 {
		t.Errorf("the disk was full only %d times", failures)
	}
}

// onTerminal runs a command with a terminal for its output, and returns that.
func onTerminal(t *testing.T, cmd *exec.Cmd) string {
	control, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		rig.Skip(t, "needs a pseudo-terminal: "+err.Error())
	}
	defer control.Close()
	rig.Must(t, unix.IoctlSetPointerInt(int(control.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(control.Fd()), unix.TIOCGPTN)
	rig.Must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	rig.Must(t, err)
	rig.Must(t, unix.IoctlSetWinsize(int(terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 100}))
	cmd.Stdout, cmd.Stderr = terminal, terminal
	rig.Must(t, cmd.Start())
	terminal.Close()
	shown, _ := io.ReadAll(control) // it ends in an error when the program does
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v: %s", err, shown)
	}
	return string(shown)
}

func TestControlCharactersDoNotReachATerminal(t *testing.T) {
	s, dir := sampleIndex(t)
	payload := s.Payloads[8]
	payload.Version = "4.3.2"
	payload.Images[0].Commit = s.Console.Merge("release-4.3", 40, "fork/\x1b[2J", "OCPBUGS-200: Set \x1b]0;owned\a the \u009b2J \u202e title")
	onTerminal(t, command(dir, "ingest", "--offline", "--git-dir", s.GitDir, payload.WriteDir(t.TempDir())))
	for _, args := range [][]string{
		{"changelog", "4.3.2"}, {"changelog", "4.3.2", "-omarkdown"}, {"changelog", "4.3.2", "-ojson"}, {"changelog", "4.3.2", "-ohtml"},
		{"which", "OCPBUGS-200"}, {"which", "OCPBUGS-200", "-ojson"}, {"search", "owned"}, {"missing", "4.3.2", "4.3.1"},
	} {
		cmd := command(dir, args...)
		cmd.Env = append(cmd.Env, "NO_COLOR=1")
		if shown := onTerminal(t, cmd); strings.ContainsAny(shown, "\x1b\a\u009b\u202e") || !strings.Contains(shown, "owned") {
			t.Errorf("%v shows %q", args, shown)
		}
	}
	if shown := onTerminal(t, command(dir, "changelog", "4.3.2")); !strings.HasPrefix(shown, "\x1b[1m4.3.2") {
		t.Errorf("a terminal does not get coloured text: %q", shown)
	}
}

func TestItIsAnOCPlugin(t *testing.T) {
	_, dir := sampleIndex(t)
	plugins := t.TempDir()
	rig.Must(t, os.Symlink(filepath.Join(binDir, "reldex"), filepath.Join(plugins, "oc-reldex")))
	for want, args := range map[string][]string{"first in 4.1.1": {"which", "OCPBUGS-101", "--index", dir}, "oc reldex which": {"which", "--help"}} {
		oc := rig.OC(t, append([]string{"reldex"}, args...)...)
		oc.Env = append(oc.Env, "PATH="+plugins)
		if out := output(t, 0, oc); !strings.Contains(out, want) {
			t.Errorf("%v: %s", args, out)
		}
	}
}
