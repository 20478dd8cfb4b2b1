package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// A session is one repository, reached with the user's login or with none.
type session struct {
	repo      name.Repository
	keys      authn.Keychain
	transport http.RoundTripper
	puller    *remote.Puller // keeps the token
}

func (c *Client) newSession(repo name.Repository, keys authn.Keychain) (s *session, err error) {
	s = &session{repo: repo, keys: keys, transport: newFence(repo.RegistryStr(), guard{c.http, c.insecure})}
	s.puller, err = remote.NewPuller(s.options()...)
	return s, err
}

// session returns the one that all requests for a repository share.
func (c *Client) session(repo name.Repository) (*session, error) {
	s, found := c.sessions.Load(repo.Name())
	if !found {
		fresh, err := c.newSession(repo, lazyKeychain(c.keys))
		if err != nil {
			return nil, err
		}
		s, _ = c.sessions.LoadOrStore(repo.Name(), fresh)
	}
	return s.(*session), nil
}

func (s *session) options() []remote.Option {
	return []remote.Option{
		remote.WithTransport(s.transport),
		remote.WithAuthFromKeychain(s.keys),
		remote.WithUserAgent(userAgent),
		// Limits and retries are the HTTP client's.
		remote.WithJobs(1024),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}),
		remote.WithRetryPredicate(func(error) bool { return false }),
		remote.WithRetryStatusCodes(),
	}
}

// logIn returns a client for the requests that the library does not make.
func (s *session) logIn(ctx context.Context) (*http.Client, error) {
	login, err := authn.Resolve(ctx, s.keys, s.repo)
	if err != nil {
		return nil, err
	}
	scopes := []string{s.repo.Scope(transport.PullScope)}
	loggedIn, err := transport.NewWithContext(ctx, s.repo.Registry, login, transport.NewUserAgent(s.transport, userAgent), scopes)
	return &http.Client{Transport: loggedIn}, err
}

// A reading takes something from a repository.
type reading func(context.Context, *session) error

// retried repeats the whole of a reading after a temporary failure.
func (c *Client) retried(read reading) reading {
	return func(ctx context.Context, s *session) error {
		return c.http.Retry(ctx, func(ctx context.Context) error { return read(ctx, s) })
	}
}

// fromAny reads from a repository's mirrors and then from itself, until one of
// them succeeds.
func (c *Client) fromAny(ctx context.Context, repo name.Repository, read reading) error {
	var failures error
	for _, place := range c.mirrors.places(repo.Name()) {
		at, err := c.parseRepository(place)
		if err == nil {
			err = c.explain(at, c.from(ctx, at, read))
		}
		if err == nil || ctx.Err() != nil || errors.Is(err, httpclient.ErrOffline) {
			return err
		}
		if place != repo.Name() {
			err = fmt.Errorf("mirror %s: %w", place, err)
		}
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
	}
	return cmp.Or(failures, errors.New("the mirror set names no mirror, and forbids the source"))
}

// from reads from one repository. A token server refuses a stale login even for a
// public repository, so it then tries once with none, and keeps to that if it works.
func (c *Client) from(ctx context.Context, repo name.Repository, read reading) error {
	s, err := c.session(repo)
	if err != nil {
		return err
	}
	refusal := read(ctx, s)
	if statusOf(refusal) != http.StatusUnauthorized || c.keys().find(repo.Name()) == nil {
		return refusal
	}
	anonymous, err := c.newSession(repo, authn.NewMultiKeychain())
	if err != nil {
		return err
	}
	err = read(ctx, anonymous)
	if statusOf(err) != 0 {
		return refusal // to a stranger, a registry may say that a private repository does not exist
	}
	if err == nil {
		c.sessions.Store(repo.Name(), anonymous)
		c.warn(fmt.Sprintf("%v. It was read with no login instead.", c.explain(repo, refusal)))
	}
	return err
}

// statusOf returns the status of the reply that an error is about, or zero.
func statusOf(err error) int {
	if reply, ok := errors.AsType[*transport.Error](err); ok {
		return reply.StatusCode
	}
	return 0
}
