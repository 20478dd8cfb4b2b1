package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// groupOfNote is groupOf for a release note. It stands for its bug's fix, on every branch.
func (s *search) groupOfNote(found index.Found) (g *group, err error) {
	note := found.Note
	g = &group{found: found, fix: s.engine.Listed()}
	switch {
	case len(note.Bugs) > 0:
		if slices.ContainsFunc(note.Bugs, func(bug string) bool { return s.seenBugs[bug] }) {
			return nil, nil
		}
		g.subject = note.Bugs[0]
		if g.fix, err = s.engine.Issue(g.subject); err != nil {
			return nil, err
		}
	case !note.Known:
		g.fix = s.engine.Listed(fix.ListingOf(*note))
	}
	g.traced = g.fix
	if len(g.fix.Starts) == 0 {
		return g, nil
	}
	g.headline = g.fix.Starts[0].Change
	if s.seen[identity(g.headline)] && !g.headline.Bulk {
		return nil, nil
	}
	return g, nil
}

// noteOf returns the note that a hit was found by, or else the one that describes its bug, or nil.
func (s *search) noteOf(g *group) (*Note, error) {
	if g.found.Note != nil {
		return new(noteOf(*g.found.Note)), nil
	}
	if !isBug(g.subject) {
		return nil, nil
	}
	notes, err := notesOfBugs(s.ix, g.fix.Bugs(g.subject))
	if len(notes) == 0 {
		return nil, err
	}
	return &notes[0], nil
}
