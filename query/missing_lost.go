package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// weighLost lists a change that only FROM has, unless TO has a counterpart.
func (m *missing) weighLost(change *index.Change) error {
	f, err := m.engine.Commit(change.Node)
	if err != nil {
		return err
	}
	had, has := f.Status(m.from), f.In(m.to)
	if !had.HasAny() || slices.Contains([]fix.Status{had, fix.Present, fix.Unknown}, has.Status) || m.listed[identity(change)] {
		return nil
	}
	if needless, err := m.revertsWhatToLacks(change); needless || err != nil {
		return err
	}
	// Where TO's own stream gets the change later, that is proof that it needs it.
	awaited := len(has.Awaited) > 0
	var substitute *index.Change
	if !awaited {
		if substitute, err = m.substituteFor(f); err != nil {
			return err
		}
	}

	loss, list := m.lossOf(change, f), &m.Fixes
	meantForTo := awaited || has.Status != fix.Absent || comesFromAbove(f, change, loss.ArrivesIn != "")
	switch {
	case meantForTo && isHousekeeping(change):
		list = &m.Housekeeping
	case has.Status == fix.Partial:
		list, loss.Note = &m.Uncertain, "it has a part; only the files could show whether it has the rest"
	case substitute != nil:
		list, loss.Note = &m.Uncertain, "it has "+fix.Label(substitute)+", another change for the same id"
	case !meantForTo:
		list = &m.Unmatched
	case !awaited && change.UpdatesDependency():
		list, loss.Note = &m.Uncertain, "it may have this version of the dependency, or a later one; only the files could show"
	}
	*list = append(*list, loss)
	return nil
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
