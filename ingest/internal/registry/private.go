package registry

import (
	"context"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/reldex/reldex/ingest/internal/httpclient"
)

// A fence decides where one registry may send a client, by a redirect or by naming
// its token server. A site's mirror may send it to the site's private addresses. A
// public registry may not, and none may send it to a link-local address, where
// clouds serve their machines' secrets.
//
// The library refuses every private address in those headers, and has no setting
// for it. So the fence shows the library an alias for each address that it permits,
// and turns the alias back when the request comes.
type fence struct {
	next     http.RoundTripper
	registry *url.URL // only its Host is set
	lookUp   func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

func newFence(registry string, next http.RoundTripper) fence {
	return fence{next, &url.URL{Host: registry}, net.DefaultResolver.LookupNetIP}
}

// aliasDomain ends an alias, which begins with the address in hexadecimal. No
// name under .invalid exists.
const aliasDomain = ".private.invalid"

func (f fence) RoundTrip(req *http.Request) (*http.Response, error) {
	out := req.Clone(req.Context())
	if address, ok := addressBehind(req.URL.Hostname()); ok {
		out.URL.Host, out.Host = withPort(address.String(), req.URL.Port()), ""
	}
	if err := f.check(req.Context(), out.URL.Hostname()); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	reply, err := f.next.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	reply.Request = req
	f.hideAddresses(reply.Header)
	return reply, nil
}

// check returns an error if a request may not go to a host.
func (f fence) check(ctx context.Context, host string) error {
	address := literalAddress(host)
	var reason string
	switch {
	case strings.EqualFold(host, f.registry.Hostname()):
		return nil
	case address.IsLinkLocalUnicast(), address.IsUnspecified(), address == netip.MustParseAddr(awsMetadata):
		reason = "it sent the request on to %s, where no registry may"
	case isPrivate(address) && !f.registryIsPrivate(ctx):
		reason = "it sent the request on to the private address %s, which only a registry at a private address may do"
	default:
		return nil
	}
	return &httpclient.Failure{Host: f.registry.Host, Reason: fmt.Sprintf(reason, host)}
}

// awsMetadata is a metadata service that is not at a link-local address.
const awsMetadata = "fd00:ec2::254"

func (f fence) registryIsPrivate(ctx context.Context) bool {
	if address := literalAddress(f.registry.Hostname()); address.IsValid() {
		return isPrivate(address)
	}
	addresses, _ := f.lookUp(ctx, "ip", f.registry.Hostname()) // a name that only a proxy knows counts as public
	return len(addresses) > 0 && !slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !isPrivate(a) })
}

func isPrivate(address netip.Addr) bool { return address.IsPrivate() || address.IsLoopback() }

// literalAddress returns the address that a host is without a lookup, or the zero one.
func literalAddress(host string) netip.Addr {
	if strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost") {
		return netip.IPv6Loopback()
	}
	address, _ := netip.ParseAddr(host)
	return address.WithZone("").Unmap()
}

// hideAddresses replaces the private addresses that a reply leads to by their aliases.
func (f fence) hideAddresses(header http.Header) {
	if location := header.Get("Location"); location != "" {
		header.Set("Location", f.withAlias(location))
	}
	challenges := header.Values("WWW-Authenticate")
	for i, challenge := range challenges {
		before, rest, _ := strings.Cut(challenge, `realm="`)
		if realm, after, ok := strings.Cut(rest, `"`); ok {
			challenges[i] = before + `realm="` + f.withAlias(realm) + `"` + after
		}
	}
}

// withAlias returns a URL with an alias for its host, if that is a private address.
// The registry's own needs none: the library must know it, to send it the login.
func (f fence) withAlias(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return target
	}
	address, _ := netip.ParseAddr(u.Hostname())
	if u.Host == f.registry.Host || !isPrivate(address) {
		return target
	}
	u.Host = withPort(hex.EncodeToString(address.AsSlice())+aliasDomain, u.Port())
	return u.String()
}

// addressBehind returns the address that a host is an alias of, if it is one.
func addressBehind(host string) (netip.Addr, bool) {
	digits, isAlias := strings.CutSuffix(host, aliasDomain)
	raw, err := hex.DecodeString(digits)
	address, valid := netip.AddrFromSlice(raw)
	return address, isAlias && err == nil && valid
}

func withPort(host, port string) string {
	return strings.TrimSuffix(net.JoinHostPort(host, port), ":")
}
