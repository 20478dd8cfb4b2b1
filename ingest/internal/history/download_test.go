package history

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

const topic = "cherry-pick-7-to-release-4.17"

func serverKinds() map[string][]string {
	return map[string][]string{
		"like GitHub":                 {rig.GitFilter, rig.GitReachable},
		"without a filter":            {rig.GitReachable},
		"as git comes":                nil,
		"version 0, like GitHub":      {rig.GitVersion0, rig.GitFilter, rig.GitReachable},
		"version 0, without a filter": {rig.GitVersion0, rig.GitReachable},
		"version 0, as git comes":     {rig.GitVersion0},
	}
}

func fetches(traffic *rig.Traffic) int {
	return len(slices.DeleteFunc(traffic.Take(), func(r string) bool { return !strings.HasSuffix(r, " fetch") }))
}

// oncePerCommand plans a fault for the first greeting, list of references and fetch.
func oncePerCommand(fault rig.Fault) func(*http.Request) rig.Fault {
	plans := map[string]func(*http.Request) rig.Fault{"": rig.Once(fault), "ls-refs": rig.Once(fault), "fetch": rig.Once(fault)}
	return func(r *http.Request) rig.Fault { return plans[rig.GitCommand(r)](r) }
}

func TestFetchIsIncremental(t *testing.T) {
	t.Parallel()
	for kind, settings := range serverKinds() {
		t.Run(kind, func(t *testing.T) {
			up, traffic := newUpstream(t), new(rig.Traffic)
			opts := via(t, rig.Serve(t, traffic.Watch(rig.GitHandler(t, up.root, settings...))))

			first := fetch(t, opts, Request{Pins: []git.Hash{up.hash("release-4.17~2")}})
			expectCommits(t, first.commits, up.log(wanted()...))
			expectBranches(t, first.Branches, up.branches())
			if n := fetches(traffic); n != 1 {
				t.Errorf("%d requests for packs, want 1", n)
			}

			known := Request{Pins: []git.Hash{up.hash("trunk~3")}, Has: first.commits.has, Haves: tips(first.Branches)}
			again := fetch(t, opts, known)
			expectBranches(t, again.Branches, up.branches())
			if n := fetches(traffic); n != 0 || len(again.commits) != 0 {
				t.Errorf("with nothing new: %d requests for packs, %d commits", n, len(again.commits))
			}

			up.grow("trunk", "trunk", 4)
			known.Haves = append(known.Haves, git.Hash{1}) // as after a rewrite of history
			expectCommits(t, fetch(t, opts, known).commits, up.log("trunk~4..trunk"))
		})
	}
}

func TestFilterSavesBytes(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	received := func(settings ...string) int64 {
		var n atomic.Int64
		opts := via(t, rig.Serve(t, rig.GitHandler(t, up.root, settings...)))
		opts.HTTP = newHTTP(t, httpclient.Options{OnBytes: func(more int64) { n.Add(more) }})
		fetch(t, opts, Request{})
		return n.Load()
	}
	if filtered, whole := received(rig.GitFilter), received(); filtered > whole*2/3 {
		t.Errorf("%d bytes with a filter, %d without", filtered, whole)
	}
}

func TestLostPinsCostOnlyThemselves(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	up.grow("deleted", "trunk~4", 1)
	dangling := up.hash("deleted")
	up.git("branch", "-D", "deleted")
	onBranches := []git.Hash{up.hash("trunk~1"), up.hash("trunk~2"), up.hash("release-4.17~1")}
	want := up.log(wanted(topic + "~1")...)

	for kind, settings := range serverKinds() {
		t.Run(kind, func(t *testing.T) {
			traffic := new(rig.Traffic)
			opts := via(t, rig.Serve(t, traffic.Watch(rig.GitHandler(t, up.root, settings...))))

			got := fetch(t, opts, Request{Pins: append([]git.Hash{{0xde, 0xad}}, onBranches...)})
			if n := fetches(traffic); n > 3 || got.Shortfall != nil {
				t.Errorf("one lost pin: %d requests for packs, shortfall %v", n, got.Shortfall)
			}
			expectBranches(t, got.Branches, up.branches())

			got = fetch(t, opts, Request{Pins: append([]git.Hash{{0xde, 0xad}, dangling, up.hash(topic + "~1")}, onBranches...)})
			delete(got.commits, dangling)       // version 2 gives it
			delete(got.commits, up.hash(topic)) // it comes along where only tips can be asked for
			expectCommits(t, got.commits, want)
		})
	}
}

func TestFlakyServer(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	want := up.log(wanted()...)
	for _, fault := range rig.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			traffic := new(rig.Traffic)
			opts := via(t, rig.Serve(t, traffic.Watch(rig.Flaky(rig.GitHandler(t, up.root), oncePerCommand(fault)))))
			opts.HTTP = newHTTP(t, httpclient.Options{PerHost: 1, Stall: 700 * time.Millisecond})
			expectCommits(t, fetch(t, opts, Request{}).commits, want)
			if n := fetches(traffic); n < 2 {
				t.Errorf("%d requests for packs: the fault was not met", n)
			}
		})
	}
}

// A proxy can pass off the part of a reply that it got as the whole.
func TestReplyEndsEarlyInGoodOrder(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	backend, plan := rig.GitHandler(t, up.root), oncePerCommand(rig.Cut)
	server := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		fault := plan(r)
		backend.ServeHTTP(reply, r)
		if fault != "" {
			reply.Body.Truncate(reply.Body.Len() - 30)
		}
		maps.Copy(w.Header(), reply.Header())
		_, _ = reply.Body.WriteTo(w)
	}))
	expectCommits(t, fetch(t, via(t, server), Request{}).commits, up.log(wanted()...))
}

func TestMovedAndEmptyRepositories(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	rig.RunGit(t, up.root, "", "init", "--bare", "org/empty")
	mux := http.NewServeMux()
	mux.Handle("/", rig.GitHandler(t, up.root))
	mux.Handle("GET /old/name/", http.RedirectHandler("/org/repo/info/refs?service=git-upload-pack", http.StatusMovedPermanently))
	opts := via(t, rig.Serve(t, mux))
	expectCommits(t, fetch(t, opts, Request{Source: "https://git.test/old/name"}).commits, up.log(wanted()...))
	if got := fetch(t, opts, Request{Source: "https://git.test/org/empty", Pins: []git.Hash{{1}}}); len(got.commits)+len(got.Branches) != 0 {
		t.Errorf("an empty repository gave %v", got)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	mux := http.NewServeMux()
	mux.Handle("/org/", rig.GitHandler(t, up.root))
	mux.HandleFunc("/portal/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Please log in")) })
	mux.HandleFunc("/rude/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
		_, _ = w.Write([]byte("0013ERR go\x1b[2Jaway\n"))
	})
	server := rig.Serve(t, mux)
	opts, host := via(t, server), strings.TrimPrefix(server, "http://")
	for path, want := range map[string]string{
		"org/absent": host + ": no such repository",
		"portal/x":   host + " does not serve this repository by git's smart HTTP protocol",
		"rude/x":     "the server said: go [2Jaway",
	} {
		if err := fetchError(t, opts, "https://git.test/"+path); err.Error() != want {
			t.Errorf("%s: got %q, want %q", path, err, want)
		}
	}

	opts.TempDir += "/absent"
	if err := fetchError(t, opts, source); strings.Contains(err.Error(), "absent") || !strings.Contains(err.Error(), "temporary file") {
		t.Errorf("without a directory for packs: %v", err)
	}
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	server := rig.Serve(t, rig.Flaky(nil, func(*http.Request) rig.Fault { cancel(); return rig.Stall }))
	if _, err := New(via(t, server)).Fetch(ctx, Request{Source: source}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
