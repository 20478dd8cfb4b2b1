package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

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
	warn   func(string)
	// loginRefused is set once the server has refused login, which is then not sent again.
	loginRefused error
	version2     bool // the server has greeted in that version
}

func (c *Client) newHTTPServer(loc location) (server, error) {
	login, err := c.credentialFor(loc)
	if err != nil {
		return nil, err
	}
	s := &httpServer{login: login, realm: realmOf(loc.url), warn: c.opts.Warn}
	s.base = url.URL{Scheme: loc.url.Scheme, Host: loc.url.Host, Path: loc.url.Path}
	s.client = http.Client{Transport: c.transport, CheckRedirect: s.checkRedirect}
	if login.origin == tokenOrigin {
		s.client.Transport = c.verifying
	}
	return s, nil
}

func realmOf(u *url.URL) string { return u.Scheme + "://" + strings.ToLower(u.Host) }

func (s *httpServer) logsInAt(u *url.URL) bool {
	return s.login != credential{} && s.loginRefused == nil && realmOf(u) == s.realm
}

// checkRedirect lets a repository move, as git does, but only before anything is
// wanted of it. net/http alone would carry a login on to other ports and subdomains.
func (s *httpServer) checkRedirect(req *http.Request, via []*http.Request) error {
	last := via[len(via)-1]
	isGreeting := last.Method == http.MethodGet && strings.HasSuffix(req.URL.Path, refsPath)
	losesTLS := last.URL.Scheme == "https" && req.URL.Scheme != "https"
	if len(via) > maxRedirects || !isGreeting || losesTLS {
		return http.ErrUseLastResponse
	}
	if !s.logsInAt(req.URL) {
		req.Header.Del("Authorization")
	}
	return nil
}

func (s *httpServer) greet(ctx context.Context) (protocol, error) {
	reply, err := s.do(ctx, refsPath+"?service=git-upload-pack", nil)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	at := reply.Request.URL
	if !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
		return nil, fmt.Errorf("%s does not serve this repository by git's smart HTTP protocol", at.Host)
	}
	s.base = url.URL{Scheme: at.Scheme, Host: at.Host, Path: strings.TrimSuffix(at.Path, refsPath)}
	p, err := readGreeting(reply.Body)
	_, s.version2 = p.(version2)
	return p, err
}

func (s *httpServer) request(ctx context.Context, message []byte, read func(io.Reader) error) error {
	reply, err := s.do(ctx, "/git-upload-pack", message)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	return read(reply.Body)
}

func (s *httpServer) close() {}

// do sends a request, and explains any status but 200. A server refuses a stale
// login even for a public repository, so it then tries once with none.
func (s *httpServer) do(ctx context.Context, path string, message []byte) (*http.Response, error) {
	reply, err := s.send(ctx, path, message)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode == http.StatusOK {
		if s.loginRefused != nil {
			s.warn(fmt.Sprintf("%v. Public repositories were read with no login instead.", s.loginRefused))
		}
		return reply, nil
	}
	err = s.explain(reply)
	reply.Body.Close()
	if denies(reply) && s.logsInAt(reply.Request.URL) && !errors.Is(err, errThrottled) {
		s.loginRefused = err
		return s.do(ctx, path, message)
	}
	return nil, err
}

// send posts a message, or gets the path if there is none.
func (s *httpServer) send(ctx context.Context, path string, message []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base.String()+path, bytes.NewReader(message))
	if err != nil {
		return nil, errBadSource
	}
	req.Header.Set("User-Agent", userAgent)
	if message == nil || s.version2 {
		req.Header.Set("Git-Protocol", wantedProtocol)
	}
	if message != nil {
		req.Method = http.MethodPost
		req.Header.Set("Content-Type", "application/x-git-upload-pack-request")
		req.Header.Set("Accept", "application/x-git-upload-pack-result")
	}
	if s.logsInAt(req.URL) {
		req.SetBasicAuth(s.login.user, s.login.secret)
	}
	reply, err := s.client.Do(req)
	return reply, cmp.Or(errors.Unwrap(err), err) // without the URL
}

func denies(reply *http.Response) bool {
	return reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden
}

// explain returns the error for a reply whose status is not 200.
func (s *httpServer) explain(reply *http.Response) error {
	// GitHub's front end throttles with a 401, and gives its reason in a header.
	text, _ := io.ReadAll(io.LimitReader(reply.Body, 1024)) // the status alone will do
	said := serverError(reply.Header.Get("X-GitHub-Edge-Message") + string(text))
	host, status := reply.Request.URL.Host, httpclient.Status(reply.StatusCode)
	loggedIn, notFound := s.logsInAt(reply.Request.URL), reply.StatusCode == http.StatusNotFound
	switch {
	case errors.Is(said, errThrottled), errors.Is(said, errRefused):
		return said
	case !denies(reply) && !notFound:
		return fmt.Errorf("%s: %s", host, status)
	case s.loginRefused != nil:
		return s.loginRefused
	case notFound && loggedIn:
		return fmt.Errorf("%s: no such repository, or %s may not read it", host, s.login.origin)
	case notFound:
		return fmt.Errorf("%s: no such repository", host)
	case loggedIn:
		return fmt.Errorf("%s refused %s (%s)", host, s.login.origin, status)
	}
	return fmt.Errorf("%s: the repository is private or gone (%s), and no login from $GITHUB_TOKEN or .netrc applies to it", host, status)
}
