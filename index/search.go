package index

import (
	"context"
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/fulltext"
)

type segment struct {
	*fulltext.Segment
	repo int
}

func (ix *Index) openSegments() ([]segment, error) {
	count := 0
	for _, h := range ix.repos {
		count += len(h.segments)
	}
	segments := make([]segment, 0, count)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for repo, h := range ix.repos {
		for _, entry := range h.segments {
			segments = append(segments, segment{repo: repo})
			s := &segments[len(segments)-1]
			group.Go(func() (err error) {
				if s.Segment, err = openSegment(ix.files.Dir, entry.file); err == nil {
					ix.files.keep(s.Segment)
				}
				return err
			})
		}
	}
	return segments, group.Wait()
}

// Search is a search by words. It is not safe for concurrent use.
type Search struct {
	ix    *Index
	query *fulltext.Query
}

// Found is a change, or one commit of a rebase, that matches a search.
type Found struct {
	Node  Node
	Score float64
}

// Search prepares a search. All of text is taken as words, but that double
// quotes around some ask for them side by side.
func (ix *Index) Search(text string) *Search { return &Search{ix, fulltext.Parse(text)} }

// Ranked yields what matches in the repositories that keep accepts, best first.
// The work is done as it goes, so a caller may filter and stop when it likes.
func (s *Search) Ranked(ctx context.Context, keep func(Repo) bool) iter.Seq2[Found, error] {
	return func(yield func(Found, error) bool) {
		segments, sources, err := s.sources(keep)
		if err != nil {
			yield(Found{}, err)
			return
		}
		for hit, err := range s.query.Rank(ctx, sources) {
			found, ok := Found{Score: hit.Score}, false
			if err == nil {
				found.Node, ok, err = s.resolve(s.ix.repos[segments[hit.Source].repo], hit.ID)
			}
			if err == nil {
				err = ctx.Err()
			}
			if (ok || err != nil) && !yield(found, err) || err != nil {
				return
			}
		}
	}
}

func (s *Search) sources(keep func(Repo) bool) (segments []segment, sources []fulltext.Source, err error) {
	repos, err := s.ix.Repos()
	if err != nil || s.query.Empty() {
		return nil, nil, err
	}
	segments, err = s.ix.segments()
	for _, segment := range segments {
		repo := repos[segment.repo]
		names := repo.Name[strings.LastIndexByte(repo.Name, '/')+1:] + " " + strings.Join(repo.Images, " ")
		sources = append(sources, fulltext.Source{Segment: segment.Segment, Names: names, Skip: !keep(repo)})
	}
	return segments, sources, err
}

// resolve finds a document's commit, and reports whether it has the phrases.
func (s *Search) resolve(h *history, id string) (Node, bool, error) {
	n, err := h.find(documentHash(id))
	if err != nil || !s.query.HasPhrases() {
		return h.node(n), true, err
	}
	title, body, err := h.text(n)
	return h.node(n), s.query.Accepts(title + "\n" + body), err
}

// Highlight returns the byte ranges of a text that match, in order and apart.
func (s *Search) Highlight(text string) [][2]int {
	spans, _ := s.query.Match(text)
	return spans
}

// Excerpt returns the line of what was found that has the most words which a
// title lacks, or "" if there is none.
func (s *Search) Excerpt(found Node, title string) (string, error) {
	own, body, err := s.ix.repos[found.repo-1].text(found.n)
	_, shown := s.query.Match(title)
	best, most := "", 0
	for line := range strings.Lines(own + "\n" + body) {
		if _, words := s.query.Match(line); bits.OnesCount64(words&^shown) > most {
			best, most = strings.TrimSpace(line), bits.OnesCount64(words&^shown)
		}
	}
	return best, err
}

// text returns the text that a change or a commit of a rebase was indexed by.
func (h *history) text(n int32) (title, body string, err error) {
	change, err := get(h, changesTable, n)
	if err != nil {
		return "", "", err
	}
	if change == nil {
		commit, err := get(h, commitsTable, n)
		return commit.Heading().Title, "", err
	}
	var commits []derive.Commit
	if !h.isStandIn(n) && change.Size <= derive.Bulk {
		if commits, err = h.brought(n); err != nil {
			return "", "", err
		}
	}
	slices.Reverse(commits)
	title, body = textOf(change, commits)
	return title, body, nil
}
