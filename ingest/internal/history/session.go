package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/ingest/internal/gitpack"
	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// A server is git-upload-pack at the other end of HTTP or SSH. Each method makes
// one attempt.
//
// go-git's sessions are not used: they flatten the errors that tell a cut from a
// refusal, and neither bound what they read nor how long an SSH handshake takes.
type server interface {
	// greet returns the protocol that the server speaks.
	greet(ctx context.Context) (protocol, error)
	// request sends a message, and has read take the reply.
	request(ctx context.Context, message []byte, read func(io.Reader) error) error
	close()
}

// A session is the requests to a server about one repository, with their retries.
type session struct {
	protocol
	opts   *Options
	url    *url.URL
	server server
}

// connect greets the server at a location. The caller closes the session's server.
func (c *Client) connect(ctx context.Context, loc location) (*session, error) {
	server, err := c.newServer(loc)
	if err != nil {
		return nil, err
	}
	s := &session{opts: &c.opts, url: loc.url, server: server}
	err = s.retry(ctx, func(ctx context.Context) (err error) {
		s.protocol, err = server.greet(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (c *Client) newServer(loc location) (server, error) {
	if loc.url.Scheme == "ssh" {
		return &sshServer{opts: &c.opts, url: loc.url}, nil
	}
	return c.newHTTPServer(loc)
}

// refs returns at least the server's default and release branches.
func (s *session) refs(ctx context.Context) (found refs, err error) {
	if v0, ok := s.protocol.(version0); ok {
		return v0.refs, nil
	}
	var v2 version2
	err = s.request(ctx, v2.refsRequest(), func(reply io.Reader) (err error) {
		found, err = v2.refsIn(reply)
		return err
	})
	return found, err
}

// A packRequest asks for some objects.
type packRequest struct {
	wants, haves []git.Hash
	skipHistory  bool // of the commits among the wants
}

// pack spools a pack with the wants. The caller closes it.
func (s *session) pack(ctx context.Context, r packRequest) (spool *gitpack.Spool, err error) {
	message, err := s.packRequest(r.wants, r.haves, r.skipHistory)
	if err != nil {
		return nil, err
	}
	err = s.request(ctx, message, func(reply io.Reader) error {
		pack, err := s.packIn(bufio.NewReader(reply))
		if err == nil {
			spool, err = gitpack.NewSpool(s.opts.TempDir, pack)
		}
		return err
	})
	if err == nil {
		s.opts.HTTP.Served(s.url)
	}
	return spool, err
}

func (s *session) request(ctx context.Context, message []byte, read func(io.Reader) error) error {
	return s.retry(ctx, func(ctx context.Context) error { return s.server.request(ctx, message, read) })
}

func (s *session) retry(ctx context.Context, operation func(context.Context) error) error {
	return s.opts.HTTP.Retry(ctx, func(ctx context.Context) error {
		err := operation(ctx)
		failure, isFailure := errors.AsType[*httpclient.Failure](err)
		switch {
		case isFailure:
			return failure // without the URL that net/http puts around it
		case errors.Is(err, gitpack.ErrIncomplete):
			return httpclient.CutShort(s.url.Host)
		case errors.Is(err, errThrottled):
			s.opts.Warn(fmt.Sprintf("%s limited anonymous downloads, so requests had to wait. A login in $GITHUB_TOKEN or .netrc avoids that.", s.url.Host))
			return s.opts.HTTP.Throttled(s.url, errThrottled.Error())
		}
		return err
	})
}
