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
	engine := fix.New(ix, fix.TracksOf(ix, ""))
	repos, _, err := engine.ChangesOnlyIn(ctx, to, from)
	if err != nil {
		return nil, 0, err
	}
	named := bugsNamedBy(slices.Concat(repos...))
	outcomes, err := parallel.Map(ctx, named, func(bug Gain) (outcome, error) { return outcomeOf(engine, bug.ID, from, to) })
	if err != nil {
		return nil, 0, err
	}
	gained = []Gain{}
	for i, o := range outcomes {
		switch {
		case o.isGain():
			if named[i].Note, err = firstNoteOf(ix, o.bugs); err != nil {
				return nil, 0, err
			}
			gained = append(gained, named[i])
		case o.has:
			already++
		}
	}
	slices.SortStableFunc(gained, func(a, b Gain) int { return strings.Compare(a.Component, b.Component) })
	return gained, already, nil
}

// bugsNamedBy lists each bug once, with the first of some changes that names it.
func bugsNamedBy(changes []*index.Change) (named []Gain) {
	seen := map[string]bool{}
	for _, change := range changes {
		for _, id := range change.Fixes() {
			if isBug(id) && !seen[id] {
				seen[id], named = true, append(named, Gain{ID: id, Component: path.Base(change.Repo), Ref: refOf(change)})
			}
		}
	}
	return named
}

// An outcome is how the two ends of an upgrade stand to a bug's fix.
type outcome struct {
	had, has bool     // surely, and all of it
	disputed bool     // at the later end
	bugs     []string // its own id, and those that its fix has on other branches
}

func (o outcome) isGain() bool { return o.has && !o.had }

func outcomeOf(engine fix.Engine, bug string, from, to int) (outcome, error) {
	f, err := engine.Issue(bug)
	if err != nil {
		return outcome{}, err
	}
	now := f.In(to)
	return outcome{had: f.Status(from) == fix.Present, has: now.Status == fix.Present, disputed: now.Disputed, bugs: f.Bugs(bug)}, nil
}
