package losses

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// listLacking lists the changes that only FROM has, and of which TO has no counterpart.
func (c *comparison) listLacking(ctx context.Context) error {
	changes, unused, err := c.changesOnlyIn(ctx, c.From, c.To)
	if err != nil {
		return err
	}
	c.NotCompared = unused
	if c.Backports {
		changes = slices.DeleteFunc(changes, func(change *index.Change) bool { return !slices.ContainsFunc(change.Fixes(), isDefect) })
	}
	losses, err := parallel.Map(ctx, changes, c.weigh)
	for _, loss := range losses {
		if loss != nil {
			c.add(*loss)
		}
	}
	return err
}

// weigh returns what it means that only FROM has a change, or nil if nothing is lost.
func (c *comparison) weigh(change *index.Change) (*Loss, error) {
	f, err := c.engine.Commit(change.Node)
	if err != nil {
		return nil, err
	}
	had, has := f.Status(c.From), f.Status(c.To)
	if !had.HasAny() || !has.Lacks() || has == had {
		return nil, nil
	}
	if needless, err := c.revertsWhatToLacks(change); needless || err != nil {
		return nil, err
	}
	loss, err := c.lossOf(change, f)
	if err != nil {
		return nil, err
	}
	// Where TO's own stream gets the change later, that is proof that it needs it.
	awaited := len(loss.In.Awaited) > 0
	var substitute *index.Change
	if !awaited {
		if substitute, err = c.substituteFor(f); err != nil {
			return nil, err
		}
	}
	meantForTo := awaited || has != fix.Absent || comesFromAbove(f, change, len(loss.Later) > 0)
	switch {
	case meantForTo && isHousekeeping(change):
		loss.Kind = Housekeeping
	case has == fix.Partial && loss.Kind == Lacking:
		loss.doubt("it has a part; only the files could show whether it has the rest")
	case substitute != nil:
		loss.doubt("it has " + fix.Name(substitute) + ", another change for the same id")
	case !meantForTo:
		loss.Kind = Unmatched
	case !awaited && change.UpdatesDependency():
		loss.doubt("it may have this version of the dependency, or a later one; only the files could show")
	}
	return &loss, nil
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
	ids := c.Fixes()
	if slices.ContainsFunc(ids, func(id string) bool { return index.KindOfID(id).IsVulnerability() }) {
		return false
	}
	isMereUpdate := c.Routine && !slices.ContainsFunc(ids, isDefect)
	return isMereUpdate || c.Housekeeping()
}

// revertsWhatToLacks reports whether a change only takes out what TO never had.
func (c *comparison) revertsWhatToLacks(change *index.Change) (bool, error) {
	reverts := false
	for _, link := range change.Links {
		if !change.Revert || !link.Revert || link.By != change.Node {
			continue
		}
		target, err := c.engine.Commit(link.Of)
		if err != nil || target.Status(c.To) != fix.Absent {
			return false, err
		}
		reverts = true
	}
	return reverts, nil
}
