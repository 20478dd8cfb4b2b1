package losses

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// checkAgainstBugs makes a loss uncertain if `which` would not deny that TO has the fix of
// any of its bugs. A change can be gone while its bug is fixed anew, or listed in an erratum.
func (c *comparison) checkAgainstBugs(loss Loss) (Loss, error) {
	if loss.Kind == Uncertain || loss.Kind == Housekeeping {
		return loss, nil
	}
	bugs := slices.DeleteFunc(loss.Change.Fixes(), func(id string) bool { return !index.KindOfID(id).IsBug() })
	checked := loss
	for _, bug := range bugs {
		f, err := c.engine.Issue(bug)
		if err != nil {
			return loss, err
		}
		switch found := f.In(c.To); {
		case found.Disputed && found.History == fix.Present:
			checked.doubt("it has another fix of " + bug + ", which its release notes dispute")
			checked.Disputed = true
		case found.Disputed:
			checked.doubt("disputed: " + listingOf(bug, found) + ", but history lacks this change")
			checked.Disputed = true
		case found.Status != fix.Present:
			return loss, nil
		case len(found.Changes) > 0:
			checked.doubt("it has " + fix.Name(found.Changes[0].Change) + ", another fix of " + bug)
		default:
			checked.doubt(listingOf(bug, found))
		}
	}
	return checked, nil
}

func listingOf(bug string, found fix.Finding) string {
	return found.Listing.Source + " lists " + bug + " as fixed in " + found.Listing.Version
}

// substituteFor returns a change that TO has in place of a fix: another of the
// same repository, for one of the same bugs or vulnerabilities, which FROM has not.
func (c *comparison) substituteFor(f *fix.Fix) (*index.Change, error) {
	var ids []string
	for _, e := range f.Effects() {
		if !e.Undoes && !e.Partial {
			ids = append(ids, e.Change.Fixes()...)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if !isDefect(id) {
			continue // many unrelated changes name one feature's id
		}
		whole, err := c.engine.Issue(id)
		if err != nil {
			return nil, err
		}
		for _, p := range whole.Parts {
			has := p.In(c.To)
			if p.Repo() == f.Parts[0].Repo() && has.Status == fix.Present && !p.In(c.From).Status.HasAny() {
				return has.Last.Change, nil
			}
		}
	}
	return nil, nil
}

// isDefect reports whether an id is a bug's or a vulnerability's.
func isDefect(id string) bool {
	kind := index.KindOfID(id)
	return kind.IsBug() || kind.IsVulnerability()
}
