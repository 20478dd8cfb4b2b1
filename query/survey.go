package query

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
)

// A survey is how a place stands to a part, taken one change after another.
type survey struct {
	status Standing
	last   *event    // the change that decided it
	first  *event    // the change by which any of the part first came
	partly patchwork // the partial backports that it rests on

	undone     []*event // the undoings that are in force
	wasPartial bool     // how it stood before them
	// again brought the part along when it was there already, by the change before.
	again, before *event
}

// at says how a place stands to a part, and which change decided that.
func (p *part) at(here place) (status Standing, last *event) {
	s := p.survey(here)
	return s.status, s.last
}

func (p *part) survey(here place) (s survey) {
	var mayBring, mayUndo bool
	for _, e := range p.events {
		switch presence := here(e); {
		case presence == index.Unknown:
			mayBring, mayUndo = mayBring || !e.undoes, mayUndo || e.undoes
		case presence == index.Absent && s.status == irrelevant:
			s.status = Absent
		case presence == index.Present && e.undoes:
			s.undo(e)
		case presence == index.Present:
			s.bring(e)
		}
	}
	if s.status == Present && mayUndo || s.status != Present && mayBring {
		s.status = Unknown
	}
	return s
}

func (s *survey) undo(e *event) {
	switch {
	case s.status == Reverted && (e.partial || e.tainted):
		s.undone = append(s.undone, e) // it takes out a piece that the others may have left
	case s.status != Present && s.status != Partial:
	case s.again != nil && e.revertsOnly(s.again):
		s.last, s.again = s.before, nil
	default:
		wasPartial := s.wasPartial || len(s.undone) == 0 && s.status == Partial
		if *s = (survey{status: Reverted, last: e, first: s.first, undone: append(s.undone, e), wasPartial: wasPartial}); e.partial {
			s.status = Partial
		}
	}
}

func (s *survey) bring(e *event) {
	switch s.first = cmp.Or(s.first, e); {
	case s.status == Present && e.incidental():
		if s.again, s.before = e, s.last; !e.partial {
			s.last = e
		}
	case s.status == Present && (e.partial || e.restores != nil || e.void()):
	case e.void():
		s.status, s.last = Reverted, e
	case e.partial && !s.partly.add(e), !e.partial && e.restores != nil && !s.restore(e):
		s.status, s.last = Partial, e
	case e.partial:
		*s = survey{status: Present, last: e, first: s.first, partly: s.partly}
	default:
		*s = survey{status: Present, last: e, first: s.first}
	}
}

// restore lifts the undoings that an event reverts, and reports whether all of
// the part is back. It brings back no more than they took away.
func (s *survey) restore(e *event) (whole bool) {
	before := len(s.undone)
	if before == 0 {
		return !e.restores.partial
	}
	s.undone = slices.DeleteFunc(s.undone, func(undoing *event) bool {
		return slices.ContainsFunc(e.change.Links, func(l index.Link) bool { return l.Revert && !l.Partial && l.Of == undoing.change.Node })
	})
	// A backport may name only the undoing of another branch. Then it means the last.
	s.undone = s.undone[:min(len(s.undone), before-1)]
	return len(s.undone) == 0 && !s.wasPartial && (!e.restores.partial || s.status == Partial)
}
