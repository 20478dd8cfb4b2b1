package plan

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// A Gain is a bug that an upgrade fixes.
type Gain struct {
	ID     string
	Change *index.Change // the first that names it
	Outcome
}

// Gains lists the bugs whose fixes one release has and an earlier one has not. It also
// counts those that both have, by different changes.
func Gains(ctx context.Context, ix *index.Index, from, to int) (gained []Gain, already int, err error) {
	engine := fix.New(ix, fix.TracksOf(ix, ""))
	repos, _, err := engine.ChangesOnlyIn(ctx, to, from)
	if err != nil {
		return nil, 0, err
	}
	named, err := parallel.Map(ctx, bugsNamedBy(slices.Concat(repos...)), func(bug Gain) (_ Gain, err error) {
		bug.Outcome, err = OutcomeOf(engine, bug.ID, from, to)
		return bug, err
	})
	for _, bug := range named {
		switch {
		case bug.IsGain():
			gained = append(gained, bug)
		case bug.has:
			already++
		}
	}
	return gained, already, err
}

// bugsNamedBy lists each bug once, with the first of some changes that names it.
func bugsNamedBy(changes []*index.Change) (named []Gain) {
	seen := map[string]bool{}
	for _, change := range changes {
		for _, id := range change.Fixes() {
			if index.KindOfID(id).IsBug() && !seen[id] {
				seen[id], named = true, append(named, Gain{ID: id, Change: change})
			}
		}
	}
	return named
}

// An Outcome is how the two ends of an upgrade stand to a bug's fix.
type Outcome struct {
	Disputed bool     // at the later end
	Bugs     []string // its own id, and those that its fix has on other branches

	had, has bool // surely, and all of it
}

// IsGain reports whether only the later end has the fix.
func (o Outcome) IsGain() bool { return o.has && !o.had }

// OutcomeOf judges a bug at the two ends of an upgrade.
func OutcomeOf(engine fix.Engine, bug string, from, to int) (Outcome, error) {
	f, err := engine.Issue(bug)
	if err != nil {
		return Outcome{}, err
	}
	now := f.In(to)
	return Outcome{had: f.Status(from) == fix.Present, has: now.Status == fix.Present, Disputed: now.Disputed, Bugs: f.Bugs(bug)}, nil
}
