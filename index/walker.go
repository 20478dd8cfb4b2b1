package index

import (
	"slices"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/store"
)

// A walker visits the ancestors of some commits, highest number first. As
// parents have lower numbers, it needs no clock, and skew cannot mislead it.
type walker struct {
	*store.Cursor[derive.Commit]
	queue []int32 // sorted
}

// newWalker returns a walker, which must be closed.
func newWalker(f *store.File, starts ...int32) *walker {
	return &walker{commitsTable.Cursor(f), slices.Compact(slices.Sorted(slices.Values(starts)))}
}

func (w *walker) pop() int32 {
	n := w.queue[len(w.queue)-1]
	w.queue = w.queue[:len(w.queue)-1]
	return n
}

func (w *walker) pushParents(n int32, commit derive.Commit) {
	for _, back := range commit.Backs {
		if at, queued := slices.BinarySearch(w.queue, n-back); !queued {
			w.queue = slices.Insert(w.queue, at, n-back)
		}
	}
}

// reaches reports whether a commit is among the ancestors. Each call must ask
// for a lower number than the last.
func (w *walker) reaches(target int32) (bool, error) {
	for {
		if _, queued := slices.BinarySearch(w.queue, target); queued {
			return true, nil
		}
		if len(w.queue) == 0 || w.queue[len(w.queue)-1] < target {
			return false, nil
		}
		n := w.pop()
		commit, err := w.Get(int(n))
		if err != nil {
			return false, err
		}
		w.pushParents(n, commit)
	}
}
