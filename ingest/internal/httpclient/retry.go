package httpclient

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// The waits between tries double from the first to the longest.
const (
	firstWait   = 100 * time.Millisecond
	longestWait = 10 * time.Second
)

// Retry calls operation until it returns something other than [ErrTemporary],
// or the deadline has passed since it first failed, and returns its last error.
// A pause that a server has asked for is kept by the requests themselves.
//
// An operation that makes progress is never interrupted. It must be safe to
// repeat, and must not call Retry.
func (c *Client) Retry(ctx context.Context, operation func(context.Context) error) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: firstWait, MaxInterval: longestWait, Multiplier: 2, RandomizationFactor: 0.5}
	var deadline time.Time
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := operation(ctx)
		if deadline.IsZero() {
			deadline = time.Now().Add(c.opts.Deadline)
		}
		if !errors.Is(err, ErrTemporary) || time.Now().After(deadline) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0))
	return err
}
