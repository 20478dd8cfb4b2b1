package rig

import (
	"bufio"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/crypto/bcrypt"
)

// Registry is a container registry on loopback.
type Registry struct {
	Host string // HOST:PORT
	// These are set if it has TLS and a password.
	User, Password string
	CAFile         string // its certificate
	AuthFile       string // a pull secret for it

	options []remote.Option
}

// RegistryHandler returns an empty registry that lives in memory.
func RegistryHandler() http.Handler { return registry.New(registry.Logger(log.New(io.Discard, "", 0))) }

// ServeRegistry serves a handler, such as RegistryHandler's, over plain HTTP.
func ServeRegistry(t testing.TB, handler http.Handler) *Registry {
	return &Registry{Host: strings.TrimPrefix(Serve(t, handler), "http://")}
}

// Push stores an image or a manifest list as REPOSITORY:TAG, and returns its full name.
func (r *Registry) Push(t testing.TB, tagged string, image remote.Taggable) string {
	t.Helper()
	ref, err := name.ParseReference(r.Host + "/" + tagged)
	Must(t, err)
	Must(t, remote.Push(ref, image, r.options...))
	return ref.String()
}

// DockerRegistry runs the program docker-registry, with TLS and a password,
// until the test ends.
func DockerRegistry(t testing.TB) *Registry {
	t.Helper()
	program, dir := Program(t, "docker-registry"), t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		Must(t, os.WriteFile(path, content, 0o600))
		return path
	}
	// httptest has a certificate for loopback, and a client that trusts it.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	Must(t, err)
	r := &Registry{User: "reader", Password: "open-sesame"}
	r.CAFile = write("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))
	r.options = []remote.Option{remote.WithTransport(donor.Client().Transport), remote.WithAuth(&authn.Basic{Username: r.User, Password: r.Password})}
	hash, err := bcrypt.GenerateFromPassword([]byte(r.Password), bcrypt.MinCost)
	Must(t, err)
	config := fmt.Appendf(nil, "version: 0.1\nlog: {accesslog: {disabled: true}}\nstorage: {filesystem: {rootdirectory: %q}}\n"+
		"http: {addr: '127.0.0.1:0', tls: {certificate: %q, key: %q}}\nauth: {htpasswd: {realm: test, path: %q}}\n",
		filepath.Join(dir, "storage"), r.CAFile, write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		write("htpasswd", fmt.Appendf(nil, "%s:%s\n", r.User, hash)))

	server := exec.Command(program, "serve", write("config.yml", config))
	server.Env = []string{} // it would take $REGISTRY_AUTH_FILE for a setting of its own
	r.Host = startListener(t, server)
	r.AuthFile = write("pull-secret.json", PullSecret(r.Host, r.User, r.Password))
	return r
}

// startListener starts a program, and returns the address that it logs it listens on.
func startListener(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	logs, err := cmd.StderrPipe()
	Must(t, err)
	Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	listening := regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)
	var last string
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		last = lines.Text()
		if match := listening.FindStringSubmatch(last); match != nil {
			go func() { _, _ = io.Copy(io.Discard, logs) }()
			return match[1]
		}
	}
	t.Fatalf("%s did not start: %s", cmd.Path, last)
	return ""
}

// PullSecret returns a file of credentials with one entry, in Red Hat's form.
func PullSecret(key, user, password string) []byte {
	auth := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	return fmt.Appendf(nil, `{"auths":{%s:{"auth":%q,"email":"reader@example.com"}}}`, toJSON(key), auth)
}

// SiteMirror serves a registry as a site's Quay does. It wants a token from a server
// that it starts, which refuses every login and serves strangers, and it redirects
// downloads of blobs to the URL of its storage.
func SiteMirror(t testing.TB, registry http.Handler, storage string, start func(http.Handler) *httptest.Server) http.Handler {
	tokens := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"token": "granted"}`)
	}))
	t.Cleanup(tokens.Close)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer granted":
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+tokens.URL+`/v2/auth",service="mirror"`)
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/"):
			http.Redirect(w, r, storage+r.URL.Path, http.StatusFound)
		default:
			registry.ServeHTTP(w, r)
		}
	})
}
