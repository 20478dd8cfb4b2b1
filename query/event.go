package query

import (
	"slices"

	"github.com/reldex/reldex/index"
)

// An event is a change's bearing on a part.
type event struct {
	change *index.Change
	// focus is the one commit of the change that matters, if only one does.
	focus   index.Node
	undoes  bool
	partial bool // it brings, or undoes, only some of the part
	// tainted says of an undoing that what it undoes was itself partial.
	tainted bool
	// restores is the undoing that it undoes, or that the change which it copies does.
	restores *event
	// cut is the link at which a partial backport lost commits, if there is just one and it names them.
	cut *index.Link
	// narrowed says of an original that the question is about a partial backport of
	// it. The commits which that one lacks are spared: no other needs them either.
	narrowed bool
	spared   []index.Node

	link     *index.Link // how it was found from parent; nil for a seed
	parent   *event
	evidence string       // for a seed, why it is one
	reach    *index.Reach // set by locate
	omits    []Ref        // those of cut; set by locate
}

// strength decides between two ways to one change: what takes a fix away wins,
// for that is the safe error, and then the whole over the partial.
func (e *event) strength() int {
	strength := 0
	if e.undoes {
		strength = 2
	}
	if !e.partial {
		strength++
	}
	return strength
}

func (e *event) focused() bool { return e.focus != index.Node{} }

// void reports whether the change itself reverts the commit that matters.
func (e *event) void() bool { return slices.Contains(e.change.Undone, e.focus) }

func compareEvents(a, b *event) int { return a.change.Node.Compare(b.change.Node) }

// follow returns the bearing of a change that carries or undoes this one.
func (e *event) follow(link *index.Link) (next *event, bears bool) {
	next = &event{link: link, parent: e, undoes: e.undoes != link.Revert}
	partial := link.Partial
	switch pair := slices.IndexFunc(link.Pairs, func(p index.Pair) bool { return p.Of == e.focus }); {
	case pair >= 0:
		next.focus, partial = link.Pairs[pair].By, false
	case partial && len(link.Pairs) > 0 && (e.focused() || e.change.Bulk):
		return nil, false // it is about other commits
	case e.focused() && len(link.Pairs) > 0 && !link.Revert:
		partial = true // it passes for the same fix, but the commit that matters is not seen in it
	case len(link.Omits) > 0 && !e.undoes:
		partial = slices.ContainsFunc(link.Omits, func(commit index.Node) bool { return !slices.Contains(e.spared, commit) })
	}
	switch {
	case !link.Revert:
		next.partial, next.tainted, next.restores = partial || e.partial, e.tainted, e.restores
		if !partial {
			next.cut = e.cut
		} else if !e.partial && !e.undoes && len(link.Omits) > 0 {
			next.cut = link
		}
	case next.undoes:
		next.partial, next.tainted = partial, e.partial
	default:
		next.partial, next.restores = partial || e.tainted, e
	}
	return next, true
}

// incidental reports whether the part only came along with an event. A change
// that is made to bring it again says, on the contrary, that it had been lost.
func (e *event) incidental() bool {
	return e.change.Bulk || e.partial || e.link != nil && e.link.Adds && e.link.By == e.change.Node
}

// revertsOnly reports whether an event takes out all of one change and nothing
// else, and so leaves what was there before that.
func (e *event) revertsOnly(target *event) bool {
	return e.parent.change == target.change && e.link.Revert && !slices.ContainsFunc(e.change.Links, func(l index.Link) bool {
		return l.Revert && l.By == e.change.Node && (l.Partial || l.Of != target.change.Node)
	})
}

// sameAs reports whether two originals stand for the same commits.
func (e *event) sameAs(other *event) bool {
	return e.change == other.change && e.focus == other.focus && (e.focused() || e.narrowed == other.narrowed && slices.Equal(e.spared, other.spared))
}
