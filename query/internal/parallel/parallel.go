// Package parallel shares one question's work out among the processors.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Map calls work for each item, and returns the results in order.
// It starts one goroutine for each processor, not for each item: most items take microseconds.
func Map[T, R any](ctx context.Context, items []T, work func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(len(items), runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			for i := int(taken.Add(1)) - 1; i < len(items) && err == nil; i = int(taken.Add(1)) - 1 {
				results[i], err = work(items[i])
				err = cmp.Or(err, ctx.Err())
			}
			return err
		})
	}
	return results, group.Wait()
}
