package rig

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSHServer serves git repositories over SSH to the holder of one key.
type SSHServer struct {
	Address string             // HOST:PORT
	Key     ed25519.PrivateKey // the client's
	Home    string             // a home directory whose .ssh has that key, and knows the server
}

// ServeSSH serves the repositories below root on loopback until the test ends.
func ServeSSH(t testing.TB, root string, settings ...string) *SSHServer {
	t.Helper()
	git := Program(t, "git")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	_, hostKey := newSSHKey(t)
	key, client := newSSHKey(t)
	s := &SSHServer{Address: listener.Addr().String(), Key: key, Home: t.TempDir()}

	block, err := ssh.MarshalPrivateKey(key, "")
	Must(t, err)
	dir := filepath.Join(s.Home, ".ssh")
	Must(t, os.Mkdir(dir, 0o700))
	Must(t, os.WriteFile(filepath.Join(dir, "id_ed25519"), pem.EncodeToMemory(block), 0o600))
	Must(t, os.WriteFile(filepath.Join(dir, "known_hosts"), []byte(knownhosts.Line([]string{s.Address}, hostKey.PublicKey())+"\n"), 0o600))

	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(offered.Marshal(), client.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(hostKey)
	uploadPack := func(path, protocol string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), git, "upload-pack", filepath.Join(".", path))
		cmd.Dir, cmd.Env = root, gitEnv(settings...)
		if !slices.Contains(settings, GitVersion0) {
			cmd.Env = append(cmd.Env, "GIT_PROTOCOL="+protocol)
		}
		return cmd
	}
	var running sync.WaitGroup
	running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			context.AfterFunc(t.Context(), func() { conn.Close() })
			running.Go(func() { serveSSH(conn, config, uploadPack) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	return s
}

func newSSHKey(t testing.TB) (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	Must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	Must(t, err)
	return key, signer
}

func serveSSH(conn net.Conn, config *ssh.ServerConfig, uploadPack func(path, protocol string) *exec.Cmd) {
	defer conn.Close()
	_, channels, global, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(global)
	for offer := range channels {
		channel, requests, err := offer.Accept()
		if err != nil {
			return
		}
		var variable struct{ Name, Value string } // GIT_PROTOCOL, if the client sets it
		for request := range requests {
			if request.Type == "env" {
				_ = request.Reply(ssh.Unmarshal(request.Payload, &variable) == nil, nil)
				continue
			}
			var run struct{ Command string }
			_ = ssh.Unmarshal(request.Payload, &run)
			path, ok := strings.CutPrefix(run.Command, "git-upload-pack ")
			_ = request.Reply(ok, nil)
			if ok {
				status := runOn(channel, uploadPack(strings.Trim(path, "'"), variable.Value))
				_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{status}))
				channel.Close()
			}
		}
	}
}

func runOn(channel ssh.Channel, cmd *exec.Cmd) (status uint32) {
	cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
	stdin, err := cmd.StdinPipe()
	check(err)
	go func() {
		_, _ = io.Copy(stdin, channel)
		stdin.Close()
	}()
	if cmd.Run() != nil {
		return 128
	}
	return 0
}
