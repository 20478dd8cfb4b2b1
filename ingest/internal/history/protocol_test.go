package history

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

func TestVersion2PassesOverPullRequests(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	up.grow("gone", "trunk~4", 2)
	pin, tip := up.hash("gone~1"), up.hash("gone")
	var updates strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&updates, "%s refs/pull/%d/head\n", tip, i)
	}
	up.git("branch", "-D", "gone")
	rig.Must(t, os.WriteFile(filepath.Join(up.dir, "packed-refs"), []byte(updates.String()), 0o644))

	var received atomic.Int64
	opts := via(t, rig.Serve(t, rig.GitHandler(t, up.root)))
	opts.HTTP = newHTTP(t, httpclient.Options{OnBytes: func(n int64) { received.Add(n) }})
	expectCommits(t, fetch(t, opts, Request{Pins: []git.Hash{pin}}).commits, up.log(wanted(pin.String())...))
	if received.Load() > int64(updates.Len())/2 {
		t.Errorf("received %d bytes, where the pull requests' references have %d", received.Load(), updates.Len())
	}
}

func TestShallowServer(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	root, _ := up.clone("--bare", "--depth=3")
	opts := via(t, rig.Serve(t, rig.GitHandler(t, root))+"/git.test")
	expectCommits(t, fetch(t, opts, Request{}).commits, up.log("-3", "trunk"))
}

func TestThrottleIsWaitedOut(t *testing.T) {
	t.Parallel()
	up := newUpstream(t)
	for _, fault := range []rig.Fault{rig.GitLimit, rig.GitLimitEdge} {
		for _, settings := range [][]string{{rig.GitVersion0, rig.GitReachable}, nil} {
			t.Run(fmt.Sprint(fault, settings), func(t *testing.T) {
				t.Parallel()
				traffic := new(rig.Traffic)
				opts := via(t, rig.Serve(t, traffic.Watch(rig.Flaky(rig.GitHandler(t, up.root, settings...), oncePerCommand(fault)))))
				var warning string
				opts.Warn = func(w string) { warning = w }
				got := fetch(t, opts, Request{Pins: []git.Hash{up.hash("trunk~1"), up.hash(topic)}})
				expectCommits(t, got.commits, up.log(wanted(topic)...))
				if n := fetches(traffic); n != 2 || !strings.Contains(warning, "$GITHUB_TOKEN") {
					t.Errorf("%d requests for packs, and the warning %q", n, warning)
				}
			})
		}
	}
}

func TestLastingThrottleIsNamedAndGivenUp(t *testing.T) {
	t.Parallel()
	up, traffic := newUpstream(t), new(rig.Traffic)
	opts := via(t, rig.Serve(t, traffic.Watch(rig.Flaky(rig.GitHandler(t, up.root), func(r *http.Request) rig.Fault {
		if rig.GitCommand(r) == "fetch" {
			return rig.GitLimit
		}
		return ""
	}))))
	opts.HTTP = newHTTP(t, httpclient.Options{Deadline: 200 * time.Millisecond})
	expectError(t, fetchError(t, opts, source), "being limited", "$GITHUB_TOKEN")
	traffic.Take()
	_, err := New(opts).Fetch(t.Context(), Request{Source: source, Pins: []git.Hash{{1}, {2}, {3}}})
	expectError(t, err, "being limited")
	if n := fetches(traffic); n != 1 {
		t.Errorf("the next repository made %d requests for packs", n)
	}
}

func TestOnlyARefusedObjectIsARefusal(t *testing.T) {
	for message, want := range map[string]bool{
		"upload-pack: not our ref 00ff":      true,
		"want 00ff not valid":                true,
		"the repository is disabled":         false,
		"temporarily limiting some download": false,
		"the login is not valid":             false,
	} {
		if got := errors.Is(serverError(message), errRefused); got != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}

func FuzzReplies(f *testing.F) {
	const hash = "1111111111111111111111111111111111111111"
	f.Add("001e# service=git-upload-pack\n0000000eversion 2\n0011fetch=filter\n0000")
	f.Add("0050" + hash + " HEAD symref-target:refs/heads/main\n0000")
	f.Add("0011shallow-info\n0001000dpackfile\n0009\x01PACK0000")
	f.Add("0044" + hash + " refs/heads/main\x00filter\n0000")
	f.Fuzz(func(t *testing.T, reply string) {
		_, greetErr := readGreeting(strings.NewReader(reply))
		_, refsErr := version2{}.refsIn(strings.NewReader(reply))
		pack, packErr := version2{}.packIn(bufio.NewReader(strings.NewReader(reply)))
		if packErr == nil {
			_, packErr = io.ReadAll(pack)
		}
		for _, err := range []error{greetErr, refsErr, packErr} {
			if err != nil && strings.ContainsAny(err.Error(), "\x00\x1b\n") {
				t.Errorf("the error %q is not fit to show", err)
			}
		}
	})
}
