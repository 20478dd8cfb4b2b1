package fix

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
)

// A place is a release or a branch. It tells whether it has an effect's change.
type place func(*Effect) index.Presence

func inRelease(release int) place {
	return func(e *Effect) index.Presence { return e.Reach.In[release] }
}

func onBranch(is func(git.Branch) bool) place {
	return func(e *Effect) index.Presence {
		if slices.ContainsFunc(e.Reach.Branches, is) {
			return index.Present
		}
		return index.Absent
	}
}

func onDefaultBranch() place { return onBranch(func(b git.Branch) bool { return b.Default }) }

// State is whether a release or a branch has one part of a fix, which is one original
// change. A piece is a backport of only some of that change's commits.
type State struct {
	Status Status
	First  *Effect // by which any of the part first came
	Last   *Effect // which decided the status

	pieces  []*Effect    // partial backports of one change, which may add up to all of it
	lacks   []index.Node // the commits that none of the pieces has
	reverts []*Effect    // those that are in force
	// wasPartial is set if only some of the part was there before the reverts.
	wasPartial bool
}

// A replayRule says what an effect does to a state. Of the rules that apply, the first
// counts. Its name is the sentence by which docs/answers.md tells it.
type replayRule struct {
	name    string
	applies func(*State, *Effect) bool
	apply   func(*State, *Effect)
}

var replayRules = [...]replayRule{
	{"a revert of a piece adds to the reverts before it", revertsFurtherPiece, (*State).addRevert},
	{"a revert of what is not there does nothing", revertsNothing, (*State).keep},
	{"a revert takes the part away, or some of it", isRevert, (*State).revert},
	{"what is there already stays as it came", bringsWhatIsThere, (*State).keep},
	{"a commit that its own pull request reverts is reverted", revertsItself, (*State).takeAway},
	{"partial backports add up", bringsPiece, (*State).addPiece},
	{"a revert of a revert restores what that one took away", isRestore, (*State).restore},
	{"any other change brings all of the part", always, (*State).bring},
}

func revertsFurtherPiece(s *State, e *Effect) bool {
	isPiece := e.Partial || e.revertsPartial // it reverts some of a change, or all of a piece
	return e.Undoes && isPiece && s.Status == Reverted
}

// bringsWhatIsThere is true of a sync or a rebase, say, that brings the part a second time.
func bringsWhatIsThere(s *State, e *Effect) bool {
	addsNothing := e.isIncidental() || e.restores != nil || e.revertsItself()
	return addsNothing && s.Status == Present
}

func revertsNothing(s *State, e *Effect) bool { return e.Undoes && !s.Status.HasAny() }
func isRevert(_ *State, e *Effect) bool       { return e.Undoes }
func revertsItself(_ *State, e *Effect) bool  { return e.revertsItself() }
func bringsPiece(_ *State, e *Effect) bool    { return e.Partial }
func isRestore(_ *State, e *Effect) bool      { return e.restores != nil }
func always(*State, *Effect) bool             { return true }

func (s *State) keep(*Effect)        {}
func (s *State) addRevert(e *Effect) { s.reverts = append(s.reverts, e) }
func (s *State) takeAway(e *Effect)  { s.Status, s.Last = Reverted, e }
func (s *State) bring(e *Effect)     { *s = State{Status: Present, First: s.First, Last: e} }

func (s *State) revert(e *Effect) {
	wasPartial := s.wasPartial
	if len(s.reverts) == 0 {
		wasPartial = s.Status == Partial
	}
	*s = State{Status: Reverted, First: s.First, Last: e, reverts: append(s.reverts, e), wasPartial: wasPartial}
	if e.Partial {
		s.Status = Partial
	}
}

func (s *State) addPiece(e *Effect) {
	s.Status, s.Last = Partial, e
	switch {
	case e.omittedAt == nil: // what it lacks is not known
		return
	case len(s.pieces) == 0, s.pieces[0].omittedAt.Of != e.omittedAt.Of:
		s.pieces, s.lacks = []*Effect{e}, e.omittedAt.Omits
	default:
		s.pieces = append(s.pieces, e)
		s.lacks = slices.DeleteFunc(slices.Clone(s.lacks), func(commit index.Node) bool { return !slices.Contains(e.omittedAt.Omits, commit) })
	}
	if len(s.lacks) == 0 {
		*s = State{Status: Present, First: s.First, Last: e, pieces: s.pieces}
	}
}

// restore applies a revert of a revert. Say #11 reverts #10, and #12 reverts #11: the
// part is back, unless another revert of it is still in force or it was never whole.
func (s *State) restore(e *Effect) {
	bringsAll := !e.restores.Partial
	if len(s.reverts) > 0 {
		hadTheRest := s.Status == Partial // the revert took only some of the part
		s.endReverts(e)
		hasEveryCommit := bringsAll || hadTheRest
		bringsAll = hasEveryCommit && len(s.reverts) == 0 && !s.wasPartial
	}
	if bringsAll {
		s.bring(e)
	} else {
		s.Status, s.Last = Partial, e
	}
}

// endReverts ends the reverts that a restore undoes. A backported restore may name another
// branch's revert and none of these. It is then taken to undo the latest.
func (s *State) endReverts(restore *Effect) {
	inForce := len(s.reverts)
	s.reverts = slices.DeleteFunc(s.reverts, restore.revertsAllOf)
	if len(s.reverts) == inForce {
		s.reverts = s.reverts[:inForce-1]
	}
}

func (e *Effect) revertsAllOf(other *Effect) bool {
	return slices.ContainsFunc(e.Change.Links, func(l index.Link) bool { return l.Revert && !l.Partial && l.Of == other.Change.Node })
}

// In says how a release stands to the part.
func (p *Part) In(release int) State { return p.replay(inRelease(release)) }

// replay applies the effects that a place has, one after another.
func (p *Part) replay(here place) (s State) {
	held := make([]*Effect, 0, 8)
	var mayBring, mayUndo bool // a gap hides such an effect
	for _, e := range p.Effects {
		switch here(e) {
		case index.Present:
			held = appendOrCancel(held, e)
		case index.Absent:
			s.Status = Absent // not Unconcerned: the place has the repository. The held effects come later.
		case index.Unknown:
			mayBring, mayUndo = mayBring || !e.Undoes, mayUndo || e.Undoes
		}
	}
	for _, e := range held {
		if !e.Undoes {
			s.First = cmp.Or(s.First, e)
		}
		replayRules[ruleFor(&s, e)].apply(&s, e)
	}
	switch {
	case s.Status == Present && mayUndo, s.Status != Present && mayBring:
		s.Status = Unknown
	}
	return s
}

func ruleFor(s *State, e *Effect) (i int) {
	for !replayRules[i].applies(s, e) {
		i++
	}
	return i
}

// appendOrCancel appends an effect to those before it, unless it only cancels
// one of them. To revert a later sync or rebase, which brought the part along
// again, leaves what an earlier change had brought.
func appendOrCancel(held []*Effect, e *Effect) []*Effect {
	if e.Undoes && e.Link.Revert && e.Parent.isIncidental() {
		sync := slices.IndexFunc(held, func(old *Effect) bool { return old.Change.Node == e.Parent.Change.Node })
		cameBefore := sync > 0 // some earlier effect brought the part
		if cameBefore && e.revertsAllOf(held[sync]) && !slices.ContainsFunc(held[:sync], e.revertsAllOf) {
			return slices.Delete(held, sync, sync+1)
		}
	}
	return append(held, e)
}
