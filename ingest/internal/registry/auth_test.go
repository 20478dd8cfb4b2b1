package registry

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

func TestOrderOfCredentials(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_RUNTIME_DIR": filepath.Join(home, "run"),
		"XDG_CONFIG_HOME": "", "DOCKER_CONFIG": "", "REGISTRY_AUTH_FILE": "",
	} {
		t.Setenv(name, value)
	}
	// Each entry's user is the first folder of its file.
	write := func(path string, keys ...string) string {
		user, _, _ := strings.Cut(path, "/")
		for i, key := range keys {
			keys[i] = fmt.Sprintf(`%q: {"username": %q, "password": "secret"}`, key, user)
		}
		return writeFile(t, filepath.Join(home, path), asWindows(`{"auths": {`+strings.Join(keys, ",\n")+"}}"))
	}
	write("run/containers/auth.json", "a.test")
	write(".config/containers/auth.json", "a.test", "b.test")
	write(".docker/config.json", "b.test", "a.test/org", "https://c.test", "https://index.docker.io/v1/")
	expect := func(opts Options, users map[string]string) {
		t.Helper()
		keys := newClient(t, opts).keys()
		for repository, want := range users {
			if l := cmp.Or(keys.find(repository), &login{}); l.config.Username != want {
				t.Errorf("%s: %s, want the user %q", repository, keys.describe(repository), want)
			}
		}
	}
	expect(Options{}, map[string]string{
		"a.test/r": "run", "a.test/org": ".docker", "a.test/org/r": ".docker", "a.test/organ/r": "run", "b.test/r": ".config",
		"c.test/r": ".docker", "docker.io/org/r": ".docker", "a.test:5000/r": "", "a.test.evil.test/r": "",
	})
	t.Setenv("REGISTRY_AUTH_FILE", write("env/auth.json", "a.test"))
	expect(Options{}, map[string]string{"a.test/org/r": "env", "b.test/r": ""})
	expect(Options{AuthFile: write("flag/auth.json", "b.test")}, map[string]string{"a.test/r": "", "b.test/r": "flag"})
}

func TestBadOptions(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for want, opts := range map[string]Options{
		absent:                      {AuthFile: absent},
		"not valid JSON, at line 2": {AuthFile: tempFile(t, []byte("{\"auths\":\n hunter2}"))},
		"not of the form":           {AuthFile: tempFile(t, []byte(`{"auths": ["hunter2"]}`))},
		`the entry "a.test"`:        {AuthFile: tempFile(t, []byte(`{"auths": {"a.test": {"auth": "hunter2!"}}}`))},
		"platform filter":           {Platform: "("},
		"mirror set: ":              {MirrorFiles: []string{absent}},
		"holds no rules":            {MirrorFiles: []string{tempFile(t, []byte("kind: Secret"))}},
		"HOST[/NAMESPACE]":          {MirrorFiles: []string{tempFile(t, []byte("spec: {imageDigestMirrors: [{source: a.test, mirrors: [org/repo]}]}"))}},
	} {
		opts.HTTP = newHTTP(t, httpclient.Options{Offline: true})
		if _, err := New(opts); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDockerRegistry(t *testing.T) {
	server := rig.DockerRegistry(t)
	ref := server.Push(t, "ocp/release:tag", newRelease("4.17.1", ""))
	trusting := newHTTP(t, httpclient.Options{CAFiles: []string{server.CAFile}})

	expectRelease(t, newClient(t, Options{HTTP: trusting, AuthFile: server.AuthFile}), ref, "4.17.1")
	expectRelease(t, newClient(t, Options{HTTP: newHTTP(t, httpclient.Options{Insecure: true}), Insecure: true, AuthFile: server.AuthFile}), ref, "4.17.1")
	expectError(t, releaseError(t, newClient(t, Options{AuthFile: server.AuthFile}), ref), "untrusted certificate")
	expectError(t, releaseError(t, newClient(t, Options{HTTP: trusting}), ref), "no credential matches", "absent.json (absent)")

	wrong := tempFile(t, rig.PullSecret(server.Host+"/ocp", server.User, "hunter2"))
	want := fmt.Sprintf(`%s denied access (HTTP 401 Unauthorized): tried the entry "%[1]s/ocp" of %s`, server.Host, wrong)
	if err := releaseError(t, newClient(t, Options{HTTP: trusting, AuthFile: wrong}), ref); fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}

	t.Run("credential helper", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("the helper is a shell script")
		}
		c := func() *Client {
			return newClient(t, Options{HTTP: trusting, AuthFile: tempFile(t, fmt.Appendf(nil, `{"credHelpers": {%q: "test"}}`, server.Host))})
		}
		t.Setenv("PATH", t.TempDir())
		expectError(t, releaseError(t, c(), ref), "docker-credential-test")
		script := fmt.Appendf(nil, "#!/bin/sh\necho '{\"Username\": %q, \"Secret\": %q}'\n", server.User, server.Password)
		rig.Must(t, os.Chmod(writeFile(t, filepath.Join(os.Getenv("PATH"), "docker-credential-test"), script), 0o700))
		expectRelease(t, c(), ref, "4.17.1")
	})
}

func TestOneTokenPerRepository(t *testing.T) {
	store := rig.RegistryHandler()
	rig.ServeRegistry(t, store).Push(t, "release:tag", newRelease("4.17.1", ""))
	var tokens atomic.Int64
	host := rig.ServeRegistry(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); r.URL.Path == "/token" && password == "secret" {
			tokens.Add(1)
			fmt.Fprint(w, `{"token": "granted"}`)
		} else if r.Header.Get("Authorization") == "Bearer granted" {
			store.ServeHTTP(w, r)
		} else {
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})).Host
	c := newClient(t, Options{AuthFile: tempFile(t, rig.PullSecret(host, "me", "secret"))})
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { expectRelease(t, c, host+"/release:tag", "4.17.1") })
	}
	if all.Wait(); tokens.Load() != 1 {
		t.Errorf("%d tokens", tokens.Load())
	}
	c = newClient(t, Options{AuthFile: tempFile(t, rig.PullSecret(host, "me", "expired"))})
	expectError(t, releaseError(t, c, host+"/release:tag"), "denied access", "tried the entry")
}

func FuzzLogins(f *testing.F) {
	f.Add(rig.PullSecret("https://a.test/v2/", "me", "secret"), "a.test/r")
	f.Add([]byte(`{"auths": {"a.test/org": {}}, "credsStore": "x", "credHelpers": {"b.test": "y"}}`), "a.test/org/r")
	f.Fuzz(func(t *testing.T, text []byte, repository string) {
		logins, _ := parseLogins("file", text)
		hostOf := func(s string) string { return strings.Split(scopeOf(s), "/")[0] }
		if l := (&keychain{logins: logins}).find(repository); l != nil && hostOf(l.key) != hostOf(repository) {
			t.Errorf("the login for %q would go to %q", l.key, repository)
		}
	})
}
