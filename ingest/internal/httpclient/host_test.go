package httpclient

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, where waiting is exact and costs nothing,
// and on connections in memory.

const imaginary = "http://host.test"

// inMemory returns a client whose every connection leads to a handler.
func inMemory(t *testing.T, handler http.HandlerFunc) *Client {
	c, listener := newClient(t, Options{}), make(pipeListener)
	c.dial = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener <- far
		return near, nil
	}
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return c
}

type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
func (l pipeListener) Close() error   { close(l); return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// failAll makes 150 requests, 16 at a time, and returns how long they took to fail.
func failAll(t *testing.T, c *Client, want string) time.Duration {
	start := time.Now()
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range 16 {
		workers.Go(func() {
			for taken.Add(1) <= 150 {
				if _, _, err := get(t.Context(), c, imaginary); err == nil || err.Error() != "host.test: "+want {
					t.Errorf("got %v, want %q", err, want)
				}
			}
		})
	}
	workers.Wait()
	return time.Since(start)
}

func TestUnreachableHostIsTriedOnce(t *testing.T) {
	for want, cause := range map[string]error{
		"the connection timed out": os.ErrDeadlineExceeded,
		"the name lookup failed":   &net.DNSError{IsTimeout: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := inMemory(t, greet)
			mended := c.dial
			c.dial = func(context.Context, string, string) (net.Conn, error) {
				time.Sleep(dialTimeout)
				return nil, &net.OpError{Op: "dial", Err: cause}
			}
			if took := failAll(t, c, want); took > 2*dialTimeout {
				t.Errorf("%s: took %v", want, took)
			}
			c.dial = mended
			time.Sleep(2 * downTime)
			expectGreeting(t, c, imaginary)
		})
	}
}

func TestHostThatOnlyDropsConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := inMemory(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		if took := failAll(t, c, "the connection was dropped"); took > neverAnsweredPatience+2*longestWait {
			t.Errorf("took %v", took)
		}
	})
}

func TestBrokenHostCostsOneDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := inMemory(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/good" {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			greet(w, r)
		})
		if took := failAll(t, c, "HTTP 502 Bad Gateway"); took < DefaultDeadline || took > DefaultDeadline+2*longestWait {
			t.Errorf("took %v", took)
		}
		expectGreeting(t, c, imaginary+"/good")
	})
}

func TestRetryAfterPausesTheHost(t *testing.T) {
	const pause = 40 * time.Second
	for _, header := range []func() string{
		func() string { return "40" },
		func() string { return time.Now().Add(pause).UTC().Format(http.TimeFormat) },
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var requests atomic.Int64
			c := inMemory(t, func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1) == 1 {
					w.Header().Set("Retry-After", header())
					w.WriteHeader(http.StatusTooManyRequests)
					return
				}
				if waited := time.Since(start); waited != pause {
					t.Errorf("%s came after %v", r.URL, waited)
				}
				greet(w, r)
			})
			var first sync.WaitGroup
			first.Go(func() { expectGreeting(t, c, imaginary+"/throttled") })
			synctest.Wait()
			expectGreeting(t, c, imaginary+"/another")
			first.Wait()
		})
	}
}

func TestPauseBeyondTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := inMemory(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		if took := failAll(t, c, "HTTP 429 Too Many Requests, and asks for too long a wait"); took != 0 {
			t.Errorf("took %v", took)
		}
	})
}

func TestSlowProgressIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := inMemory(t, func(w http.ResponseWriter, _ *http.Request) {
			for _, b := range []byte(greeting) {
				time.Sleep(DefaultStall - time.Second)
				_, _ = w.Write([]byte{b})
				_ = http.NewResponseController(w).Flush()
			}
		})
		expectGreeting(t, c, imaginary)
	})
}

func TestCancellationEndsRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := inMemory(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		ctx, cancel := context.WithTimeout(t.Context(), DefaultStall*3/2)
		defer cancel()
		if _, tries, err := get(ctx, c, imaginary); !errors.Is(err, context.DeadlineExceeded) || tries != 2 {
			t.Errorf("got %v after %d tries", err, tries)
		}
	})
}
