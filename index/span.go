package index

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/message"
)

// Span is git's FROM..TO: the commits that TO reaches and FROM does not. Listing
// them costs their number and that of the commits that only FROM reaches.
type Span struct {
	h       *history
	to      int32
	exclude []int32 // FROM or, if it lies in another repository, its ancestors in this one
	foreign bool    // FROM lies in another repository
}

// Logged is a commit as a log shows it.
type Logged struct {
	Node    Node
	Hash    Hash
	Merge   bool
	Time    time.Time // when it was committed
	Message string
}

// Subject returns the message's first paragraph as one line, and the text that
// follows it, as git's %s and %b do.
func (l Logged) Subject() (subject, body string) { return message.Split(l.Message) }

// PullRequest returns the number and title of the pull request that the commit
// merges or squashes. For any other commit it returns 0 and the subject.
func (l Logged) PullRequest() (number int, title string) {
	heading := message.Parse(l.Message, l.Merge)
	return heading.PR, heading.Title
}

func (h *history) logged(n int32, c derive.Commit) Logged {
	return Logged{h.node(n), c.Hash, len(c.Backs) > 1, time.Unix(c.CommitTime, 0).UTC(), c.Message}
}

// Span returns the span between the commits of two images, which may lie in two
// repositories. If either is not held, the error wraps [ErrNoHistory].
func (ix *Index) Span(from, to Image) (*Span, error) {
	h, end, err := ix.locate(to.Commit, to.Repo(), from.Repo())
	if err != nil {
		return nil, err
	}
	other, start, err := ix.locate(from.Commit, h.name, from.Repo(), to.Repo())
	if err != nil {
		return nil, err
	}
	s := &Span{h: h, to: end, exclude: []int32{start}, foreign: other != h}
	if s.foreign {
		s.exclude, err = ix.shared(other, start, h)
	}
	return s, err
}

// locate finds a commit in the first of some repositories that has it.
func (ix *Index) locate(commit string, repos ...string) (*history, int32, error) {
	for _, name := range repos {
		if i, known := ix.manifest.findRepo(name); known {
			if n, err := ix.repos[i].findText(commit); err != nil || n != dag.None {
				return ix.repos[i], n, err
			}
		}
	}
	return nil, 0, fmt.Errorf("commit %s is %w", commit, ErrNoHistory)
}

// shared returns the nearest ancestors of a commit of one repository that
// another has too, by their numbers there.
func (ix *Index) shared(h *history, start int32, other *history) (found []int32, err error) {
	kin, err := ix.kin(h)
	if err != nil || !slices.Contains(kin, other) {
		return nil, err
	}
	f, err := h.file()
	w := newWalker(f, start)
	defer w.Close()
	for err == nil && len(w.queue) > 0 {
		var commit derive.Commit
		var twin int32
		n := w.pop()
		if commit, err = w.Get(int(n)); err != nil {
			break
		}
		if twin, err = other.find(commit.Hash); twin != dag.None {
			found = append(found, twin)
		} else {
			w.pushParents(n, commit)
		}
	}
	return found, err
}

// FirstParents returns the span's commits on TO's first-parent line, newest first.
func (s *Span) FirstParents() (log []Logged, err error) {
	f, err := s.h.file()
	if err != nil {
		return nil, err
	}
	excluded, commits := newWalker(f, s.exclude...), commitsTable.Cursor(f)
	defer excluded.Close()
	defer commits.Close()
	for n := s.to; ; {
		if stop, err := excluded.reaches(n); stop || err != nil {
			return log, err
		}
		commit, err := commits.Get(int(n))
		if err != nil {
			return nil, err
		}
		if log = append(log, s.h.logged(n, commit)); len(commit.Backs) == 0 {
			return log, nil
		}
		n -= commit.Backs[0]
	}
}

// All returns all of the span's commits, in the order of git's --topo-order.
func (s *Span) All() (log []Logged, err error) {
	commits, err := s.commits()
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	children := map[int32]int{}
	for n, commit := range commits {
		for _, back := range commit.Backs {
			children[n-back]++
		}
	}
	for stack := []int32{s.to}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack, log = stack[:len(stack)-1], append(log, s.h.logged(n, commits[n]))
		for _, back := range commits[n].Backs {
			children[n-back]--
			if _, inside := commits[n-back]; inside && children[n-back] == 0 {
				stack = append(stack, n-back)
			}
		}
	}
	return log, nil
}

func (s *Span) commits() (map[int32]derive.Commit, error) {
	f, err := s.h.file()
	if err != nil {
		return nil, err
	}
	excluded, w, commits := newWalker(f, s.exclude...), newWalker(f, s.to), map[int32]derive.Commit{}
	defer excluded.Close()
	defer w.Close()
	for len(w.queue) > 0 {
		n := w.pop()
		if skip, err := excluded.reaches(n); err != nil {
			return nil, err
		} else if skip {
			continue
		}
		if commits[n], err = w.Get(int(n)); err != nil {
			return nil, err
		}
		w.pushParents(n, commits[n])
	}
	return commits, nil
}

// brought returns a commit and those that it brought in, newest first.
func (h *history) brought(n int32) (brought []derive.Commit, err error) {
	commit, err := get(h, commitsTable, n)
	if err != nil || len(commit.Backs) < 2 {
		return []derive.Commit{commit}, err
	}
	commits, err := (&Span{h: h, to: n, exclude: []int32{n - commit.Backs[0]}}).commits()
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(commits))) {
		brought = append(brought, commits[at])
	}
	return brought, err
}

// Direction is how the ends of a span stand to each other.
type Direction string

// The directions of a span.
const (
	Forwards  Direction = "forwards"  // TO descends from FROM
	Backwards Direction = "backwards" // FROM descends from TO
	Diverged  Direction = "diverged"  // each has commits that the other lacks
	Unrelated Direction = "unrelated" // they have no commit in common
)

// Direction compares the span's ends. It costs a scan of the repository's graph.
func (s *Span) Direction() (Direction, error) {
	shape, err := s.h.shape()
	if err != nil {
		return "", err
	}
	from, to := shape.graph.Ancestors(s.exclude...), shape.graph.Ancestors(s.to)
	switch {
	case !s.foreign && to[s.exclude[0]]:
		return Forwards, nil
	case from[s.to]:
		return Backwards, nil
	}
	for n := range from {
		if from[n] && to[n] {
			return Diverged, nil
		}
	}
	return Unrelated, nil
}

// Commit returns the commit at a node, and the name of its repository.
func (ix *Index) Commit(node Node) (commit Logged, repo string, err error) {
	h := ix.repos[node.repo-1]
	stored, err := get(h, commitsTable, node.n)
	return h.logged(node.n, stored), h.name, err
}
