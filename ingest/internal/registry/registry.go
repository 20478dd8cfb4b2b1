// Package registry reads releases from container registries and finds them in
// update graphs, with the credentials and mirrors that oc would use. It also
// carries bundles to and from registries, as ordinary images.
//
// Every request goes through a [httpclient.Client], which does all the retrying.
// Errors say what went wrong at which registry; naming the reference that was
// asked for is left to the caller.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// DefaultPlatform chooses from a manifest list unless Options say otherwise.
const DefaultPlatform = "linux/amd64"

// ErrNoRegistry means that a reference does not begin with a registry's host.
var ErrNoRegistry = errors.New("not an image reference of the form HOST/REPOSITORY:TAG")

// Options configure a [Client].
type Options struct {
	HTTP        *httpclient.Client // required
	AuthFile    string             // the only file of credentials to read, as oc's --registry-config
	Insecure    bool               // permit plain HTTP; whether certificates are checked is up to HTTP
	MirrorFiles []string           // ImageDigestMirrorSets and ImageContentSourcePolicies
	Platform    string             // a regular expression for OS/ARCH[/VARIANT], as oc's --filter-by-os
}

// Client talks to registries. It is safe for concurrent use, and logs in once
// for each repository.
type Client struct {
	http     *httpclient.Client
	insecure bool
	platform *regexp.Regexp
	mirrors  mirrorSet
	keys     func() *keychain
	options  []remote.Option
	puller   *remote.Puller
}

// New checks the options and the files that they name. It opens no connection.
func New(opts Options) (*Client, error) {
	if opts.HTTP == nil {
		return nil, errors.New("a registry client needs an HTTP client")
	}
	c := &Client{http: opts.HTTP, insecure: opts.Insecure, keys: sync.OnceValue(defaultKeychain)}
	var err error
	if c.platform, err = regexp.Compile(cmp.Or(opts.Platform, DefaultPlatform)); err != nil {
		return nil, fmt.Errorf("platform filter: %w", err)
	}
	if c.mirrors, err = loadMirrors(opts.MirrorFiles); err != nil {
		return nil, err
	}
	if opts.AuthFile != "" {
		keys := &keychain{}
		if err := keys.load(opts.AuthFile); err != nil {
			return nil, fmt.Errorf("registry credentials: %w", err)
		}
		c.keys = func() *keychain { return keys }
	}
	c.options = []remote.Option{
		remote.WithTransport(guard{c.http, c.insecure}),
		remote.WithAuthFromKeychain(lazyKeychain(c.keys)),
		remote.WithUserAgent("reldex"),
		// Limits and retries are the HTTP client's.
		remote.WithJobs(1024),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}),
		remote.WithRetryPredicate(func(error) bool { return false }),
		remote.WithRetryStatusCodes(),
	}
	if c.puller, err = remote.NewPuller(c.options...); err != nil {
		return nil, err
	}
	return c, nil
}

// Tags lists a repository's tags, from the first of its mirrors that answers,
// else from the repository itself.
func (c *Client) Tags(ctx context.Context, repository string) (tags []string, err error) {
	repo, err := c.parseRepository(repository)
	if err != nil {
		return nil, err
	}
	err = c.fromAny(ctx, repo, func(ctx context.Context, repo name.Repository) (err error) {
		tags, err = c.puller.List(ctx, repo)
		return err
	})
	return tags, err
}

// fromAny reads from a repository's mirrors and then from itself, with retries,
// until one of them succeeds.
func (c *Client) fromAny(ctx context.Context, repo name.Repository, read func(context.Context, name.Repository) error) error {
	var failures error
	for _, place := range c.mirrors.places(repo.Name()) {
		at, err := c.parseRepository(place)
		if err == nil {
			err = c.explain(at, c.http.Retry(ctx, func(ctx context.Context) error { return read(ctx, at) }))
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

// hasRegistry reports whether a name begins with a host. The library would send
// any other, such as a mistyped file's, to Docker Hub.
func hasRegistry(s string) bool {
	host, rest, _ := strings.Cut(s, "/")
	likeHost := host == "localhost" || strings.ContainsAny(host, ".:")
	likePath := strings.HasPrefix(host, ".") || strings.HasSuffix(host, ":") // ./dir, C:/dir, https://
	hasRepository := rest != "" && rest[0] != '/'
	return likeHost && !likePath && hasRepository && !strings.Contains(host, "@")
}

func (c *Client) nameOptions() []name.Option {
	if c.insecure {
		return []name.Option{name.Insecure}
	}
	return nil
}

func (c *Client) parseReference(s string) (name.Reference, error) {
	s = strings.TrimPrefix(s, "docker://")
	if hasRegistry(s) {
		if ref, err := name.ParseReference(s, c.nameOptions()...); err == nil {
			return ref, nil
		}
	}
	return nil, ErrNoRegistry
}

func (c *Client) parseRepository(s string) (name.Repository, error) {
	s = strings.TrimPrefix(s, "docker://")
	if hasRegistry(s) {
		if repo, err := name.NewRepository(s, c.nameOptions()...); err == nil {
			return repo, nil
		}
	}
	return name.Repository{}, notRepositoryError{}
}

// notRepositoryError is ErrNoRegistry for a name that should have no tag.
type notRepositoryError struct{}

func (notRepositoryError) Error() string {
	return "not a repository of the form HOST/REPOSITORY, with no tag"
}

func (notRepositoryError) Unwrap() error { return ErrNoRegistry }
