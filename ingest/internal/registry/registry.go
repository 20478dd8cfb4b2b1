// Package registry reads releases from container registries and finds them in
// update graphs, with the credentials and mirrors that oc would use. It also
// carries bundles to and from registries, as ordinary images.
//
// Every request goes through an [httpclient.Client], which does all the retrying.
// Errors say what went wrong at which registry; naming the reference that was
// asked for is left to the caller.
package registry

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// DefaultPlatform chooses from a manifest list unless Options say otherwise.
const DefaultPlatform = "linux/amd64"

const userAgent = "reldex"

// ErrNoRegistry means that a reference does not begin with a registry's host.
var ErrNoRegistry = errors.New("not an image reference of the form HOST/REPOSITORY:TAG")

// Options configure a [Client].
type Options struct {
	HTTP        *httpclient.Client // required
	AuthFile    string             // the only file of credentials to read, as oc's --registry-config
	Insecure    bool               // permit plain HTTP; whether certificates are checked is up to HTTP
	MirrorFiles []string           // ImageDigestMirrorSets and ImageContentSourcePolicies
	Platform    string             // a regular expression for OS/ARCH[/VARIANT], as oc's --filter-by-os
	Warn        func(string)       // told of what was passed over or worked around; called concurrently
}

// Client talks to registries. It is safe for concurrent use, and logs in once
// for each repository.
type Client struct {
	http     *httpclient.Client
	insecure bool
	platform *regexp.Regexp
	mirrors  mirrorSet
	keys     func() *keychain
	warn     func(string)
	sessions sync.Map // *session by the name of its repository
}

// New checks the options and the files that they name. It opens no connection.
func New(opts Options) (*Client, error) {
	if opts.HTTP == nil {
		return nil, errors.New("a registry client needs an HTTP client")
	}
	c := &Client{http: opts.HTTP, insecure: opts.Insecure, keys: sync.OnceValue(defaultKeychain), warn: opts.Warn}
	if c.warn == nil {
		c.warn = func(string) {}
	}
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
	return c, nil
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
