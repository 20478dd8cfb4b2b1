package index

import (
	"errors"

	"github.com/reldex/reldex/index/internal/bundle"
	"github.com/reldex/reldex/index/internal/store"
	"github.com/reldex/reldex/index/internal/wire"
)

// Errors to match with [errors.Is].
var (
	// ErrNoIndex reports a directory that nothing has been ingested into.
	ErrNoIndex = errors.New("no index")
	// ErrTooNew reports an index or a bundle of a format that this code does not know.
	ErrTooNew = wire.ErrTooNew
	// ErrDamaged reports a file of the index that is not as it was written.
	ErrDamaged = store.ErrDamaged
	// ErrLocked reports that another writer holds the index.
	ErrLocked = errors.New("another writer holds the index")
	// ErrNoHistory reports a commit that the index does not hold.
	ErrNoHistory = errors.New("not in the index")
	// ErrBadBundle reports a file that is no bundle, or a damaged one.
	ErrBadBundle = bundle.ErrBad
	// ErrNoBase reports a delta that builds on a bundle which was not imported.
	ErrNoBase = errors.New("the delta's base is missing")
)
