package web

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// A line starts questions in the order in which they came, one to a core. A search mostly
// takes a few milliseconds too, and would wait for seconds if all lookups could pass it.
// So that long questions hold nobody up, both a place and the wait for one are short.
type line struct{ places *semaphore.Weighted }

const (
	longestPlace = 50 * time.Millisecond
	longestWait  = 250 * time.Millisecond
)

// join waits for a place, or until it has waited long enough. The caller must leave.
func (l line) join(ctx context.Context) (leave func()) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if l.places.Acquire(ctx, 1) != nil {
		return func() {}
	}
	leave = sync.OnceFunc(func() { l.places.Release(1) })
	time.AfterFunc(longestPlace, leave)
	return leave
}
