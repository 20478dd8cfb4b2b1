package derive

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reldex/reldex/index/internal/dag"
)

// story is an invented history, with a day between any two commits.
type story struct {
	commits []Commit
	graph   dag.Builder
	tips    []Tip
}

// Branches of a story. All start at its root.
const (
	trunk = iota
	newer
	older
)

func newStory() *story {
	s := &story{tips: []Tip{{Branch: "main", Default: true}, {Branch: "release-1.2"}, {Branch: "release-1.1"}}}
	s.add(Commit{Message: "Begin"})
	return s
}

func (s *story) add(c Commit, parents ...int32) int32 {
	n := s.graph.Len()
	c.Hash, c.CommitTime, c.Backs = sha1.Sum(fmt.Append(nil, n)), int64(n+1)*day, nil
	for _, parent := range parents {
		c.Backs = append(c.Backs, n-parent)
	}
	if c.AuthorTime == 0 {
		c.Author, c.AuthorTime = "Ann <ann@example.com>", c.CommitTime
	}
	s.commits = append(s.commits, c)
	s.graph.Add(c.Backs)
	return n
}

// merge merges a pull request, and returns its commits as they were stored.
func (s *story) merge(branch, pr int, head, title string, work ...Commit) (stored []Commit) {
	if len(work) == 0 {
		work = []Commit{says(title)}
	}
	tip := &s.tips[branch].Commit
	at := *tip
	for _, c := range work {
		at = s.add(c, at)
		stored = append(stored, s.commits[at])
	}
	*tip = s.add(says(fmt.Sprintf("Merge pull request #%d from ann/%s\n\n%s", pr, head, title)), *tip, at)
	return stored
}

func says(text string) Commit { return Commit{Message: text} }

func reverting(c Commit) Commit {
	return says(fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %x.", c.Heading().Title, c.Hash))
}

// amended returns a copy of a commit with its authorship and another message.
func amended(c Commit, text string) Commit {
	c.Message = text
	return c
}

// want checks all the links of the story, each written as "2 SameTitle 1 partial omits 1 adds".
func (s *story) want(t *testing.T, want ...string) *History {
	t.Helper()
	h := Derive(s.commits, s.graph.Graph(), s.tips)
	var got []string
	for _, n := range h.order {
		for _, l := range h.Changes[n].Links {
			if l.By == n {
				got = append(got, fmt.Sprint(h.Changes[n].PR, " ", evidenceNames[l.Evidence], " ", h.Changes[l.Of].PR, flagsOf(l)))
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("links are\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
	return h
}

func flagsOf(l Link) (flags string) {
	if l.Partial {
		flags += " partial"
	}
	if len(l.Omits) > 0 {
		flags += fmt.Sprint(" omits ", len(l.Omits))
	}
	if l.Adds {
		flags += " adds"
	}
	return flags
}
