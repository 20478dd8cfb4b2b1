package web

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/testdata/rig"
)

func TestServeRefusesToStart(t *testing.T) {
	s := servedSite(t)
	if err := Serve(t.Context(), Options{Index: t.TempDir()}); !errors.Is(err, index.ErrNoIndex) {
		t.Errorf("with no index: %v", err)
	}
	absent := filepath.Join(t.TempDir(), "absent.pem")
	for want, o := range map[string]Options{
		"both a certificate and its key": {CertFile: absent},
		"TLS certificate " + absent:      {CertFile: absent, KeyFile: absent},
		"listen tcp":                     {Listen: strings.TrimPrefix(s.url, "http://")},
	} {
		o.Index = s.dir
		if err := Serve(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	rig.Must(t, err)
	o := Options{CertFile: filepath.Join(t.TempDir(), "cert.pem"), KeyFile: filepath.Join(t.TempDir(), "key.pem")}
	rig.Must(t, os.WriteFile(o.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	rig.Must(t, os.WriteFile(o.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))

	s := newSite(t)
	s.serve(o)
	resp, err := lender.Client().Get(s.url + "/healthz")
	rig.Must(t, err)
	resp.Body.Close()
	if resp.StatusCode != http.StatusOK || resp.TLS == nil {
		t.Errorf("%s: status %d, TLS %v", s.url, resp.StatusCode, resp.TLS)
	}
}

// blockedSite serves with every turn taken, until unblock is called.
func blockedSite(t *testing.T, deadline time.Duration) (s *site, srv *server, unblock func()) {
	t.Helper()
	s = newSite(t)
	srv, err := newServer(Options{Index: s.dir})
	rig.Must(t, err)
	srv.deadline = deadline
	rig.Must(t, srv.turns.Acquire(t.Context(), maxQuestions))
	s.serveWith(srv)
	return s, srv, func() { srv.turns.Release(maxQuestions) }
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	s, srv, unblock := blockedSite(t, time.Minute)
	answered := make(chan response, 1)
	go func() {
		r, _ := fetch(http.MethodGet, s.url+"/api/v1/search?q=leak", "")
		answered <- r
	}()
	for srv.turns.TryAcquire(0) { // which fails once the request is in the queue
		time.Sleep(time.Millisecond)
	}
	go s.stop()
	for {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		if err != nil {
			break
		}
		conn.Close()
	}
	unblock()
	says(t, "the request under way", (<-answered).body, "OCPBUGS-101")
}

func TestBusy(t *testing.T) {
	s, _, _ := blockedSite(t, 500*time.Millisecond)
	r := s.get("/api/v1/search?q=leak", http.StatusServiceUnavailable)
	if r.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	s.get("/healthz", http.StatusOK)
	s.get("/metrics", http.StatusOK)
}

func TestLimits(t *testing.T) {
	s := servedSite(t)
	for _, path := range []string{"/", "/api/v1/list", "/changelog", "/healthz"} {
		r, err := fetch(http.MethodPost, s.url+path, "")
		rig.Must(t, err)
		if r.status != http.StatusMethodNotAllowed || r.header.Get("Allow") != "GET, HEAD" {
			t.Errorf("POST %s: %d %v", path, r.status, r.header)
		}
	}
	if r, err := fetch(http.MethodGet, s.url+"/api/v1/list", "body"); err != nil || r.status != http.StatusRequestEntityTooLarge {
		t.Errorf("with a body: %d, %v", r.status, err)
	}
	if r, err := fetch(http.MethodHead, s.url+"/api/v1/list", ""); err != nil || r.status != http.StatusOK || r.header.Get("ETag") == "" {
		t.Errorf("HEAD: %+v, %v", r, err)
	}
	s.get("/api/v1/search?q="+strings.Repeat("a", maxURLBytes), http.StatusRequestURITooLong)
	s.get("/healthz", http.StatusRequestHeaderFieldsTooLarge, "Cookie", strings.Repeat("a", 2*maxHeaderBytes))
}

func TestCachingAndCompression(t *testing.T) {
	s := servedSite(t)
	for _, path := range []string{"/", "/api/v1/list", "/assets/style.css"} {
		plain, packed := s.get(path, http.StatusOK, "Accept-Encoding", "identity"), s.get(path, http.StatusOK, "Accept-Encoding", "gzip")
		if packed.header.Get("Content-Encoding") != "gzip" || len(packed.body) >= len(plain.body) || plain.header.Get("Vary") != "Accept-Encoding" {
			t.Errorf("%s: %d bytes, compressed %d: %v", path, len(plain.body), len(packed.body), packed.header)
		}
		s.get(path, http.StatusNotModified, "If-None-Match", `"other", `+packed.header.Get("ETag"))
	}
	for path, status := range map[string]int{"/healthz": http.StatusOK, "/releases/9.9.9": http.StatusNotFound} {
		if h := s.get(path, status).header; h.Get("Cache-Control") != "no-store" || h.Get("ETag") != "" {
			t.Errorf("%s may be stored: %v", path, h)
		}
	}

	etag := s.get("/api/v1/list", http.StatusOK).header.Get("ETag")
	s.add("4.3.2", "")
	says(t, "after an ingest", s.get("/api/v1/list", http.StatusOK, "If-None-Match", etag).body, "4.3.2")
}
