// Package httpclient is the one network stack under registries, update graphs and git
// servers. It bounds every wait and the load on each host, sorts failures into
// those that may pass and those that will not, and retries the first kind.
//
// A request is never repeated by itself: [Client.Retry] repeats the whole
// operation around it, which also covers a reply that breaks off half read.
package httpclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// The defaults of [Options].
const (
	DefaultPerHost  = 16
	DefaultStall    = 30 * time.Second
	DefaultDeadline = 2 * time.Minute
)

// dialTimeout includes the name lookup, and leaves a resolver the time to pass
// over one dead name server.
const dialTimeout = 8 * time.Second

// ErrOffline is the answer of an offline client to every request.
var ErrOffline = errors.New("the network is not used offline")

// Options configure a [Client]. The zero value works.
type Options struct {
	CAFiles  []string      // PEM certificates to trust besides the system's
	Insecure bool          // accept any certificate
	PerHost  int           // requests in flight to one host
	Offline  bool          // refuse every request
	Stall    time.Duration // how long a server may keep silent
	Deadline time.Duration // how long to keep retrying after a first failure
	OnBytes  func(n int64) // told of the bodies received; called concurrently
}

// Client is an [http.RoundTripper], safe for concurrent use.
type Client struct {
	opts      Options
	dial      func(ctx context.Context, network, address string) (net.Conn, error)
	transport *http.Transport
	verifying *http.Transport // the same as transport, unless Insecure
	hosts     *sync.Map       // *host by scheme and address
}

// New returns a client that uses the proxies that the environment names.
func New(opts Options) (*Client, error) {
	if opts.PerHost < 0 || opts.Stall < 0 || opts.Deadline < 0 {
		return nil, errors.New("network limits cannot be negative")
	}
	opts.PerHost = cmp.Or(opts.PerHost, DefaultPerHost)
	opts.Stall = cmp.Or(opts.Stall, DefaultStall)
	opts.Deadline = cmp.Or(opts.Deadline, DefaultDeadline)
	if opts.OnBytes == nil {
		opts.OnBytes = func(int64) {}
	}
	roots, err := loadRoots(opts.CAFiles)
	if err != nil {
		return nil, err
	}
	c := &Client{opts: opts, dial: (&net.Dialer{Timeout: dialTimeout}).DialContext, hosts: new(sync.Map)}
	c.transport = c.newTransport(&tls.Config{RootCAs: roots, InsecureSkipVerify: opts.Insecure})
	c.verifying = c.transport
	if opts.Insecure {
		c.verifying = c.newTransport(&tls.Config{RootCAs: roots})
	}
	return c, nil
}

// Verifying returns a client that shares c's limits, but checks certificates
// even if c is insecure. It is for requests that carry a valuable secret.
func (c *Client) Verifying() *Client {
	strict := *c
	strict.transport = c.verifying
	return &strict
}

// CloseIdleConnections closes the connections that are kept for reuse.
func (c *Client) CloseIdleConnections() {
	c.transport.CloseIdleConnections()
	c.verifying.CloseIdleConnections()
}

func (c *Client) newTransport(config *tls.Config) *http.Transport {
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Transport{
		Proxy:                  func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
		OnProxyConnectResponse: checkTunnel,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return c.dial(ctx, network, address)
		},
		TLSClientConfig:     config,
		TLSHandshakeTimeout: c.opts.Stall,
		ForceAttemptHTTP2:   true,
		// Without pings, retries would be sent down the connection that stalled.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: c.opts.Stall / 2, PingTimeout: c.opts.Stall / 2},
		MaxIdleConnsPerHost: c.opts.PerHost,
		IdleConnTimeout:     90 * time.Second,
	}
}

// loadRoots returns nil, which stands for the system's roots, if there are no files.
func loadRoots(files []string) (*x509.CertPool, error) {
	if len(files) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, file := range files {
		pem, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("certificate authority: %w", err)
		}
		if !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("certificate authority %s: no PEM certificate in it", file)
		}
	}
	return roots, nil
}
