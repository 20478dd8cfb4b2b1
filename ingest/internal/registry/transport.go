package registry

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

const maxRedirects = 10

var (
	// ErrNotFound means that a registry has no such repository, tag or digest.
	ErrNotFound = errors.New("no such image or repository")

	errPlainHTTP = errors.New("plain HTTP needs --insecure")
	errNoHTTPS   = errors.New("the server does not speak HTTPS")
)

// guard holds the library to two rules that it lacks: it would use plain HTTP for
// any private address, and would follow redirects for ever.
type guard struct {
	next     http.RoundTripper
	insecure bool
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.check(req); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	reply, err := g.next.RoundTrip(req)
	if errors.Is(err, http.ErrSchemeMismatch) {
		if g.permitsHTTP(req.URL.Hostname()) {
			return nil, errNoHTTPS // no httpclient.Failure: what HTTP says next matters more
		}
		return nil, &httpclient.Failure{Host: req.URL.Host, Reason: errNoHTTPS.Error() + ", and " + errPlainHTTP.Error()}
	}
	return reply, err
}

func (g guard) check(req *http.Request) error {
	if req.URL.Scheme == "http" && !g.permitsHTTP(req.URL.Hostname()) {
		return errPlainHTTP
	}
	hops := 0
	for r := req; r != nil && r.Response != nil; r = r.Response.Request {
		hops++
	}
	if hops > maxRedirects {
		return &httpclient.Failure{Host: req.URL.Host, Reason: "too many redirects"}
	}
	return nil
}

func (g guard) permitsHTTP(host string) bool {
	address, _ := netip.ParseAddr(host) // a name is no loopback address
	return g.insecure || host == "localhost" || address.IsLoopback()
}

// explain shortens an error of the library to its cause, and for a refused login
// adds which credential was tried.
func (c *Client) explain(repo name.Repository, err error) error {
	reply, replied := errors.AsType[*transport.Error](err)
	if failure, ok := errors.AsType[*httpclient.Failure](err); ok {
		return failure
	} else if errors.Is(err, httpclient.ErrOffline) {
		return httpclient.ErrOffline
	} else if !replied {
		return err
	}
	host := repo.RegistryStr()
	switch reply.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s denied access (%s): %s", host, httpclient.Status(reply.StatusCode), c.keys().describe(repo.Name()))
	case http.StatusNotFound:
		return fmt.Errorf("%s: %w", host, ErrNotFound)
	}
	var codes []string
	for _, d := range reply.Errors {
		codes = append(codes, fmt.Sprintf(" %.40q", d.Code))
	}
	return fmt.Errorf("%s: %s%s", host, httpclient.Status(reply.StatusCode), strings.Join(slices.Compact(codes), ""))
}
