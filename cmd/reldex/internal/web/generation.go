package web

import (
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reldex/reldex/index"
)

// A generation is an open index that is closed when its last user lets go.
type generation struct {
	*index.Index
	// id is random, and goes into ETags. The index's own identity would not do: a
	// restart with another program or other options gives other replies.
	id    string
	users atomic.Int64
}

func openGeneration(dir string) (*generation, error) {
	ix, err := index.Open(dir)
	if err != nil {
		return nil, err
	}
	g := &generation{Index: ix, id: rand.Text()[:12]}
	g.users.Store(1)
	return g, nil
}

func (g *generation) release() {
	if g.users.Add(-1) == 0 {
		g.Close() // nothing was written, so nothing can be lost
	}
}

// etag validates every reply that is made from the generation on one day.
// Pages state ages in days.
func (g *generation) etag(now time.Time) string {
	return `W/"` + g.id + now.UTC().Format("-20060102") + `"`
}

// A liveIndex follows the newest generation in a directory.
type liveIndex struct {
	dir string
	log *slog.Logger

	mu      sync.Mutex
	current *generation // the liveIndex counts as one of its users; nil after close

	reloading sync.Mutex
	failure   string // why the last reload failed, if it did
	failedAt  time.Time
}

// retryAfter spaces out the attempts to open a generation that would not open.
const retryAfter = time.Second

// acquire returns the newest generation that opens, or nil after close. The
// caller must release it.
func (l *liveIndex) acquire() *generation {
	l.refresh()
	return l.hold()
}

func (l *liveIndex) hold() *generation {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.current.users.Add(1)
	}
	return l.current
}

func (l *liveIndex) stale() bool {
	g := l.hold()
	if g == nil {
		return false
	}
	defer g.release()
	return g.Replaced()
}

// refresh moves on to a newer generation, if there is one and it opens.
func (l *liveIndex) refresh() {
	if !l.stale() {
		return
	}
	l.reloading.Lock()
	defer l.reloading.Unlock()
	if time.Since(l.failedAt) < retryAfter || !l.stale() {
		return
	}
	next, err := openGeneration(l.dir)
	if err != nil {
		if err.Error() != l.failure {
			l.log.Error("cannot open the changed index; still serving it as it was", "error", err)
		}
		l.failure, l.failedAt = err.Error(), time.Now()
		return
	}
	l.log.Info("reloaded the index", "releases", len(next.Releases()))
	l.failure = ""
	l.swap(next)
}

func (l *liveIndex) close() {
	l.reloading.Lock()
	defer l.reloading.Unlock()
	l.swap(nil)
}

func (l *liveIndex) swap(next *generation) {
	l.mu.Lock()
	old := l.current
	l.current = next
	l.mu.Unlock()
	if old != nil {
		old.release()
	}
}
