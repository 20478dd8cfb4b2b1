package search

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// A Hit is a fix that matches. It is not safe for concurrent use.
type Hit struct {
	Found index.Found
	// Match is the change that was found, or the rebase that brought the commit in. It is nil for a note.
	Match *index.Change
	// Headline is the change whose title the hit is shown by. It is nil if only a note tells of the fix.
	Headline *index.Change
	// Bug is what the hit stands for, if its title or its note names one.
	Bug string
	// Own is the fix that the match itself is. Fix is that of the bug, or else of the headline.
	Own, Fix *fix.Fix
	// IsSuspect is set if the headline came with the update that was searched.
	IsSuspect bool
}

// IsOneCommit reports whether the hit stands for one commit of a rebase.
func (h *Hit) IsOneCommit() bool { return h.Match != nil && h.Match.Node != h.Found.Node }

// start finds the change that something found belongs to. It returns nil if that
// is on no branch, or cannot have come with an update, which may be nil.
func (s *Search) start(found index.Found, update *Update) (*Hit, error) {
	if found.Note != nil {
		return &Hit{Found: found}, nil
	}
	change, err := s.ix.Change(found.Node)
	switch {
	case err != nil:
		return nil, err
	case change != nil && update.mayBring(change.Node):
		return &Hit{Found: found, Match: change}, nil
	case change != nil:
		return nil, nil
	}
	rebases, err := s.ix.Owners(found.Node)
	i := slices.IndexFunc(rebases, update.mayBring)
	if i < 0 {
		return nil, err
	}
	change, err = s.ix.Change(rebases[i])
	return &Hit{Found: found, Match: change}, err
}

// trace finds a hit's fix. It may be called for several hits at once.
func (s *Search) trace(hit *Hit, update *Update) (err error) {
	if hit.Match == nil {
		return s.traceNote(hit)
	}
	if hit.Own, err = s.engine.Commit(hit.Found.Node); err != nil {
		return err
	}
	hit.Headline, hit.Fix = update.brought(hit.Own), hit.Own
	hit.IsSuspect = hit.Headline != nil
	if !hit.IsSuspect {
		hit.Headline = s.headline(hit)
	}
	// A bug may have several changes. A verdict on one would show a release that has only part of the fix.
	switch bug, hasOne := fix.SoleBug(hit.Headline); {
	case hit.IsOneCommit():
	case hasOne && !hit.Match.Routine:
		hit.Bug = bug
		hit.Fix, err = s.engine.Issue(bug)
	case hit.Headline.Node != hit.Match.Node:
		hit.Fix, err = s.engine.Commit(hit.Headline.Node)
	}
	return err
}

// traceNote makes a note stand for its bug's fix, on every branch.
func (s *Search) traceNote(hit *Hit) (err error) {
	switch note := hit.Found.Note; {
	case len(note.Bugs) > 0:
		hit.Bug = note.Bugs[0]
		if hit.Fix, err = s.engine.Issue(hit.Bug); err != nil {
			return err
		}
	case note.Known:
		hit.Fix = s.engine.Listed()
	default:
		hit.Fix = s.engine.Listed(fix.ListingOf(*note))
	}
	hit.Own = hit.Fix
	if len(hit.Fix.Starts) > 0 {
		hit.Headline = hit.Fix.Starts[0].Change
	}
	return nil
}

// headline prefers the original of a match, unless that lacks some of the words. A
// backport's title is mostly the original's, with another bug and a branch put before it.
func (s *Search) headline(hit *Hit) *index.Change {
	parts := hit.Own.Parts
	if hit.IsOneCommit() || len(parts) != 1 || parts[0].Original.Change.Bulk {
		return hit.Match
	}
	original := parts[0].Original.Change
	inOriginal := s.matchingWords(original.Title)
	for _, word := range s.matchingWords(hit.Match.Title) {
		if !slices.Contains(inOriginal, word) {
			return hit.Match
		}
	}
	return original
}

func (s *Search) matchingWords(line string) (words []string) {
	s.marking.Lock()
	defer s.marking.Unlock()
	for _, span := range s.words.Highlight(line) {
		words = append(words, line[span[0]:span[1]])
	}
	return words
}
