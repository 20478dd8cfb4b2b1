package rig

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
)

// A Fault is a way for a server to let a request down.
type Fault string

// The faults of a [Flaky] server. The empty one is none.
const (
	Throttle    Fault = "throttle"    // 429, with Retry-After: 0
	Unavailable Fault = "unavailable" // 503
	Drop        Fault = "drop"        // the connection closes before the reply
	Stall       Fault = "stall"       // no reply, until the client gives up
	StallBody   Fault = "stall-body"  // half of the reply, then silence
	Cut         Fault = "cut"         // half of the reply, then the connection closes

	BadGateway Fault = "bad-gateway" // 502
	// GitHub's two ways to limit anonymous fetches: an error in git's protocol, and a 401.
	GitLimit     Fault = "git-limit"
	GitLimitEdge Fault = "git-limit-edge"
)

const gitLimitMessage = "GitHub is temporarily limiting some unauthenticated downloads"

// Faults lists the kinds of fault that any server may have.
func Faults() []Fault { return []Fault{Throttle, Unavailable, Drop, Stall, StallBody, Cut} }

// Flaky serves next, with the fault that plan chooses for each request.
func Flaky(next http.Handler, plan func(*http.Request) Fault) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fault := plan(r)
		switch fault {
		case "":
			next.ServeHTTP(w, r)
			return
		case Throttle:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		case Unavailable:
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		case BadGateway:
			w.WriteHeader(http.StatusBadGateway)
			return
		case GitLimit:
			kind := map[string]string{http.MethodGet: "advertisement", http.MethodPost: "result"}[r.Method]
			w.Header().Set("Content-Type", "application/x-git-upload-pack-"+kind)
			fmt.Fprintf(w, "%04xERR %s\n", len("0000ERR \n"+gitLimitMessage), gitLimitMessage)
			return
		case GitLimitEdge:
			w.Header().Set("X-GitHub-Edge-Message", gitLimitMessage)
			w.WriteHeader(http.StatusUnauthorized)
			return
		case StallBody, Cut:
			whole := httptest.NewRecorder()
			next.ServeHTTP(whole, r)
			if whole.Body.Len() == 0 {
				break // the headers alone would be a complete reply
			}
			maps.Copy(w.Header(), whole.Header())
			w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Next(whole.Body.Len() / 2))
			_ = http.NewResponseController(w).Flush()
		}
		if fault == Stall || fault == StallBody {
			_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice the client leave
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	})
}

// Once plans a fault for the first request of each method and URL.
func Once(fault Fault) func(*http.Request) Fault {
	var seen sync.Map
	return func(r *http.Request) Fault {
		if _, again := seen.LoadOrStore(r.Method+" "+r.URL.String(), true); again {
			return ""
		}
		return fault
	}
}

// Every plans the faults, in turn, for every nth request.
func Every(n int, faults ...Fault) func(*http.Request) Fault {
	var count atomic.Int64
	return func(*http.Request) Fault {
		i := int(count.Add(1))
		if i%n != 0 {
			return ""
		}
		return faults[(i/n-1)%len(faults)]
	}
}

// Traffic records the requests that a handler gets. The zero value is ready for use.
type Traffic struct {
	mu       sync.Mutex
	requests []string
}

// Watch serves next, and records each request.
func (t *Traffic) Watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := r.Method + " " + r.URL.Path
		if command := GitCommand(r); command != "" {
			request += " " + command
		}
		t.mu.Lock()
		t.requests = append(t.requests, request)
		t.mu.Unlock()
		next.ServeHTTP(w, r)
	})
}

// Take returns the requests since the last call, each as "METHOD /path",
// with its [GitCommand] if it has one.
func (t *Traffic) Take() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := t.requests
	t.requests = nil
	return requests
}
