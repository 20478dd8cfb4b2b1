package history

import (
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh/agent"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/httpclient"
	"github.com/reldex/reldex/testdata/rig"
)

func setHome(t *testing.T, dir string) {
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
}

func TestSSH(t *testing.T) {
	up := newUpstream(t)
	for kind, settings := range serverKinds() {
		t.Run(kind, func(t *testing.T) {
			server := rig.ServeSSH(t, up.root, settings...)
			setHome(t, server.Home)
			var received atomic.Int64
			opts := via(t, "ssh://git@"+server.Address)
			opts.OnBytes = func(n int64) { received.Add(n) }

			got := fetch(t, opts, Request{Pins: []git.Hash{{0xde, 0xad}, up.hash(topic + "~1")}})
			delete(got.commits, up.hash(topic))
			expectCommits(t, got.commits, up.log(wanted(topic+"~1")...))
			expectBranches(t, got.Branches, up.branches())
			if received.Load() == 0 || got.Shortfall != nil {
				t.Errorf("%d bytes counted, shortfall %v", received.Load(), got.Shortfall)
			}
			expectCommits(t, fetch(t, opts, Request{Has: got.commits.has}).commits, nil)
			expectError(t, fetchError(t, opts, "https://git.test/org/absent"), "does not appear to be a git repository")
		})
	}
}

func TestSSHLogins(t *testing.T) {
	up := newUpstream(t)
	server, other := rig.ServeSSH(t, up.root), rig.ServeSSH(t, up.root)
	opts := via(t, "ssh://git@"+server.Address)

	setHome(t, other.Home)
	expectError(t, fetchError(t, opts, source), "not in known_hosts")

	t.Setenv("SSH_KNOWN_HOSTS", filepath.Join(server.Home, ".ssh", "known_hosts"))
	expectError(t, fetchError(t, opts, source), "refused ~/.ssh/id_ed25519 for the user git")

	rig.Must(t, os.Remove(filepath.Join(other.Home, ".ssh", "id_ed25519")))
	expectError(t, fetchError(t, opts, source), "wants a key")

	keys := agent.NewKeyring()
	rig.Must(t, keys.Add(agent.AddedKey{PrivateKey: server.Key}))
	socket := listen(t, "unix", filepath.Join(t.TempDir(), "a"), func(conn net.Conn) { _ = agent.ServeAgent(keys, conn) })
	t.Setenv("SSH_AUTH_SOCK", socket)
	expectCommits(t, fetch(t, opts, Request{}).commits, up.log(wanted()...))
}

func TestSSHServerThatNeverSpeaks(t *testing.T) {
	setHome(t, t.TempDir())
	opts := via(t, "ssh://git@"+listen(t, "tcp", "127.0.0.1:0", func(net.Conn) { <-t.Context().Done() }))
	opts.HTTP = newHTTP(t, httpclient.Options{Stall: 50 * time.Millisecond, Deadline: 100 * time.Millisecond})
	expectError(t, fetchError(t, opts, source), "stopped responding")
}

func listen(t *testing.T, network, address string, serve func(net.Conn)) string {
	listener, err := net.Listen(network, address)
	rig.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}
