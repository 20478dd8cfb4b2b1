package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile = "lock"
	// holderFile says who has the lock. Windows lets nobody read a locked file.
	holderFile = "holder"
)

// lock takes the writers' lock, which the system drops if the process dies.
func lock(ctx context.Context, dir string, wait time.Duration) (*flock.Flock, error) {
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	l := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o644))
	held, err := l.TryLock()
	if !held && err == nil {
		_, err = l.TryLockContext(waiting, 50*time.Millisecond)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		holder, _ := os.ReadFile(filepath.Join(dir, holderFile))
		return nil, fmt.Errorf("%w at %s, still after %v: %s", ErrLocked, dir, wait, strings.TrimSpace(string(holder)))
	} else if err != nil {
		return nil, fmt.Errorf("lock the index: %w", err)
	}
	host, _ := os.Hostname()
	holder := fmt.Sprintf("%s, process %d on %s, since %s\n", filepath.Base(os.Args[0]), os.Getpid(), host, time.Now().Format(time.RFC3339))
	// On a full disk this may fail, and must not stop a writer that frees space.
	_ = os.WriteFile(filepath.Join(dir, holderFile), []byte(holder), 0o644)
	return l, nil
}
