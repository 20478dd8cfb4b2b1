package httpclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
)

// throttlePause is the pause after a 429 that does not say how long to wait.
const throttlePause = time.Second

// RoundTrip sends a request once. Failures of the network, here or when the
// body is read, are of type [*Failure]. So are the statuses that ask for a retry
// (408, 429, most 5xx), which thus reach [Client.Retry] through any library that
// wraps its errors. The request counts against its host until the body has been
// read or closed.
func (c *Client) RoundTrip(req *http.Request) (*http.Response, error) {
	x, err := c.begin(req)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	out := req.WithContext(x.ctx)
	if req.Body != nil && req.Body != http.NoBody {
		out.Body = upload{req.Body, x}
	}
	reply, err := c.transport.RoundTrip(out)
	if err != nil {
		defer x.end()
		return nil, x.explain(err)
	}
	reply.Request, reply.Body = req, &download{ReadCloser: reply.Body, exchange: x}
	x.watchdog.Stop()
	if busy(reply.StatusCode) {
		defer reply.Body.Close()
		return nil, x.host.declined(reply.StatusCode, retryAfter(reply))
	}
	x.host.succeeded()
	return reply, nil
}

// retryAfter returns the pause that a reply asks for.
func retryAfter(reply *http.Response) time.Duration {
	value := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if then, err := http.ParseTime(value); err == nil {
		if now, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
			return then.Sub(now) // the server's clock may differ from ours
		}
		return time.Until(then)
	}
	if reply.StatusCode == http.StatusTooManyRequests {
		return throttlePause
	}
	return 0
}

// exchange is one request in flight. Its watchdog runs only while the server is
// being waited for, so a slow reader is no stall.
type exchange struct {
	opts     *Options
	host     *host
	caller   context.Context
	ctx      context.Context // ends with caller, or when the watchdog fires
	watchdog *time.Timer
	end      func()
}

func (c *Client) begin(req *http.Request) (*exchange, error) {
	if c.opts.Offline {
		return nil, ErrOffline
	}
	isHTTP := req.URL.Scheme == "http" || req.URL.Scheme == "https"
	if !isHTTP || req.URL.Host == "" {
		return nil, &Failure{Host: req.URL.Host, Reason: "not an HTTP address"}
	}
	x := &exchange{opts: &c.opts, host: c.host(req.URL.Scheme, req.URL.Host), caller: req.Context()}
	leave, err := x.host.enter(x.caller)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(x.caller)
	x.ctx, x.watchdog = ctx, time.AfterFunc(c.opts.Stall, func() { cancel(errStalled) })
	x.end = func() {
		x.watchdog.Stop()
		cancel(nil)
		leave()
	}
	return x, nil
}

func (x *exchange) explain(err error) error {
	if x.caller.Err() != nil {
		return context.Cause(x.caller)
	}
	if x.ctx.Err() != nil {
		err = context.Cause(x.ctx)
	}
	return x.host.failed(err)
}

// upload holds the watchdog off while a request's body is being taken.
type upload struct {
	io.ReadCloser
	*exchange
}

func (u upload) Read(p []byte) (int, error) {
	u.watchdog.Reset(u.opts.Stall)
	return u.ReadCloser.Read(p)
}

// download is a reply's body.
type download struct {
	io.ReadCloser
	*exchange
	err error // what ended it
}

func (d *download) Read(p []byte) (n int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	d.watchdog.Reset(d.opts.Stall)
	n, d.err = d.ReadCloser.Read(p)
	d.watchdog.Stop()
	d.opts.OnBytes(int64(n))
	if d.err != nil {
		if !errors.Is(d.err, io.EOF) {
			d.err = d.explain(d.err)
		}
		d.end()
	}
	return n, d.err
}

func (d *download) Close() error {
	defer d.end()
	return d.ReadCloser.Close()
}
