package index

import (
	"cmp"
	"context"
	"math/bits"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/search"
)

// noteWeight keeps the notes from crowding the changes out: they have more of the words that people use, whatever the problem.
const noteWeight = 0.7

func (ix *Index) notesSource() search.Source {
	source := fulltext.Source{Name: fact.NotesSet.Name, Weigh: func(string) (float64, error) { return noteWeight, nil }}
	return search.Source{Source: source, Text: func(id string) (string, error) {
		note, err := ix.NoteOfDocument(id)
		if err != nil {
			return "", err
		}
		return note.Text, nil
	}}
}

// NoteHit is a release note that matches a search.
type NoteHit struct {
	*fact.Note
	FitsWell bool
}

// KnownIssues returns the known issues of the release notes that match, best first. They are
// ranked apart from the changes, which would bury them. Call it after [Search.Ranked].
func (s *Search) KnownIssues(ctx context.Context) (hits []NoteHit, err error) {
	const depth = 200 // most notes are of fixed bugs, and past so many the rest fit badly
	if s.onlyID || s.query.Empty() {
		return nil, nil
	}
	var unread error
	looked := 0
	scope := search.Scope{Shards: []*search.Shards{s.ix.factShards[fact.NotesSet]}, Sources: []search.Source{s.ix.notesSource()}}
	err = search.Run(ctx, s.query.Literal(), scope, func(hit search.Hit) bool {
		var note *fact.Note
		if note, unread = s.ix.NoteOfDocument(hit.ID); unread == nil && note.Known {
			if fit := s.query.FitOf(note.Text); fit != fulltext.NoFit {
				hits = append(hits, NoteHit{note, fit == fulltext.GoodFit})
			}
		}
		looked++
		return unread == nil && looked < depth
	})
	return hits, cmp.Or(err, unread)
}

// Modules returns up to n modules whose paths have all of the search's words, best first,
// each at the newest version that a pinned commit ships.
func (s *Search) Modules(ctx context.Context, n int) (modules []fact.Module, err error) {
	paths, err := s.bestOf(ctx, fact.ModulesSet, n, 1, func(path string) (string, error) { return path, nil })
	if len(paths) == 0 {
		return nil, err
	}
	return s.ix.NewestShipped(paths)
}

// Advisories returns up to n advisories whose summaries and packages have most of the
// search's words, best first.
func (s *Search) Advisories(ctx context.Context, n int) (found []fact.Advisory, err error) {
	const most = 0.8
	read := map[string]fact.Advisory{}
	ids, err := s.bestOf(ctx, fact.AdvisoriesSet, n, most, func(id string) (string, error) {
		a, err := s.ix.AdvisoryOfDocument(id)
		if a == nil {
			return "", err
		}
		read[id] = *a
		return a.SearchText(), nil
	})
	for _, id := range ids {
		found = append(found, read[id])
	}
	return found, err
}

// bestOf searches one fact set by itself, so that its words do not change how rare those
// of the changes are. It returns the ids of the documents that have a share of the words.
func (s *Search) bestOf(ctx context.Context, set factset.ID, n int, share float64, textOf func(id string) (string, error)) (ids []string, err error) {
	if s.onlyID || s.query.Empty() {
		return nil, nil
	}
	query, looked := fulltext.Parse(s.text.words).Literal(), 0
	asTyped := fulltext.Parse(s.text.words) // ranking a pasted text keeps only the words that the set has
	words := bits.OnesCount64(asTyped.Words())
	var unread error
	source := search.Source{Source: fulltext.Source{Name: set.Name}, Text: textOf}
	scope := search.Scope{Shards: []*search.Shards{s.ix.factShards[set]}, Sources: []search.Source{source}}
	err = search.Run(ctx, query, scope, func(hit search.Hit) bool {
		var text string
		text, unread = textOf(hit.ID)
		_, has := asTyped.Match(text)
		if float64(bits.OnesCount64(has)) >= share*float64(words) {
			ids = append(ids, hit.ID)
		}
		looked++
		return unread == nil && looked < n
	})
	return ids, cmp.Or(err, unread)
}
