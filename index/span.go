package index

import (
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/message"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/wire"
)

// Span is git's FROM..TO: the commits that TO reaches and FROM does not. Listing
// them costs their number and that of the commits that only FROM reaches.
type Span struct {
	h       *history
	span    repofile.Span // it excludes FROM or, if that lies in another repository, its ancestors in this one
	foreign bool          // FROM lies in another repository
}

// Logged is a commit as a log shows it.
type Logged struct {
	Node    Node
	Hash    git.Hash
	Merge   bool
	Time    time.Time // when it was committed; zero if that is no date, as after the year 9999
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
	return Logged{h.node(n), c.Hash, len(c.Backs) > 1, wire.Instant(c.CommitTime), c.Message}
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
	s := &Span{h: h, span: repofile.Span{To: end, Exclude: []int32{start}}, foreign: other != h}
	if !s.foreign {
		return s, nil
	}
	s.span.Exclude = nil
	related, err := ix.related(other)
	if slices.Contains(related, h) {
		s.span.Exclude, err = other.SharedWith(h.Reader, start)
	}
	return s, err
}

// locate finds a commit in the first of some repositories that has it.
func (ix *Index) locate(commit string, repos ...string) (*history, int32, error) {
	for _, name := range repos {
		if h := ix.historyNamed(name); h != nil {
			if n, err := h.FindPinned(commit); err != nil || n != dag.None {
				return h, n, err
			}
		}
	}
	return nil, 0, fmt.Errorf("commit %s is %w", commit, ErrNoHistory)
}

// FirstParents returns the span's commits on TO's first-parent line, newest first.
func (s *Span) FirstParents() (log []Logged, err error) { return s.log(s.h.FirstParents(s.span)) }

// All returns all of the span's commits, in the order of git's --topo-order.
func (s *Span) All() (log []Logged, err error) { return s.log(s.h.TopoOrder(s.span)) }

func (s *Span) log(commits []repofile.Numbered, err error) ([]Logged, error) {
	log := slices.Grow([]Logged(nil), len(commits))
	for _, commit := range commits {
		log = append(log, s.h.logged(commit.N, commit.Commit))
	}
	return log, err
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
	graph, err := s.h.Graph()
	if err != nil {
		return "", err
	}
	from, to := graph.Ancestors(s.span.Exclude...), graph.Ancestors(s.span.To)
	switch {
	case !s.foreign && to[s.span.Exclude[0]]:
		return Forwards, nil
	case from[s.span.To]:
		return Backwards, nil
	}
	for n := range from {
		if from[n] && to[n] {
			return Diverged, nil
		}
	}
	return Unrelated, nil
}

// Commit returns the commit at a node, and the name of its repository. If the node
// has none, as that of a mention in a title or of a published entry, the error
// wraps [ErrNoHistory].
func (ix *Index) Commit(node Node) (commit Logged, repo string, err error) {
	h, err := ix.historyOf(node)
	if err != nil {
		return commit, "", err
	}
	if h.IsStandIn(node.n) {
		return commit, h.name, fmt.Errorf("the commit of a published changelog's entry is %w", ErrNoHistory)
	}
	stored, err := h.Commit(node.n)
	return h.logged(node.n, stored), h.name, err
}
