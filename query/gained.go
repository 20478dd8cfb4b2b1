package query

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// Gain is a bug that an upgrade fixes, with the first change that names it.
type Gain struct {
	ID        string `json:"id"`
	Component string `json:"component"` // the last part of the repository's name
	Ref
	Note *Note `json:"note,omitempty"` // what the release notes say of it
}

// gains lists the bugs of which [Which] says that one release has the fix and an
// earlier one has not. It also counts those that both have, by different changes.
func gains(ctx context.Context, ix *index.Index, from, to int) (gained []Gain, already int, err error) {
	n, err := newNews(ctx, ix, from, to)
	if err != nil {
		return nil, 0, err
	}
	named := bugsNamedBy(n.changes)
	outcomes, err := parallel.Map(ctx, named, func(bug Gain) (outcome, error) { return n.judgeBug(bug.ID) })
	if err != nil {
		return nil, 0, err
	}
	gained = []Gain{}
	for i, o := range outcomes {
		switch {
		case o.has != fix.Present:
		case o.had == fix.Present:
			already++
		default:
			gained = append(gained, named[i])
		}
	}
	slices.SortStableFunc(gained, func(a, b Gain) int { return strings.Compare(a.Component, b.Component) })
	return gained, already, describeGains(ctx, ix, gained)
}

// bugsNamedBy lists each bug once, with the first of some changes that names it.
func bugsNamedBy(changes []*index.Change) (named []Gain) {
	seen := map[string]bool{}
	for _, change := range changes {
		for _, id := range issuesOf(change) {
			if isBug(id) && !seen[id] {
				seen[id], named = true, append(named, Gain{ID: id, Component: path.Base(change.Repo), Ref: refOf(change)})
			}
		}
	}
	return named
}

func describeGains(ctx context.Context, ix *index.Index, gained []Gain) error {
	var bugs []string
	for _, gain := range gained {
		bugs = append(bugs, gain.ID)
	}
	described, err := describe(ctx, ix, bugs)
	for i, gain := range gained {
		gained[i].Note = described[gain.ID]
	}
	return err
}

// An outcome is how the two releases stand to a fix.
type outcome struct{ had, has fix.Status }

// judgeBug gives the outcome of a bug's fix. Of most bugs, every change is plainly
// new or plainly backported, which leaves the engine nothing to weigh.
func (n *news) judgeBug(id string) (outcome, error) {
	naming, err := n.ix.Naming(id)
	if err != nil {
		return outcome{}, err
	}
	all := func(holds func(*index.Change) bool) bool {
		return !slices.ContainsFunc(naming, func(c *index.Change) bool { return !holds(c) })
	}
	switch {
	case all(n.plainlyNew):
		return outcome{fix.Absent, fix.Present}, nil
	case all(n.plainlyBackported):
		return outcome{fix.Present, fix.Present}, nil
	}
	f, err := n.engine.Issue(id)
	if err != nil {
		return outcome{}, err
	}
	return outcome{f.Status(n.from), f.Status(n.to)}, nil
}
