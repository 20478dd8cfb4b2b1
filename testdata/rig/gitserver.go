package rig

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Settings for [GitHandler] and [ServeSSH]. GitHub has both; git by default neither.
const (
	GitFilter    = "uploadpack.allowFilter=true"
	GitReachable = "uploadpack.allowReachableSHA1InWant=true"

	// GitVersion0 makes a server deaf to a client that asks for protocol 2.
	GitVersion0 = "protocol.version=0"
)

// gitEnv keeps git from the user's configuration and from the network, and gives
// it the settings, each as KEY=VALUE.
func gitEnv(settings ...string) []string {
	settings = append([]string{"user.name=developer", "user.email=developer@example.com", "gc.auto=0"}, settings...)
	env := []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ALLOW_PROTOCOL=file", fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)),
	}
	for i, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	return env
}

// RunGit runs git in a directory, and returns its output less the last line end.
func RunGit(t testing.TB, dir, stdin string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(Program(t, "git"), args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, gitEnv(), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// GitHandler serves the repositories below root with git's own HTTP backend.
func GitHandler(t testing.TB, root string, settings ...string) http.Handler {
	t.Helper()
	backend := &cgi.Handler{
		Path: Program(t, "git"), Args: []string{"http-backend"}, Dir: root,
		Env:    append(gitEnv(settings...), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1"),
		Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if slices.Contains(settings, GitVersion0) {
			r.Header.Del("Git-Protocol")
		}
		backend.ServeHTTP(w, r)
	})
}

// GitCommand returns what a request asks of git-upload-pack: "ls-refs", "fetch", or
// "" if it is not for that program.
func GitCommand(r *http.Request) string {
	if !strings.HasSuffix(r.URL.Path, "/git-upload-pack") {
		return ""
	}
	message, _ := io.ReadAll(r.Body) // a broken one is the next handler's to refuse
	r.Body = io.NopCloser(bytes.NewReader(message))
	if bytes.Contains(message, []byte("command=ls-refs")) {
		return "ls-refs"
	}
	return "fetch"
}

// Serve serves a handler on loopback until the test ends, and returns its URL.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}
