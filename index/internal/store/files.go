package store

import (
	"errors"
	"io"
	"sync"
)

// Files opens the files of a directory as they are needed, and closes them all together.
type Files struct {
	Dir
	mu   sync.Mutex
	open []io.Closer
}

// Lazily returns a function that opens a file the first time that it is called.
func (fs *Files) Lazily(ref Ref) func() (*File, error) {
	return Once(func() (*File, error) {
		f, err := fs.Open(ref)
		if err == nil {
			fs.Keep(f)
		}
		return f, err
	})
}

// Keep has Close close one more thing.
func (fs *Files) Keep(f io.Closer) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.open = append(fs.open, f)
}

// Close closes all that was opened. No read may be under way.
func (fs *Files) Close() (err error) {
	for _, f := range fs.open {
		err = errors.Join(err, f.Close())
	}
	fs.open = nil
	return err
}

// Once is [sync.OnceValues], but that a failure is tried again at the next call.
// A server outlives a passing want of memory or of file descriptors.
func Once[T any](read func() (T, error)) func() (T, error) {
	var state struct {
		sync.Mutex
		value T
		done  bool
	}
	return func() (_ T, err error) {
		state.Lock()
		defer state.Unlock()
		if !state.done {
			state.value, err = read()
			state.done = err == nil
		}
		return state.value, err
	}
}

// Read returns a record of a file that is opened lazily.
func (t Table[T]) Read(open func() (*File, error), i int) (record T, err error) {
	f, err := open()
	if err != nil {
		return record, err
	}
	return t.Get(f, i)
}

// ReadAll returns every record of a file that is opened lazily.
func (t Table[T]) ReadAll(open func() (*File, error)) ([]T, error) {
	f, err := open()
	if err != nil {
		return nil, err
	}
	return t.All(f)
}
