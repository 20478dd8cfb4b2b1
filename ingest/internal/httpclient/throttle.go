package httpclient

import (
	"net/url"
	"time"
)

// Throttled is for a reply whose content says what a 429 would, as GitHub's do.
// It pauses all requests to the host, and returns the failure for [Client.Retry].
//
// Such a host still answers with status 200, so only [Client.Served] tells that it
// has relented. If it has not for longer than the deadline, the failure is final,
// and the many requests that wait do not each retry for that long.
func (c *Client) Throttled(u *url.URL, reason string) error {
	h := c.host(u.Scheme, u.Host)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.throttledSince.IsZero() {
		h.throttledSince = time.Now()
	}
	temporary := time.Since(h.throttledSince) <= h.deadline
	if temporary {
		h.suspend(min(throttlePause, h.deadline), nil)
	}
	return &Failure{Host: h.name, Reason: reason, Temporary: temporary}
}

// Served records that a host has given what it was asked for.
func (c *Client) Served(u *url.URL) {
	h := c.host(u.Scheme, u.Host)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.throttledSince = time.Time{}
}
