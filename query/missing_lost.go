package query

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// listLost lists the changes that only FROM has, and of which TO has no counterpart.
func (m *missing) listLost(ctx context.Context) error {
	repos, unused, err := changesOnlyIn(ctx, m.ix, m.from, m.to)
	if err != nil {
		return err
	}
	for _, repo := range unused {
		m.NotCompared = append(m.NotCompared, repoURL(repo))
	}
	losses, err := parallel.Map(ctx, newestFirst(repos), m.weighLost)
	for _, loss := range losses {
		if loss != nil {
			m.add(loss)
		}
	}
	return err
}

func newestFirst(repos [][]*index.Change) []*index.Change {
	for _, changes := range repos {
		slices.Reverse(changes)
	}
	return slices.Concat(repos...)
}

// weighLost returns what it means to lose a change, or nil if nothing is lost.
func (m *missing) weighLost(change *index.Change) (*weighedLoss, error) {
	f, err := m.engine.Commit(change.Node)
	if err != nil {
		return nil, err
	}
	had, has := f.Status(m.from), f.In(m.to)
	if !had.HasAny() || slices.Contains([]fix.Status{had, fix.Present, fix.Unknown}, has.Status) {
		return nil, nil
	}
	if needless, err := m.revertsWhatToLacks(change); needless || err != nil {
		return nil, err
	}
	// Where TO's own stream gets the change later, that is proof that it needs it.
	awaited := len(has.Awaited) > 0
	var substitute *index.Change
	if !awaited {
		if substitute, err = m.substituteFor(f); err != nil {
			return nil, err
		}
	}
	loss := m.lossOf(change, f, &m.Fixes)
	meantForTo := awaited || has.Status != fix.Absent || comesFromAbove(f, change, loss.ArrivesIn != "")
	switch {
	case meantForTo && isHousekeeping(change):
		loss.list = &m.Housekeeping
	case has.Status == fix.Partial:
		loss.list, loss.Note = &m.Uncertain, "it has a part; only the files could show whether it has the rest"
	case substitute != nil:
		loss.list, loss.Note = &m.Uncertain, "it has "+fix.Label(substitute)+", another change for the same id"
	case !meantForTo:
		loss.list = &m.Unmatched
	case !awaited && change.UpdatesDependency():
		loss.list, loss.Note = &m.Uncertain, "it may have this version of the dependency, or a later one; only the files could show"
	}
	return loss, nil
}

// comesFromAbove reports whether all of a change is on the default branch, or
// another change brings it to a later stream than TO's. Fixes flow down from there.
func comesFromAbove(f *fix.Fix, change *index.Change, inLaterStream bool) bool {
	return slices.ContainsFunc(f.Effects(), func(e *fix.Effect) bool {
		if e.Undoes || e.Partial {
			return false
		}
		byAnother := inLaterStream && e.Change.Node != change.Node
		return e.Change.Branch.Default || byAnother
	})
}

// isHousekeeping reports whether to lose a change is to lose no fix. A robot's
// update is a fix if it names a bug or a vulnerability.
func isHousekeeping(c *index.Change) bool {
	ids := issuesOf(c)
	if slices.ContainsFunc(ids, isCVE) {
		return false
	}
	isMereUpdate := c.Routine && !slices.ContainsFunc(ids, isBug)
	return isMereUpdate || c.Housekeeping()
}

// revertsWhatToLacks reports whether a change only takes out what TO never had.
func (m *missing) revertsWhatToLacks(change *index.Change) (bool, error) {
	reverts := false
	for _, link := range change.Links {
		if !change.Revert || !link.Revert || link.By != change.Node {
			continue
		}
		target, err := m.engine.Commit(link.Of)
		if err != nil || target.Status(m.to) != fix.Absent {
			return false, err
		}
		reverts = true
	}
	return reverts, nil
}

// substituteFor returns a change that TO has in place of a fix: another of the
// same repository, for one of the same bugs or vulnerabilities, which FROM has not.
func (m *missing) substituteFor(f *fix.Fix) (*index.Change, error) {
	var ids []string
	for _, e := range f.Effects() {
		if !e.Undoes && !e.Partial {
			ids = append(ids, issuesOf(e.Change)...)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if !isBug(id) && !isCVE(id) {
			continue // many unrelated changes name one feature's id
		}
		whole, err := m.engine.Issue(id)
		if err != nil {
			return nil, err
		}
		for _, p := range whole.Parts {
			has := p.In(m.to)
			if p.Repo() == f.Parts[0].Repo() && has.Status == fix.Present && !p.In(m.from).Status.HasAny() {
				return has.Last.Change, nil
			}
		}
	}
	return nil, nil
}
