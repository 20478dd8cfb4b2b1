package store

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Guard turns a panic in reading a mapped file, which has been verified whole, into an error.
// Defer it, with the result of debug.SetPanicOnFault(true).
func Guard(path string, err *error, wasPanicOnFault bool) {
	debug.SetPanicOnFault(wasPanicOnFault)
	if panicked := recover(); panicked != nil {
		*err = explainPanic(path, panicked)
	}
}

// guard is [Guard] for a file whose blocks are verified only as they are read. Damage can make
// bbolt panic before that, so the file's checksum says who is to blame.
func (f *File) guard(err *error, wasPanicOnFault bool) {
	debug.SetPanicOnFault(wasPanicOnFault)
	if panicked := recover(); panicked != nil {
		if *err = f.verify(); *err == nil {
			*err = explainPanic(f.path, panicked)
		}
	}
}

// explainPanic blames the file only for a fault of its memory, which is how a failing disk
// shows. Any other panic is a bug, and must not send users to rebuild their data.
func explainPanic(path string, panicked any) error {
	if _, isFault := panicked.(interface{ Addr() uintptr }); isFault {
		return &Damage{path, errors.New("its pages are unreadable")}
	}
	return fmt.Errorf("a bug in reldex, while reading %s, which is sound; please report this: %v\n%s", path, panicked, debug.Stack())
}
