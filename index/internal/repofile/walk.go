package repofile

import (
	"slices"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
)

// Span is git's FROM..TO: the commits that To reaches and none of Exclude does.
// Listing them costs their number and that of the commits that only Exclude reaches.
type Span struct {
	To      int32
	Exclude []int32
}

// Numbered is a commit with its number.
type Numbered struct {
	derive.Commit
	N int32
}

// FirstParents returns a span's commits on To's first-parent line, newest first.
func (r *Reader) FirstParents(s Span) (log []Numbered, err error) {
	excluded, commits := r.newWalker(s.Exclude...), r.Cursor()
	for n := s.To; ; {
		if stop, err := excluded.reaches(n); stop || err != nil {
			return log, err
		}
		commit, err := commits.Commit(n)
		if err != nil {
			return nil, err
		}
		log = append(log, Numbered{commit, n})
		if len(commit.Backs) == 0 {
			return log, nil
		}
		n -= commit.Backs[0]
	}
}

// All returns all of a span's commits, highest number first.
func (r *Reader) All(s Span) (log []Numbered, err error) {
	excluded, w := r.newWalker(s.Exclude...), r.newWalker(s.To)
	for len(w.queue) > 0 {
		n := w.pop()
		if skip, err := excluded.reaches(n); err != nil {
			return nil, err
		} else if skip {
			continue
		}
		commit, err := w.Commit(n)
		if err != nil {
			return nil, err
		}
		log = append(log, Numbered{commit, n})
		w.pushParents(n, commit)
	}
	return log, nil
}

// TopoOrder returns all of a span's commits, in the order of git's --topo-order.
func (r *Reader) TopoOrder(s Span) (log []Numbered, err error) {
	all, err := r.All(s)
	if len(all) == 0 {
		return nil, err
	}
	commits, children := map[int32]Numbered{}, map[int32]int{}
	for _, commit := range all {
		commits[commit.N] = commit
		for _, back := range commit.Backs {
			children[commit.N-back]++
		}
	}
	for stack := []int32{s.To}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack, log = stack[:len(stack)-1], append(log, commits[n])
		for _, back := range commits[n].Backs {
			children[n-back]--
			if _, inside := commits[n-back]; inside && children[n-back] == 0 {
				stack = append(stack, n-back)
			}
		}
	}
	return log, nil
}

// Brought returns the commits that a commit brought in, and then itself.
func (r *Reader) Brought(n int32) (brought []derive.Commit, err error) {
	commit, err := r.Commit(n)
	if err != nil || len(commit.Backs) < 2 {
		return []derive.Commit{commit}, err
	}
	all, err := r.All(Span{To: n, Exclude: []int32{n - commit.Backs[0]}})
	for _, commit := range slices.Backward(all) {
		brought = append(brought, commit.Commit)
	}
	return brought, err
}

// SharedWith returns the nearest ancestors of a commit that another repository has
// too, by their numbers there.
func (r *Reader) SharedWith(other *Reader, start int32) (shared []int32, err error) {
	w := r.newWalker(start)
	for len(w.queue) > 0 {
		n := w.pop()
		commit, err := w.Commit(n)
		if err != nil {
			return nil, err
		}
		switch there, err := other.Find(commit.Hash); {
		case err != nil:
			return nil, err
		case there != dag.None:
			shared = append(shared, there)
		default:
			w.pushParents(n, commit)
		}
	}
	return shared, nil
}

// A walker visits the ancestors of some commits, highest number first. As
// parents have lower numbers, it needs no clock, and skew cannot mislead it.
type walker struct {
	*Cursor
	queue []int32 // sorted
}

// newWalker returns a walker, which must be closed.
func (r *Reader) newWalker(starts ...int32) *walker {
	return &walker{r.Cursor(), sortedSet(slices.Clone(starts))}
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
		commit, err := w.Commit(n)
		if err != nil {
			return false, err
		}
		w.pushParents(n, commit)
	}
}
