package httpclient

import (
	"context"
	"sync"
	"time"
)

const (
	// neverAnsweredPatience replaces the deadline for a host that has never answered.
	neverAnsweredPatience = 5 * time.Second
	// downTime is how long a dead host's requests fail without being sent.
	downTime = time.Minute
)

// host is what all requests to one server share: their limit, and what each of
// them has learnt of the server's health, so that the others need not.
type host struct {
	name     string
	deadline time.Duration
	slots    chan struct{}

	mu             sync.Mutex
	answered       bool      // the server has been heard from
	failingSince   time.Time // zero if the last exchange went well
	throttledSince time.Time // see Client.Throttled
	resume         time.Time // no request is sent before then
	refusal        *Failure  // if set, requests fail with it instead of waiting to resume
}

func (c *Client) host(scheme, name string) *host {
	key := scheme + "://" + name
	h, ok := c.hosts.Load(key)
	if !ok {
		h, _ = c.hosts.LoadOrStore(key, &host{name: name, deadline: c.opts.Deadline, slots: make(chan struct{}, c.opts.PerHost)})
	}
	return h.(*host)
}

// enter waits for a turn. The function that ends it may be called many times.
func (h *host) enter(ctx context.Context) (leave func(), err error) {
	select {
	case h.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	leave = sync.OnceFunc(func() { <-h.slots })
	for {
		h.mu.Lock()
		pause, refusal := time.Until(h.resume), h.refusal
		h.mu.Unlock()
		if pause <= 0 {
			return leave, nil
		}
		if refusal != nil {
			leave()
			return nil, refusal
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			leave()
			return nil, context.Cause(ctx)
		}
	}
}

// succeeded records an exchange that went well.
func (h *host) succeeded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered, h.failingSince = true, time.Time{}
}

// declined records a reply that asks for a pause, which may be zero.
func (h *host) declined(status int, pause time.Duration) *Failure {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered = true
	h.noteFailure()
	f := &Failure{Host: h.name, Reason: Status(status), Temporary: !h.outOfRetries()}
	if pause > h.deadline {
		f.Reason, f.Temporary = f.Reason+", and asks for too long a wait", false
	}
	if f.Temporary {
		h.suspend(pause, nil)
	} else {
		h.suspend(pause, f)
	}
	return f
}

// failed records an exchange that broke, and explains it.
func (h *host) failed(err error) *Failure {
	f := classify(h.name, err)
	if !f.Temporary {
		return f
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	// A host is down if two of these hold: it has failed for too long, it has never
	// answered, it takes no connection. With only the first, it may be failing for
	// one repository, so its other requests each get a try.
	h.noteFailure()
	outOfRetries, neverAnswered := h.outOfRetries(), !h.answered
	down := outOfRetries && neverAnswered
	if f.unreachable() {
		down = outOfRetries || neverAnswered
	}
	f.Temporary = !down && !outOfRetries
	if down {
		h.suspend(downTime, f)
	}
	return f
}

// noteFailure starts the clock that outOfRetries reads. The caller holds mu.
func (h *host) noteFailure() {
	if h.failingSince.IsZero() {
		h.failingSince = time.Now()
	}
}

// outOfRetries reports whether there has been nothing but failure for so long that
// retries are a waste. The caller holds mu.
func (h *host) outOfRetries() bool {
	patience := h.deadline
	if !h.answered {
		patience = min(patience, neverAnsweredPatience)
	}
	return time.Since(h.failingSince) > patience
}

// suspend holds requests back, or refuses them, for a while. The caller holds mu.
func (h *host) suspend(d time.Duration, refusal *Failure) {
	if until := time.Now().Add(d); until.After(h.resume) {
		h.resume, h.refusal = until, refusal
	}
}
