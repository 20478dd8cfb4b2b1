package history

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

const (
	refsPath     = "/info/refs"
	userAgent    = "git/2.0 (reldex)" // some hosts speak git only to agents that begin so
	maxRedirects = 5
)

// httpServer speaks git's smart HTTP protocol.
type httpServer struct {
	client http.Client
	base   url.URL // of the repository, after any redirect
	login  credential
	realm  string // the only scheme, host and port that login is sent to
}

func (c *Client) newHTTPServer(loc location) (server, error) {
	login, err := c.credentialFor(loc)
	if err != nil {
		return nil, err
	}
	s := &httpServer{login: login, realm: realmOf(loc.url)}
	s.base = url.URL{Scheme: loc.url.Scheme, Host: loc.url.Host, Path: loc.url.Path}
	s.client = http.Client{Transport: c.transport, CheckRedirect: s.checkRedirect}
	if login.origin == tokenOrigin {
		s.client.Transport = c.verifying
	}
	return s, nil
}

func realmOf(u *url.URL) string { return u.Scheme + "://" + strings.ToLower(u.Host) }

func (s *httpServer) logsInAt(u *url.URL) bool {
	return s.login != credential{} && realmOf(u) == s.realm
}

// checkRedirect lets a repository move, as git does, but only before anything is
// wanted of it. net/http alone would carry a login on to other ports and subdomains.
func (s *httpServer) checkRedirect(req *http.Request, via []*http.Request) error {
	last := via[len(via)-1]
	if len(via) > maxRedirects || last.Method != http.MethodGet || !strings.HasSuffix(req.URL.Path, refsPath) ||
		last.URL.Scheme == "https" && req.URL.Scheme != "https" {
		return http.ErrUseLastResponse
	}
	if !s.logsInAt(req.URL) {
		req.Header.Del("Authorization")
	}
	return nil
}

func (s *httpServer) advertise(ctx context.Context) (*packp.AdvRefs, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base.String()+refsPath+"?service=git-upload-pack", nil)
	if err != nil {
		return nil, errBadSource
	}
	reply, err := s.do(req)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	at := reply.Request.URL
	if !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
		return nil, fmt.Errorf("%s does not serve this repository by git's smart HTTP protocol", at.Host)
	}
	s.base = url.URL{Scheme: at.Scheme, Host: at.Host, Path: strings.TrimSuffix(at.Path, refsPath)}
	return readRefs(bufio.NewReader(reply.Body))
}

func (s *httpServer) request(ctx context.Context, message []byte) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.base.String()+"/git-upload-pack", bytes.NewReader(message))
	if err != nil {
		return nil, errBadSource
	}
	req.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	req.Header.Set("Accept", "application/x-git-upload-pack-result")
	reply, err := s.do(req)
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

func (s *httpServer) close() {}

// do sends a request, and explains any status but 200.
func (s *httpServer) do(req *http.Request) (*http.Response, error) {
	req.Header.Set("User-Agent", userAgent)
	if s.logsInAt(req.URL) {
		req.SetBasicAuth(s.login.user, s.login.secret)
	}
	reply, err := s.client.Do(req)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err
	} else if err != nil || reply.StatusCode == http.StatusOK {
		return reply, err
	}
	reply.Body.Close()

	at, code := reply.Request.URL, reply.StatusCode
	loggedIn := s.logsInAt(at)
	switch denied := code == http.StatusUnauthorized || code == http.StatusForbidden; {
	case denied && loggedIn:
		return nil, fmt.Errorf("%s refused %s (%s)", at.Host, s.login.origin, httpclient.Status(code))
	case denied:
		return nil, fmt.Errorf("%s: the repository is private or gone (%s), and no login from $GITHUB_TOKEN or .netrc applies to it", at.Host, httpclient.Status(code))
	case code == http.StatusNotFound && loggedIn:
		return nil, fmt.Errorf("%s: no such repository, or %s may not read it", at.Host, s.login.origin)
	case code == http.StatusNotFound:
		return nil, fmt.Errorf("%s: no such repository", at.Host)
	case code == http.StatusBadRequest && req.Method == http.MethodPost:
		return nil, fmt.Errorf("%w: %s", errRefused, httpclient.Status(code))
	}
	return nil, fmt.Errorf("%s: %s", at.Host, httpclient.Status(code))
}
