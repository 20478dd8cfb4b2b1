package query

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// listUndone lists what the changes that only TO has take away from FROM.
func (m *missing) listUndone(ctx context.Context) error {
	repos, _, err := changesOnlyIn(ctx, m.ix, m.to, m.from)
	if err != nil {
		return err
	}
	targets, err := parallel.Map(ctx, newestFirst(repos), m.engine.UndoneBy)
	for _, target := range slices.Concat(targets...) {
		for _, p := range target.Parts {
			had := p.In(m.from)
			if !isUndone(had, p.In(m.to)) {
				continue
			}
			if err := m.listReverted(heldAs(p, target.Starts[0].Change, m.from)); err != nil {
				return err
			}
			if had.Last.Restores() != nil {
				m.listed[identity(had.Last.Change)] = true // to lose that is the same loss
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

// listReverted lists a change or, if that is a rebase, the commit of it that matters.
func (m *missing) listReverted(held *fix.Effect) error {
	change := *held.Change
	if node, ok := held.Commit(); ok && change.Bulk {
		commit, _, err := m.ix.Commit(node)
		if err != nil {
			return err
		}
		change.Node, change.Commit, change.PR, change.Bulk = node, commit.Hash, 0, false
		_, change.Title = commit.PullRequest()
		change.Mentions = slices.DeleteFunc(slices.Clone(change.Mentions), func(m index.Mention) bool { return m.Commit != node })
	}
	f, err := m.engine.Commit(change.Node)
	if err != nil {
		return err
	}
	if status := f.Status(m.to); status == fix.Reverted || status == fix.Partial {
		m.add(m.lossOf(&change, f, &m.Reverted))
	}
	return nil
}
