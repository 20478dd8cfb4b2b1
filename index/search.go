package index

import (
	"cmp"
	"context"
	"iter"
	"path"
	"strings"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/internal/derive"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/search"
	"github.com/reldex/reldex/index/internal/store"
)

// Search is a search by words. It is not safe for concurrent use.
type Search struct {
	ix          *Index
	text        searchText
	query       *fulltext.Query
	onlyID      bool // the text has ids, and no other words
	seeksCauses bool
	commits     map[*history][]derive.Commit // see Blames
}

// Found is a change, one commit of a rebase, or a release note that matches a search.
type Found struct {
	Node  Node
	Note  *fact.Note // in place of Node
	Score float64

	hasEnough bool // see [Search.FitsWell]
}

// Search prepares a search. All of text is taken as words, but that double
// quotes around some ask for them side by side.
func (ix *Index) Search(text string) *Search {
	s := &Search{ix: ix, text: readSearch(text), commits: map[*history][]derive.Commit{}}
	s.query = fulltext.Parse(s.text.words)
	if s.query.Empty() && len(s.text.ids) > 0 {
		s.onlyID, s.query = true, fulltext.Parse(`"`+s.text.ids[0]+`"`) // one CVE is not nearly another of its year
	}
	return s
}

// SeekCauses has the search rank all changes alike. Otherwise it prefers the
// fixes of bugs, and for a pasted text the recent ones.
func (s *Search) SeekCauses() { s.seeksCauses = true }

// Ranked yields what matches in the notes, and in the repositories that keep accepts. The best
// is first, starting with what names an id in the text. A node may come more than once.
// The work is done as it goes, so a caller may filter and stop when it likes.
func (s *Search) Ranked(ctx context.Context, keep func(Repo) bool) iter.Seq2[Found, error] {
	return func(yield func(Found, error) bool) {
		wanted := true
		err := s.rank(ctx, keep, func(found Found) bool {
			wanted = yield(found, nil)
			return wanted
		})
		if err != nil && wanted {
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
	isOneKey := s.text.number == 0 && len(strings.Fields(s.text.words)) == 1 && len(s.text.ids) == 0
	needsNoWords := s.onlyID || isOneKey
	if needsNoWords && len(named) > 0 {
		return nil
	}
	var unread error
	err = search.Run(ctx, s.query, s.scope(repos, keep), func(hit search.Hit) bool {
		var found Found
		found, unread = s.foundOf(hit)
		return unread == nil && yield(found)
	})
	return cmp.Or(err, unread)
}

// collections returns the documents of each repository that has a history.
func (m *manifest) collections(dir store.Dir) (all []search.Collection) {
	for _, repo := range m.repos {
		if !repo.history.Empty() {
			all = append(all, search.CollectionOf(dir, repo.name, repo.history))
		}
	}
	return all
}

// scope has each repository as a source, and then the notes.
func (s *Search) scope(repos []Repo, keep func(Repo) bool) search.Scope {
	scope := search.Scope{Shards: []*search.Shards{s.ix.changeShards, s.ix.factShards[fact.NotesSet]}}
	var newest time.Time
	for _, repo := range repos {
		if repo.Newest.After(newest) {
			newest = repo.Newest
		}
	}
	for i, h := range s.ix.repos {
		source := search.SourceOf(h.name, h.Reader)
		source.Aliases, source.Skip = append([]string{path.Base(h.name)}, repos[i].Images...), !keep(repos[i])
		switch {
		case s.seeksCauses:
			source.Weigh = nil
		case s.query.Pasted():
			source.Weigh = search.PasteWeight(h.Reader, newest)
		}
		scope.Sources = append(scope.Sources, source)
	}
	scope.Sources = append(scope.Sources, s.ix.notesSource())
	return scope
}

func (s *Search) foundOf(hit search.Hit) (Found, error) {
	if hit.Source == len(s.ix.repos) {
		note, err := s.ix.NoteOfDocument(hit.ID)
		return Found{Note: note, Score: hit.Score, hasEnough: hit.FitsWell}, err
	}
	h := s.ix.repos[hit.Source]
	n, err := search.CommitOf(h.Reader, hit.ID)
	return Found{Node: h.node(n), Score: hit.Score, hasEnough: hit.FitsWell}, err
}
