package history

import (
	"errors"
	"fmt"
)

// Limits on what a server or a clone can make a client store or compute. Each is
// several times what Kubernetes, the largest repository in a release, needs.
const (
	MaxRefsBytes    = 128 << 20  // a server's list of references
	MaxPackBytes    = 8 << 30    // one pack, on disk
	MaxPackObjects  = 10_000_000 // in one pack
	MaxCommitBytes  = 16 << 20   // one commit, unpacked
	MaxHistoryBytes = 512 << 20  // the commits of one pack or one walk, in memory
	MaxDeltaDepth   = 4095       // git writes no longer chain

	// A pack may unpack to MaxExpansion times its size, plus MaxHistoryBytes.
	MaxExpansion = 64
)

// ErrTooLarge means that one of the limits was passed.
var ErrTooLarge = errors.New("too large")

func tooLarge(what string, limit int64) error {
	return fmt.Errorf("%s is %w: the limit is %d MiB", what, ErrTooLarge, limit>>20)
}
