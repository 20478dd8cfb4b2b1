package history

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

// imaginaryHosts answers for every host without dialling any: it redirects
// /to/HOST/…, refuses the rest, and notes the password that each request bore.
type imaginaryHosts struct{ seen []string }

func (h *imaginaryHosts) RoundTrip(req *http.Request) (*http.Response, error) {
	_, password, _ := req.BasicAuth()
	h.seen = append(h.seen, strings.TrimSpace(req.URL.Host+" "+password))
	w := httptest.NewRecorder()
	if target, ok := strings.CutPrefix(req.URL.Path, "/to/"); ok {
		http.Redirect(w, req, "https://"+target, http.StatusFound)
	} else {
		w.WriteHeader(http.StatusUnauthorized)
	}
	reply := w.Result()
	reply.Request = req
	return reply, nil
}

func setNetrc(t *testing.T, content string) {
	path := filepath.Join(t.TempDir(), "logins")
	rig.Must(t, os.WriteFile(path, []byte(content), 0o600))
	t.Setenv("NETRC", path)
}

func TestWhoGetsWhichCredential(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "secret-token")
	setNetrc(t, "machine corp.test login me password secret-corp\r\n# the rest\ndefault login me password secret-default\n")
	const none = "no login from"
	for _, c := range []struct {
		source, rewriteTo string
		seen              []string
		says              string
	}{
		{"https://github.com/o/r", "", []string{"github.com secret-token", "github.com"}, "refused the token in $GITHUB_TOKEN"},
		{"https://github.com/o/r", "https://github.com/forks-of-", []string{"github.com secret-token", "github.com"}, "$GITHUB_TOKEN"},
		{"https://github.com/o/r", "https://mirror.test/", []string{"mirror.test secret-default", "mirror.test"}, "refused the default entry"},
		{"https://github.com/o/r", "http://corp.test/", []string{"corp.test secret-corp", "corp.test"}, "the entry for corp.test"},
		{"https://github.com/o/r", "https://me:secret-url@mirror.test/", []string{"mirror.test secret-url", "mirror.test"}, "rewritten URL"},
		{"http://github.com/o/r", "", []string{"github.com"}, none},
		{"https://github.com:8443/o/r", "", []string{"github.com:8443"}, none},
		{"https://github.com.evil.test/o/r", "", []string{"github.com.evil.test"}, none},
		{"https://github.com@evil.test/o/r", "", []string{"evil.test"}, none},
		{"https://corp.test/o/r", "", []string{"corp.test secret-corp", "corp.test"}, "the entry for corp.test"},
		{"http://corp.test/o/r", "", []string{"corp.test"}, none},
		{"https://github.com/to/evil.test/r", "", []string{"github.com secret-token", "evil.test"}, none},
		{"https://github.com/to/pages.github.com/r", "", []string{"github.com secret-token", "pages.github.com"}, none},
		{"https://github.com/to/github.com/renamed", "", []string{"github.com secret-token", "github.com secret-token", "github.com", "github.com"}, "$GITHUB_TOKEN"},
		{"https://evil.test/to/github.com/r", "", []string{"evil.test", "github.com"}, none},
	} {
		// The HTTP client is offline, so nothing could be dialled if it were asked.
		opts := Options{HTTP: newHTTP(t, httpclient.Options{Offline: true})}
		if c.rewriteTo != "" {
			opts.Rewrites = []Rewrite{{"https://github.com/", c.rewriteTo}}
		}
		client, hosts := New(opts), &imaginaryHosts{}
		client.transport, client.verifying = hosts, hosts
		_, err := client.Fetch(t.Context(), Request{Source: c.source})
		if !slices.Equal(hosts.seen, c.seen) || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%s via %q: sent %q, want %q; error: %v", c.source, c.rewriteTo, hosts.seen, c.seen, err)
		}
		expectError(t, err, c.says)
	}
}

func TestTokenNeedsVerifiedCertificate(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "secret-token")
	client, lax, strict := New(Options{HTTP: newHTTP(t, httpclient.Options{Offline: true})}), &imaginaryHosts{}, &imaginaryHosts{}
	client.transport, client.verifying = lax, strict
	if _, err := client.Fetch(t.Context(), Request{Source: "https://github.com/o/r"}); len(lax.seen) != 0 || len(strict.seen) == 0 {
		t.Errorf("unverified: %q, verified: %q, error: %v", lax.seen, strict.seen, err)
	}
}

func TestStaleLogin(t *testing.T) {
	up := newUpstream(t)
	backend := rig.GitHandler(t, up.root)
	var logins atomic.Int64
	opts := via(t, rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			logins.Add(1)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})))
	var warning string
	opts.Warn = func(w string) { warning = w }
	setNetrc(t, "machine 127.0.0.1 login me password secret\n")

	expectError(t, fetchError(t, opts, "https://git.test/org/private"), "refused the entry for 127.0.0.1")
	if logins.Swap(0) != 1 || warning != "" {
		t.Errorf("for a repository that could not be read, the warning %q", warning)
	}
	expectCommits(t, fetch(t, opts, Request{}).commits, up.log(wanted()...))
	if logins.Load() != 1 || !strings.Contains(warning, "refused the entry for 127.0.0.1") {
		t.Errorf("%d logins, and the warning %q", logins.Load(), warning)
	}
}

func TestPrivateRepository(t *testing.T) {
	up := newUpstream(t)
	backend := rig.GitHandler(t, up.root)
	opts := via(t, rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})))
	setNetrc(t, "machine 127.0.0.1 login me password secret\n")
	expectCommits(t, fetch(t, opts, Request{}).commits, up.log(wanted()...))

	setNetrc(t, "machine 127.0.0.1 login me password my secret\n")
	if err := fetchError(t, opts, source); strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "malformed") {
		t.Errorf("with a malformed file: %v", err)
	}
}
