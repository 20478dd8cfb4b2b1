package httpclient

import (
	"context"
	"errors"
	"io"
	"net"
	"time"
)

// Dial opens a TCP connection for a protocol other than HTTP, under the same
// limits: it counts against its host until it is closed, and a read or write
// that stalls or breaks returns a [*Failure]. It ends with ctx. It uses no
// proxy, and its bytes are not counted.
func (c *Client) Dial(ctx context.Context, address string) (net.Conn, error) {
	if c.opts.Offline {
		return nil, ErrOffline
	}
	h := c.host("tcp", address)
	leave, err := h.enter(ctx)
	if err != nil {
		return nil, err
	}
	s := &stream{ctx: ctx, host: h, stall: c.opts.Stall, leave: leave}
	if s.Conn, err = c.dial(ctx, "tcp", address); err != nil {
		defer leave()
		return nil, s.explain(err)
	}
	s.forget = context.AfterFunc(ctx, func() { s.Conn.Close() })
	return s, nil
}

type stream struct {
	net.Conn
	ctx    context.Context
	host   *host
	stall  time.Duration
	leave  func()
	forget func() bool
}

func (s *stream) Read(p []byte) (int, error) {
	_ = s.SetReadDeadline(time.Now().Add(s.stall)) // if it is closed, Read will say so
	n, err := s.Conn.Read(p)
	if n > 0 {
		s.host.succeeded()
	}
	if errors.Is(err, io.EOF) {
		return n, err
	}
	return n, s.explain(err)
}

func (s *stream) Write(p []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(s.stall))
	n, err := s.Conn.Write(p)
	return n, s.explain(err)
}

func (s *stream) Close() error {
	defer s.leave()
	s.forget()
	return s.Conn.Close()
}

func (s *stream) explain(err error) error {
	switch {
	case err != nil && s.ctx.Err() != nil:
		return context.Cause(s.ctx)
	case err == nil, errors.Is(err, net.ErrClosed): // our own doing
		return err
	}
	return s.host.failed(err)
}
