package web

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	outboxSize = 64 << 20 // the large replies that are being sent, together
	pieceSize  = 64 << 10 // a reply is sent in such pieces, and a single piece is not counted
	senderSize = 1 << 20  // what compressing one reply takes
)

// An outbox bounds the memory of the replies that clients have yet to read. A
// large reply waits for room in it, and while one waits, the clients that have
// stopped reading are cut off.
type outbox struct {
	size     int64
	patience time.Duration // how long a client may read nothing while others wait
	room     *semaphore.Weighted
	waiting  atomic.Int64
}

func newOutbox(size int64, patience time.Duration) *outbox {
	return &outbox{size: size, patience: patience, room: semaphore.NewWeighted(size)}
}

// reserve waits for room for a body, and returns how much it took. The caller
// gives that back with release.
func (o *outbox) reserve(ctx context.Context, body []byte) (int64, error) {
	if len(body) <= pieceSize {
		return 0, nil
	}
	size := min(int64(cap(body))+senderSize, o.size)
	o.waiting.Add(1)
	defer o.waiting.Add(-1)
	if o.room.Acquire(ctx, size) != nil {
		return 0, errBusy
	}
	return size, nil
}

func (o *outbox) release(size int64) { o.room.Release(size) }

// write sends a body, unless its client goes away or is cut off.
func (o *outbox) write(w http.ResponseWriter, body []byte) {
	if len(body) <= pieceSize {
		_, _ = w.Write(body) // if the client has gone, there is no one to tell
		return
	}
	progress := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() { o.watch(w, progress) })
	defer watching.Wait()
	defer close(progress)
	for piece := range slices.Chunk(body, pieceSize) {
		if _, err := w.Write(piece); err != nil {
			return
		}
		progress <- struct{}{}
	}
}

// watch fails the write that is under way if it stalls while another reply waits.
// It returns when progress is closed.
func (o *outbox) watch(w http.ResponseWriter, progress <-chan struct{}) {
	for sending := true; sending; {
		select {
		case _, sending = <-progress:
		case <-time.After(o.patience):
			if o.waiting.Load() > 0 {
				_ = http.NewResponseController(w).SetWriteDeadline(time.Now()) // else the server's own deadline ends it
			}
		}
	}
}
