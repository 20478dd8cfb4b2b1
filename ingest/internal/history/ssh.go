package history

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"golang.org/x/crypto/ssh"

	"github.com/reldex/reldex/ingest/internal/gitpack"
)

// sshServer runs git-upload-pack over SSH. In version 0 that program answers one
// request, so each further one takes a new connection.
type sshServer struct {
	opts     *Options
	url      *url.URL
	waiting  *sshCommand // has greeted, and awaits a request
	reusable bool        // it awaits another after each reply
}

func (s *sshServer) greet(ctx context.Context) (protocol, error) {
	s.close()
	cmd, err := s.start(ctx)
	if err != nil {
		return nil, err
	}
	p, err := readGreeting(cmd)
	if err != nil {
		cmd.Close()
		return nil, err
	}
	s.waiting = cmd
	_, s.reusable = p.(version2)
	return p, nil
}

func (s *sshServer) request(ctx context.Context, message []byte, read func(io.Reader) error) error {
	if s.waiting == nil {
		if _, err := s.greet(ctx); err != nil {
			return err
		}
	}
	// A server that refuses stops listening: its reply tells more than this error.
	_, _ = s.waiting.stdin.Write(message)
	err := read(s.waiting)
	if err != nil || !s.reusable {
		s.waiting.Close()
		s.waiting = nil
	}
	return err
}

func (s *sshServer) close() {
	if s.waiting != nil {
		_, _ = s.waiting.stdin.Write(pktline.FlushPkt) // wanting nothing is no fault in the server's log
		s.waiting.Close()
		s.waiting = nil
	}
}

func (s *sshServer) start(ctx context.Context) (*sshCommand, error) {
	address := net.JoinHostPort(s.url.Hostname(), cmp.Or(s.url.Port(), "22"))
	login, err := newSSHLogin(s.url.User.Username(), address)
	if err != nil {
		return nil, err
	}
	defer login.close()
	conn, err := s.opts.HTTP.Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	cmd := &sshCommand{ctx: ctx, host: s.url.Host, conn: conn, onBytes: s.opts.OnBytes}
	secured, channels, requests, err := ssh.NewClientConn(conn, address, &login.config)
	if err != nil {
		conn.Close()
		return nil, login.explain(err)
	}
	path := s.url.Path
	if strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	if err := cmd.run(ssh.NewClient(secured, channels, requests), "git-upload-pack '"+strings.ReplaceAll(path, "'", `'\''`)+"'"); err != nil {
		conn.Close()
		return nil, err
	}
	return cmd, nil
}

// sshCommand is a running command. Reading it reads its output.
type sshCommand struct {
	ctx     context.Context
	host    string
	conn    net.Conn
	session *ssh.Session
	stdin   io.Writer
	stdout  io.Reader
	stderr  firstWords
	onBytes func(int64)
	spoke   bool  // it has written some output
	err     error // what ended the output
}

func (c *sshCommand) run(client *ssh.Client, command string) (err error) {
	if c.session, err = client.NewSession(); err != nil {
		return c.explainStart(err)
	}
	_ = c.session.Setenv("GIT_PROTOCOL", wantedProtocol) // a server that declines speaks version 0
	c.session.Stderr = &c.stderr
	stdin, inErr := c.session.StdinPipe()
	stdout, outErr := c.session.StdoutPipe()
	if err := cmp.Or(inErr, outErr, c.session.Start(command)); err != nil {
		return c.explainStart(err)
	}
	c.stdin, c.stdout = stdin, bufio.NewReader(stdout)
	return nil
}

func (c *sshCommand) explainStart(err error) error {
	if _, declined := errors.AsType[*ssh.OpenChannelError](err); declined || strings.HasPrefix(err.Error(), "ssh: command ") {
		return fmt.Errorf("%s will not run git-upload-pack", c.host)
	}
	return cmp.Or(context.Cause(c.ctx), gitpack.ErrIncomplete)
}

func (c *sshCommand) Read(p []byte) (n int, err error) {
	if c.err != nil {
		return 0, c.err
	}
	n, c.err = c.stdout.Read(p)
	c.onBytes(int64(n))
	c.spoke = c.spoke || n > 0
	if c.err == nil {
		return n, nil
	}
	// To the reader, a lost connection looks like the end of the output.
	ending := c.session.Wait()
	if _, failed := errors.AsType[*ssh.ExitError](ending); failed && !c.spoke {
		c.err = fmt.Errorf("%s: %s", c.host, cmp.Or(tidy(string(c.stderr)), "git-upload-pack failed"))
	} else if ending != nil && !failed {
		c.err = cmp.Or(context.Cause(c.ctx), gitpack.ErrIncomplete)
	}
	return n, c.err
}

func (c *sshCommand) Close() error { return c.conn.Close() }

// firstWords keeps the beginning of what is written to it.
type firstWords []byte

func (w *firstWords) Write(p []byte) (int, error) {
	*w = append(*w, p[:min(len(p), 1024-len(*w))]...)
	return len(p), nil
}
