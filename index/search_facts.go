package index

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/internal/facts"
	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/search"
)

// noteDocuments names each note by its release and its place there, as in "4.17.3 0".
func noteDocuments(all []ReleaseNotes) (documents []fulltext.Document) {
	for _, r := range all {
		for i, note := range r.Notes {
			first := firstSentence(note.Text)
			documents = append(documents, fulltext.Document{
				ID: r.Version + " " + strconv.Itoa(i), Title: first, Body: note.Text[len(first):] + "\n" + note.Area,
			})
		}
	}
	return documents
}

// noteOfDocument is the reverse of [noteDocuments].
func (ix *Index) noteOfDocument(id string) (*Note, error) {
	version, place, _ := strings.Cut(id, " ")
	f, fileErr := releaseNotes.Derived(ix.facts)
	headings, headingsErr := ix.headings()
	h, isHeld := headings[version]
	if !isHeld {
		return nil, cmp.Or(fileErr, headingsErr, fmt.Errorf("%w: search holds a note that the index lacks", ErrDamaged))
	}
	i, _ := strconv.Atoi(place)
	note, err := notesTable.Get(f, h.first+i)
	return &note, err
}

// noteWeight keeps the notes from crowding the changes out: they have more of the words that people use, whatever the problem.
const noteWeight = 0.7

func (ix *Index) notesSource() search.Source {
	source := fulltext.Source{Name: releaseNotes.Name, Weigh: func(string) float64 { return noteWeight }}
	return search.Source{Source: source, Text: func(id string) (string, error) {
		note, err := ix.noteOfDocument(id)
		if err != nil {
			return "", err
		}
		return note.Text, nil
	}}
}

// NoteHit is a release note that matches a search.
type NoteHit struct {
	*Note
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
	scope := search.Scope{Shards: []*search.Shards{s.ix.factShards[releaseNotes.ID]}, Sources: []search.Source{s.ix.notesSource()}}
	err = search.Run(ctx, s.query.Literal(), scope, func(hit search.Hit) bool {
		var note *Note
		if note, unread = s.ix.noteOfDocument(hit.ID); unread == nil && note.Known {
			if fit := s.query.FitOf(note.Text); fit != fulltext.NoFit {
				hits = append(hits, NoteHit{note, fit == fulltext.GoodFit})
			}
		}
		looked++
		return unread == nil && looked < depth
	})
	return hits, cmp.Or(err, unread)
}

// moduleDocuments has each module that some pinned commit depends on, by its path.
func moduleDocuments(lists []storedList) (documents []fulltext.Document) {
	seen := map[string]bool{}
	for _, list := range lists {
		for _, main := range list.mains {
			for _, m := range main.Modules {
				if !seen[m.Path] {
					seen[m.Path], documents = true, append(documents, fulltext.Document{ID: m.Path, Title: m.Path})
				}
			}
		}
	}
	return documents
}

// Modules returns up to n modules whose paths have all of the search's words, best first,
// each at the newest version that a pinned commit ships.
func (s *Search) Modules(ctx context.Context, n int) (modules []Module, err error) {
	paths, err := s.bestOf(ctx, moduleLists.ID, n, 1, func(path string) (string, error) { return path, nil })
	if len(paths) == 0 {
		return nil, err
	}
	f, err := moduleLists.Derived(s.ix.facts)
	if err != nil {
		return nil, err
	}
	all, err := modulePathsTable.All(f)
	for i := 0; i < len(paths) && err == nil; i++ {
		var uses moduleUses
		uses, err = moduleUsesTable.Get(f, slices.Index(all, paths[i]))
		forms := slices.DeleteFunc(uses.forms, func(m Module) bool { return m.ShippedVersion() == "" })
		if len(forms) > 0 {
			modules = append(modules, slices.MaxFunc(forms, func(a, b Module) int { return semver.Compare(a.ShippedVersion(), b.ShippedVersion()) }))
		}
	}
	return modules, err
}

// Advisories returns up to n advisories whose summaries and packages have most of the
// search's words, best first.
func (s *Search) Advisories(ctx context.Context, n int) (found []Advisory, err error) {
	const most = 0.8
	read := map[string]Advisory{}
	ids, err := s.bestOf(ctx, advisories.ID, n, most, func(id string) (string, error) {
		a, err := advisories.Get(s.ix.facts, facts.Key{Name: id})
		if a == nil {
			return "", err
		}
		read[id] = *a
		return a.Summary + "\n" + strings.Join(a.packageNames(), "\n"), nil
	})
	for _, id := range ids {
		found = append(found, read[id])
	}
	return found, err
}

// bestOf searches one fact set by itself, so that its words do not change how rare those
// of the changes are. It returns the ids of the documents that have a share of the words.
func (s *Search) bestOf(ctx context.Context, set facts.ID, n int, share float64, textOf func(id string) (string, error)) (ids []string, err error) {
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
