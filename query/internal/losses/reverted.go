package losses

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// listReverted lists what the changes that only TO has take away from FROM.
func (c *comparison) listReverted(ctx context.Context) error {
	changes, _, err := c.changesOnlyIn(ctx, c.To, c.From)
	if err != nil {
		return err
	}
	targets, err := parallel.Map(ctx, changes, c.engine.UndoneBy)
	for _, target := range slices.Concat(targets...) {
		for _, p := range target.Parts {
			had := p.In(c.From)
			if !isUndone(had, p.In(c.To)) {
				continue
			}
			if err := c.addReverted(heldAs(p, target.Starts[0].Change, c.From)); err != nil {
				return err
			}
			if had.Last.Restores() != nil {
				c.listed[keyOf(had.Last.Change)] = true // to lose that is the same loss
			}
		}
	}
	return err
}

// isUndone reports whether a revert has left less of a part than there was.
func isUndone(had, has fix.State) bool {
	switch {
	case !had.Status.HasAny():
		return false
	case has.Status != fix.Partial:
		return has.Status == fix.Reverted
	case had.Status == fix.Present:
		return true
	}
	return has.Last.Undoes && has.Last != had.Last // it had only some, and loses more
}

// heldAs returns the change by which a release has a part: the revert's own target, or else a copy of it.
func heldAs(p *fix.Part, target *index.Change, release int) *fix.Effect {
	i := slices.IndexFunc(p.Effects, func(e *fix.Effect) bool { return e.Change.Node == target.Node && e.Reach.In[release] == index.Present })
	if i < 0 {
		return p.In(release).First
	}
	return p.Effects[i]
}

// addReverted lists a change or, if that is a rebase, the commit of it that matters.
func (c *comparison) addReverted(held *fix.Effect) error {
	change := *held.Change
	if node, ok := held.Commit(); ok && change.Bulk {
		commit, _, err := c.ix.Commit(node)
		if err != nil {
			return err
		}
		change.Node, change.Commit, change.PR, change.Bulk = node, commit.Hash, 0, false
		_, change.Title = commit.PullRequest()
		change.Mentions = slices.DeleteFunc(slices.Clone(change.Mentions), func(m index.Mention) bool { return m.Commit != node })
	}
	f, err := c.engine.Commit(change.Node)
	if err != nil {
		return err
	}
	if status := f.Status(c.To); status != fix.Reverted && status != fix.Partial {
		return nil
	}
	loss, err := c.lossOf(&change, f)
	if loss.Kind == Lacking { // its own pull request takes it out again
		loss.Kind = Reverted
	}
	c.add(loss)
	return err
}

// A Revert is a change that takes a fix out of TO.
type Revert struct {
	Change *index.Change
	Reason string // in its author's words, if there are any
	Since  int    // the first release of TO's stream that has it
}

func (c *comparison) describeRevert(e *fix.Effect) (*Revert, error) {
	releases := c.engine.Tracks.Of(c.To).Releases
	first := slices.IndexFunc(releases, func(release int) bool { return e.Reach.In[release] == index.Present })
	revert := &Revert{Change: e.Change, Since: releases[first]}
	if e.Change.Commit == (git.Hash{}) {
		return revert, nil // a published changelog has only its title
	}
	commit, _, err := c.ix.Commit(revertingCommit(e))
	if err != nil {
		return nil, err
	}
	revert.Reason = index.RevertReason(commit.Message)
	return revert, nil
}

// revertingCommit returns the commit of a revert that does the undoing, or else the one that merged it.
func revertingCommit(e *fix.Effect) index.Node {
	if commit, isKnown := e.Commit(); isKnown {
		return commit
	}
	if len(e.Link.Pairs) > 0 {
		return e.Link.Pairs[0].By
	}
	return e.Change.Node
}
