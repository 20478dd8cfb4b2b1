package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// MissingOptions are the settings of [Missing].
type MissingOptions struct {
	Arch string // chooses among releases of one version
}

// Losses is the answer of [Missing]. Its lists go by repository, newest first.
type Losses struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Reversed is set if To is older than From.
	Reversed bool `json:"reversed,omitempty"`
	// Fixes are in FROM, and there is good evidence that TO needs them and lacks them.
	Fixes []Loss `json:"fixes"`
	// Unmatched are in FROM and have no known counterpart for TO. They may be meant
	// for older branches alone, or have reached TO in a form that left no link.
	Unmatched []Loss `json:"unmatched"`
	// Reverted are in both by ancestry, and undone in TO.
	Reverted []Loss `json:"reverted"`
	// Uncertain are in TO in part, or perhaps in another form. Each has a Note that says why.
	Uncertain []Loss `json:"uncertain"`
	// Housekeeping would be among Fixes, but is for tests, documentation, owners or builds.
	Housekeeping []Loss `json:"housekeeping"`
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
	ArrivesIn string    `json:"arrivesIn,omitempty"` // the release to take for it, as in [In]; it may be of a later stream than TO
	Routine   bool      `json:"routine,omitempty"`   // it is a robot's, or only follows a dependency
	Note      string    `json:"note,omitempty"`      // why it is uncertain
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
	m := &missing{ix: ix, engine: fix.New(ix, fix.TracksOf(ix, "")), from: start, to: end, listed: map[Ref]bool{}}
	m.Losses = Losses{
		From: versionOf(ix, start), To: versionOf(ix, end),
		Fixes: []Loss{}, Unmatched: []Loss{}, Reverted: []Loss{}, Uncertain: []Loss{}, Housekeeping: []Loss{},
	}
	m.Reversed = Reversal(m.From, m.To) != ""
	if err := m.listLost(ctx); err != nil {
		return nil, err
	}
	if err := m.listUndone(ctx); err != nil {
		return nil, err
	}
	holes, err := holesOf(ix)
	if start != end {
		m.Gaps = holes.gaps(ix, m.gapMatters)
	}
	return &m.Losses, err
}

type missing struct {
	Losses
	ix       *index.Index
	engine   fix.Engine
	from, to int
	listed   map[Ref]bool // by [identity]
}

// gapMatters reports whether a gap may hide a loss, or the release in which a lost fix arrives.
func (m *missing) gapMatters(repo string, release int) bool {
	if release == m.from || release == m.to {
		return true
	}
	own := m.engine.Tracks.Of(m.to)
	return release > m.to && slices.Contains(own.Releases, release) && slices.ContainsFunc(m.Fixes, func(l Loss) bool {
		return l.Repo == repoURL(repo) && index.StreamOf(l.ArrivesIn) != own.Stream
	})
}

// A weighedLoss is a loss, with the list that it belongs in.
type weighedLoss struct {
	Loss
	identity Ref
	list     *[]Loss
}

// lossOf describes the loss of a change.
func (m *missing) lossOf(change *index.Change, f *fix.Fix, list *[]Loss) *weighedLoss {
	return &weighedLoss{identity: identity(change), list: list, Loss: Loss{
		Ref: refOf(change), Issues: issuesOf(change), Merged: change.Merged, Routine: change.Routine,
		Status: Standing(f.Status(m.to)), ArrivesIn: versionOf(m.ix, f.Take(m.to)),
	}}
}

// add lists a loss, unless another repository that holds the same change has had it listed.
func (m *missing) add(loss *weighedLoss) {
	if !m.listed[loss.identity] {
		m.listed[loss.identity], *loss.list = true, append(*loss.list, loss.Loss)
	}
}
