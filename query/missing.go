package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
)

// MissingOptions are the settings of [Missing].
type MissingOptions struct {
	Arch string // chooses among releases of one version
}

// Losses is the answer of [Missing]. Its lists go by repository, newest first.
type Losses struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Fixes are in FROM and not in TO, and are or stem from changes on a newer branch.
	Fixes []Loss `json:"fixes"`
	// Unmatched are in FROM and have no known counterpart. They may be meant
	// for its branch alone, or have reached TO in a form that left no link.
	Unmatched []Loss `json:"unmatched"`
	// Reverted are in both by ancestry, and undone in TO.
	Reverted []Loss `json:"reverted"`
	// NotCompared are the repositories that FROM has images from and TO has not.
	NotCompared []string `json:"notCompared,omitempty"`
	Gaps        []Gap    `json:"gaps,omitempty"`
}

// Loss is a change that an upgrade would lose.
type Loss struct {
	Ref
	Issues    []string  `json:"issues"`
	Merged    time.Time `json:"merged,omitzero"`
	Status    Standing  `json:"status"`              // in TO: absent, partial or reverted
	ArrivesIn string    `json:"arrivesIn,omitempty"` // the first later release of TO's stream that has it
	Routine   bool      `json:"routine,omitempty"`   // it is a robot's, or only follows a dependency
}

// Missing lists the fixes in one release that another has neither by ancestry
// nor through a linked change. It is the check before an upgrade.
func Missing(ctx context.Context, ix *index.Index, from, to string, o MissingOptions) (*Losses, error) {
	if from == "" {
		return nil, fmt.Errorf("an empty name for FROM is %w", ErrInvalid)
	}
	start, end, err := findPair(ix, from, to, o.Arch)
	if err != nil {
		return nil, err
	}
	all, err := tracksOf(ix, "")
	if err != nil {
		return nil, err
	}
	m := &missing{ix: ix, from: start, to: end, track: all.of(end), listed: map[string]bool{}}
	m.Losses = Losses{From: ix.Releases()[start].Version, To: ix.Releases()[end].Version, Fixes: []Loss{}, Unmatched: []Loss{}, Reverted: []Loss{}}
	for _, side := range []struct {
		in, notIn int
		weigh     func(*tracer, index.Node) error
	}{{start, end, m.weighLost}, {end, start, m.weighGained}} {
		repos, err := ix.Only(side.in, side.notIn)
		for i := 0; i < len(repos) && err == nil; i++ {
			err = m.compare(ctx, repos[i], side.notIn, side.weigh)
		}
		if err != nil {
			return nil, err
		}
	}
	holes, err := holesOf(ix)
	m.Gaps = holes.gaps(ix, func(repo string, release int) bool {
		// A later release that is a gap may be where a fix arrives.
		awaited := release > end && slices.Contains(m.track.releases, release) &&
			slices.ContainsFunc(m.Fixes, func(l Loss) bool { return l.ArrivesIn == "" && l.Repo == repoURL(repo) })
		return start != end && (release == start || release == end || awaited)
	})
	return &m.Losses, err
}

type missing struct {
	Losses
	ix       *index.Index
	from, to int
	track    track           // of to
	listed   map[string]bool // commits
}

// compare weighs one repository's changes, if the other release has it at all.
func (m *missing) compare(ctx context.Context, nodes []index.Node, other int, weigh func(*tracer, index.Node) error) error {
	t := newTracer(m.ix)
	oldest, err := t.reach(nodes[0])
	if err != nil || oldest.In[other] == index.Unknown {
		return err // it is among the gaps
	}
	if oldest.In[other] == index.Unused {
		change, err := t.change(nodes[0])
		if err == nil && other == m.to {
			m.NotCompared = append(m.NotCompared, repoURL(change.Repo))
		}
		return err
	}
	for _, node := range slices.Backward(nodes) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := weigh(t, node); err != nil {
			return err
		}
		clear(t.reaches) // each is as long as the list of releases
	}
	return nil
}

// weighLost lists a change that only FROM has, unless TO has a counterpart.
func (m *missing) weighLost(t *tracer, node index.Node) error {
	f, err := t.located(node, index.Node{})
	if err != nil {
		return err
	}
	change := t.changes[node]
	had, has := f.in(m.from), f.in(m.to)
	lost := (had == Present || had == Partial) && had != has && has != Present && has != Unknown && !m.isListed(refOf(change))
	if lost && change.Revert { // it is no loss if TO never had what it takes out
		lost, err = m.hasTargetOf(t, change)
	}
	if !lost {
		return err
	}
	switch loss := m.lossOf(refOf(change), change, f); {
	case change.Branch.Default || loss.ArrivesIn != "" || slices.ContainsFunc(change.Links, func(l index.Link) bool { return !l.Revert && l.By == node }):
		m.Fixes = append(m.Fixes, loss)
	default:
		m.Unmatched = append(m.Unmatched, loss)
	}
	return err
}

// hasTargetOf reports whether TO may have what a revert undoes.
func (m *missing) hasTargetOf(t *tracer, revert *index.Change) (bool, error) {
	linked := false
	for _, link := range revert.Links {
		if link.Revert && link.By == revert.Node {
			f, err := t.located(link.Of, index.Node{})
			if linked = true; err != nil || f.in(m.to) != Absent {
				return true, err
			}
		}
	}
	return !linked, nil
}

// isListed reports whether a commit is a loss already, as one that several repositories hold may be.
func (m *missing) isListed(ref Ref) bool { return ref.Commit != "" && m.listed[ref.Commit] }

// lossOf describes the loss of a change, or of one commit of it.
func (m *missing) lossOf(ref Ref, change *index.Change, f fix) Loss {
	loss := Loss{Ref: ref, Issues: issuesOf(change), Merged: change.Merged, Status: cmp.Or(f.in(m.to), Absent), Routine: change.Routine}
	if first := arrival(m.ix, m.track, f.in); first > m.to {
		loss.ArrivesIn = m.ix.Releases()[first].Version
	}
	m.listed[ref.Commit] = true
	return loss
}
