package query

import (
	"slices"

	"github.com/reldex/reldex/index"
)

// A target is a change that a revert is aimed at, or one commit of a rebase.
type target struct{ node, focus index.Node }

// undoneBy appends what a change may take away, the earliest first: what it or
// its originals revert, and so on down a chain of reverts.
func (t *tracer) undoneBy(node index.Node, targets []target, seen map[index.Node]bool) ([]target, error) {
	change, err := t.change(node)
	if change == nil || seen[node] {
		return targets, err
	}
	seen[node] = true
	for _, link := range change.Links {
		if link.By != node {
			continue
		}
		if targets, err = t.undoneBy(link.Of, targets, seen); err != nil {
			return nil, err
		}
		switch {
		case !link.Revert:
		case link.Partial && len(link.Pairs) > 0 && t.changes[link.Of].Bulk:
			for _, pair := range link.Pairs {
				targets = append(targets, target{link.Of, pair.Of})
			}
		default:
			targets = append(targets, target{node: link.Of})
		}
	}
	return targets, nil
}

// weighGained lists what a change that only TO has takes away from FROM.
func (m *missing) weighGained(t *tracer, node index.Node) error {
	targets, err := t.undoneBy(node, nil, map[index.Node]bool{})
	for i := 0; i < len(targets) && err == nil; i++ {
		err = m.weighTarget(t, targets[i])
	}
	return err
}

func (m *missing) weighTarget(t *tracer, aim target) error {
	f, err := t.located(aim.node, aim.focus)
	if err != nil {
		return err
	}
	for _, p := range f {
		had, has := p.survey(inRelease(m.from)), p.survey(inRelease(m.to))
		// A part that FROM has only some of can lose more.
		worse := has.status == Reverted || has.status == Partial && (had.status == Present || has.last.undoes && has.last != had.last)
		if had.status != Present && had.status != Partial || !worse {
			continue
		}
		// FROM has the target, or else a copy of it.
		held := had.first
		if i := slices.IndexFunc(p.events, func(e *event) bool { return e.change.Node == aim.node && e.reach.In[m.from] == index.Present }); i >= 0 {
			held = p.events[i]
		}
		ref, issues, err := t.subjectOf(held)
		if err != nil {
			return err
		}
		if m.isListed(ref) {
			continue
		}
		loss := m.lossOf(ref, held.change, f)
		loss.Issues = issues
		if m.Reverted = append(m.Reverted, loss); had.last.restores != nil {
			m.listed[refOf(had.last.change).Commit] = true // it is the same loss
		}
	}
	return nil
}

// subjectOf names an event's change, or if that is a rebase the commit that
// matters, with the ids that it fixes.
func (t *tracer) subjectOf(e *event) (Ref, []string, error) {
	ref := refOf(e.change)
	if !e.change.Bulk || !e.focused() {
		return ref, issuesOf(e.change), nil
	}
	commit, err := commitRef(t.ix, e.focus)
	ref.Commit, ref.Title = commit.Commit, commit.Title
	issues := []string{}
	for _, m := range e.change.Mentions {
		if m.Fix && m.Commit == e.focus {
			issues = append(issues, m.ID)
		}
	}
	return ref, issues, err
}
