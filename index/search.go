package index

import (
	"cmp"
	"context"
	"iter"
	"math/bits"
	"path"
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
	ix     *Index
	query  *fulltext.Query
	ids    []string
	onlyID bool // the text is a key or a CVE, and nothing else
}

// Found is a change, or one commit of a rebase, that matches a search.
type Found struct {
	Node  Node
	Score float64
}

// Search prepares a search. All of text is taken as words, but that double
// quotes around some ask for them side by side.
func (ix *Index) Search(text string) *Search {
	ids, only := idsIn(text)
	if only {
		text = `"` + text + `"` // one CVE is not nearly another of its year
	}
	return &Search{ix, fulltext.Parse(text), ids, only}
}

// Ranked yields what matches in the repositories that keep accepts, best first,
// starting with what names an id in the text. A node may come more than once.
// The work is done as it goes, so a caller may filter and stop when it likes.
func (s *Search) Ranked(ctx context.Context, keep func(Repo) bool) iter.Seq2[Found, error] {
	return func(yield func(Found, error) bool) {
		if err := s.rank(ctx, keep, func(found Found) bool { return yield(found, nil) }); err != nil {
			yield(Found{}, err)
		}
	}
}

func (s *Search) rank(ctx context.Context, keep func(Repo) bool, yield func(Found) bool) error {
	repos, err := s.ix.Repos()
	if err != nil || s.query.Empty() {
		return err
	}
	named, err := s.naming(func(repo int) bool { return keep(repos[repo]) })
	if err != nil {
		return err
	}
	for _, found := range named {
		if !yield(found) {
			return nil
		}
	}
	if s.onlyID && len(named) > 0 {
		return nil
	}
	sources, err := s.sources(repos, keep)
	if err != nil {
		return err
	}
	for matched := false; ; {
		for hit, err := range s.query.Rank(ctx, sources, documentWeight) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			node, ok, err := s.resolve(s.ix.repos[hit.Source], hit.ID)
			if err != nil || ok && !yield(Found{node, hit.Score}) {
				return err
			}
			matched = matched || ok
		}
		if matched || !s.query.Relax() {
			return nil
		}
	}
}

func (s *Search) sources(repos []Repo, keep func(Repo) bool) ([]fulltext.Source, error) {
	segments, err := s.ix.segments()
	if err != nil {
		return nil, err
	}
	sources := make([]fulltext.Source, len(repos))
	for i, repo := range repos {
		sources[i] = fulltext.Source{Names: append([]string{path.Base(repo.Name)}, repo.Images...), Skip: !keep(repo)}
	}
	for _, segment := range segments {
		sources[segment.repo].Segments = append(sources[segment.repo].Segments, segment.Segment)
	}
	return sources, nil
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
	_, shown := s.query.Match(title)
	if shown == s.query.Words() {
		return "", nil
	}
	own, body, err := s.ix.repos[found.repo-1].text(found.n)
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
