// Package rig sets up the real parts that tests run against: git repositories,
// release images, the corpus and other programs.
package rig

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Skip skips a test that lacks something, or fails it if $RELDEX_TEST_ALL says
// that nothing may be skipped.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("RELDEX_TEST_ALL") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, "needs "+name+" on the PATH")
	}
	return path
}

// Corpus returns the corpus's own directory, and the one that it is unpacked in.
func Corpus(t testing.TB) (source, unpacked string) {
	t.Helper()
	source, unpacked = os.Getenv("RELDEX_CORPUS"), os.Getenv("RELDEX_CORPUS_UNPACKED")
	if source == "" || unpacked == "" {
		Skip(t, "needs the corpus: set RELDEX_CORPUS and RELDEX_CORPUS_UNPACKED")
	}
	return source, unpacked
}

// ServeCorpus starts the corpus's server, and returns its HOST:PORT and a
// function that stops it before the test ends.
func ServeCorpus(t testing.TB, flags ...string) (host string, stop func()) {
	t.Helper()
	source, unpacked := Corpus(t)
	server := exec.Command(source+"/corpus", append([]string{"serve", unpacked}, flags...)...)
	out, err := server.StdoutPipe()
	Must(t, err)
	Must(t, server.Start())
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	t.Cleanup(stop)
	host, err = bufio.NewReader(out).ReadString('\n')
	Must(t, err)
	return strings.TrimSpace(host), stop
}

// OC returns a command that runs oc, unable to clone from the network.
func OC(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Program(t, "oc"), args...)
	cmd.Env = append(os.Environ(), "GIT_ALLOW_PROTOCOL=file", "KUBECONFIG="+os.DevNull)
	return cmd
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
