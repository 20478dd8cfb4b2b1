package httpclient

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reldex/reldex/testdata/rig"
)

const greeting = "hello, world"

func greet(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, greeting) }

// newClient returns a client that can dial nothing but loopback.
func newClient(t *testing.T, opts Options) *Client {
	c, err := New(opts)
	rig.Must(t, err)
	t.Cleanup(c.CloseIdleConnections)
	dial := c.dial
	c.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			t.Errorf("dialled %s", address)
			return nil, &net.OpError{Op: "dial", Err: errors.ErrUnsupported}
		}
		return dial(ctx, network, address)
	}
	return c
}

// get fetches a URL with retries, and returns its status and body.
func get(ctx context.Context, c *Client, url string) (answer string, tries int, err error) {
	err = c.Retry(ctx, func(ctx context.Context) error {
		tries++
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		reply, err := c.RoundTrip(req)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		answer = fmt.Sprintf("%d %s", reply.StatusCode, body)
		return err
	})
	return answer, tries, err
}

func expectGreeting(t *testing.T, c *Client, url string) {
	t.Helper()
	if answer, _, err := get(t.Context(), c, url); err != nil || answer != "200 "+greeting {
		t.Errorf("%s: got %q, %v", url, answer, err)
	}
}

func expectFailure(t *testing.T, c *Client, url, reason string) {
	t.Helper()
	if _, tries, err := get(t.Context(), c, url); err == nil || !strings.Contains(err.Error(), reason) || tries != 1 {
		t.Errorf("%s: got %v after %d tries, want %q after one", url, err, tries, reason)
	}
}

func serveTLS(t *testing.T) (server *httptest.Server, caFile string) {
	server = httptest.NewUnstartedServer(http.HandlerFunc(greet))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	rig.Must(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644))
	return server, caFile
}

func TestFaultsAreRetried(t *testing.T) {
	for _, fault := range rig.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			url := rig.Serve(t, rig.Flaky(http.HandlerFunc(greet), rig.Once(fault)))
			answer, tries, err := get(t.Context(), newClient(t, Options{PerHost: 1, Stall: 300 * time.Millisecond}), url)
			if err != nil || answer != "200 "+greeting || tries < 2 {
				t.Errorf("got %q, %v after %d tries", answer, err, tries)
			}
		})
	}
}

func TestLastingFailuresAreNot(t *testing.T) {
	c := newClient(t, Options{})
	plain := rig.Serve(t, http.NotFoundHandler())
	if answer, tries, err := get(t.Context(), c, plain); err != nil || !strings.HasPrefix(answer, "404") || tries != 1 {
		t.Errorf("got %q, %v after %d tries", answer, err, tries)
	}
	expectFailure(t, c, strings.Replace(plain, "http", "https", 1), "does not speak HTTPS")
	expectFailure(t, c, "ftp://127.0.0.1/", "not an HTTP address")
	secure, _ := serveTLS(t)
	expectFailure(t, c, secure.URL, "untrusted certificate")
	secure.Close()
	expectFailure(t, c, secure.URL, "refused")
}

func TestCertificates(t *testing.T) {
	server, caFile := serveTLS(t)
	expectGreeting(t, newClient(t, Options{CAFiles: []string{caFile}}), server.URL)
	insecure := newClient(t, Options{Insecure: true})
	expectGreeting(t, insecure, server.URL)
	expectFailure(t, insecure.Verifying(), server.URL, "untrusted certificate")
	for _, file := range []string{os.DevNull, caFile + "-absent"} {
		if _, err := New(Options{CAFiles: []string{file}}); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("%s as an authority: got %v", file, err)
		}
	}
}

func TestOffline(t *testing.T) {
	c := newClient(t, Options{Offline: true})
	_, _, getErr := get(t.Context(), c, "https://host.test/")
	_, dialErr := c.Dial(t.Context(), "host.test:22")
	if !errors.Is(getErr, ErrOffline) || !errors.Is(dialErr, ErrOffline) {
		t.Errorf("got %v and %v", getErr, dialErr)
	}
}

func TestLoadPerHost(t *testing.T) {
	const perHost, requests = 3, 30
	var inFlight, connections, received atomic.Int64
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n > perHost {
			t.Errorf("%d requests at once", n)
		} else if n == perHost {
			release()
		}
		<-full
		greet(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()

	c := newClient(t, Options{PerHost: perHost, OnBytes: func(n int64) { received.Add(n) }})
	var all sync.WaitGroup
	for range requests {
		all.Go(func() { expectGreeting(t, c, server.URL) })
	}
	all.Wait()
	if connections.Load() > 2*perHost || received.Load() != int64(requests*len(greeting)) {
		t.Errorf("%d connections, %d bytes", connections.Load(), received.Load())
	}
}

func TestProxy(t *testing.T) {
	server, caFile := serveTLS(t) // its certificate is good for example.com
	proxy := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method + " " + r.Host {
		case "GET plain.test":
			greet(w, r)
		case "CONNECT example.com:443":
			back, err := net.Dial("tcp", server.Listener.Addr().String())
			if err != nil {
				panic(err)
			}
			defer back.Close()
			front, _, _ := http.NewResponseController(w).Hijack()
			defer front.Close()
			_, _ = io.WriteString(front, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(front, back) }()
			_, _ = io.Copy(back, front)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	for name, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	c := newClient(t, Options{CAFiles: []string{caFile}})
	expectGreeting(t, c, "http://plain.test/")
	expectGreeting(t, c, "https://example.com/")
	expectFailure(t, c, "https://forbidden.test/", "the proxy answered HTTP 403")
}
