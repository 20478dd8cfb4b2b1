package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

// An Effect is what one change does to a part: it brings it or undoes it, in
// whole or in part.
type Effect struct {
	Change  *index.Change
	Reach   *index.Reach
	Undoes  bool
	Partial bool

	// The change was found from Parent's by Link. If both are nil, it is Start's own.
	Start  *Start
	Parent *Effect
	Link   *index.Link

	// commit is the one commit of the change that matters, if only one does.
	commit index.Node
	// revertsPartial is set when the reverted change was a partial backport. Say #12
	// backports one of #10's two commits: to revert #12, and then restore it, gives only that one.
	revertsPartial bool
	// restores is the revert that this change reverts, or that its original does.
	restores *Effect
	// omittedAt is the link at which a partial backport lost commits, if there is just one and it names them.
	omittedAt *index.Link
	// narrowed is set on an original when the question is about a partial backport of
	// it. What that backport leaves out is notNeeded: no other backport must have it either.
	narrowed  bool
	notNeeded []index.Node
}

// IsFollowUp reports whether the change belongs to the fix only by the bug that a
// backport names. It does not name the id that was asked about.
func (e *Effect) IsFollowUp() bool { return e.Start.followUp }

func (e *Effect) isOneCommit() bool { return e.commit != index.Node{} }

// revertsItself reports whether the change brings the commit that matters, and also reverts it.
func (e *Effect) revertsItself() bool { return slices.Contains(e.Change.Undone, e.commit) }

// isIncidental reports whether the change is mainly about something else, as a sync
// is, or brings only a piece. A change that is made to bring the part again says,
// on the contrary, that it had been lost.
func (e *Effect) isIncidental() bool {
	addsMore := e.Link != nil && e.Link.Adds && e.Link.By == e.Change.Node
	return e.Change.Bulk || e.Partial || addsMore
}

// isBackportOfKnownExtent reports whether the change brings to a release branch
// all of the part, or all but some known commits.
func (e *Effect) isBackportOfKnownExtent() bool {
	extentKnown := !e.Partial || e.omittedAt != nil
	return extentKnown && !e.Undoes && !e.Change.Branch.Default
}

// standsForSameCommits reports whether two originals are one and the same part.
func (e *Effect) standsForSameCommits(other *Effect) bool {
	if e.Change.Node != other.Change.Node || e.commit != other.commit {
		return false
	}
	sameExtent := e.narrowed == other.narrowed && slices.Equal(e.notNeeded, other.notNeeded)
	return e.isOneCommit() || sameExtent
}

// strength decides between two effects that one change seems to have. What takes a fix away wins,
// for that is the safe error, and then the whole wins over the partial.
func (e *Effect) strength() (strength int) {
	if e.Undoes {
		strength += 2
	}
	if !e.Partial {
		strength++
	}
	return strength
}

func inOrder(a, b *Effect) int { return a.Change.Node.Compare(b.Change.Node) }

func strongestOfEachChange(effects []*Effect) []*Effect {
	slices.SortStableFunc(effects, func(a, b *Effect) int { return cmp.Or(inOrder(a, b), b.strength()-a.strength()) })
	return slices.CompactFunc(effects, func(a, b *Effect) bool { return inOrder(a, b) == 0 })
}

// Via says how the change was found: as its start was, or as an "original", a
// "backport" or a "revert", or as one that "restores" the fix.
func (e *Effect) Via() string {
	switch {
	case e.Link == nil:
		return e.Start.Via
	case e.Undoes:
		return "revert"
	case e.Link.Of == e.Change.Node:
		return "original"
	case e.Link.Revert, e.Change.Branch == e.Parent.Change.Branch:
		return "restores"
	}
	return "backport"
}

// Evidence says in a few words why the change bears on the fix.
func (e *Effect) Evidence() string {
	text := e.Start.Evidence
	if e.Link != nil {
		text = fmt.Sprintf("%s %s (%s)", e.relation(), Label(e.Parent.Change), e.Link.Evidence)
	}
	if e.Partial {
		text += ", in part"
	}
	if e.Via() == "original" && e.Link.Adds && !e.Partial && !e.isOneCommit() {
		text += ", whose further commits are taken to be for its own branch"
	}
	if e.revertsItself() {
		text += ", and reverted it"
	}
	if published := e.Change.Published; published.To != "" {
		text += fmt.Sprintf(", in the published changelog from %s to %s", published.From, published.To)
	}
	return text
}

// relation words what the change is to its parent's.
func (e *Effect) relation() string {
	switch {
	case e.Link.Revert && e.Undoes:
		return "reverts"
	case e.Link.Revert:
		return "restores the fix, by undoing the revert"
	case e.Link.ByWords && e.precedesOriginal():
		return "same change as"
	case e.Via() == "original":
		return "original of"
	case e.Via() == "restores":
		return "reapplies"
	}
	return "backport of"
}

// Commit returns the one commit of the change that matters, if only one does.
func (e *Effect) Commit() (node index.Node, ok bool) { return e.commit, e.isOneCommit() }

// Name returns a change's name with its repository, such as org/repo#12 or org/repo@1a2b3c4d.
func Name(c *index.Change) string {
	_, repo, _ := strings.Cut(c.Repo, "/")
	if c.PR == 0 {
		repo += "@"
	}
	return repo + Label(c)
}

// Label returns "#12" for a pull request, and else the commit's first digits.
func Label(c *index.Change) string {
	if c.PR != 0 {
		return fmt.Sprint("#", c.PR)
	}
	return c.Commit.String()[:8]
}
