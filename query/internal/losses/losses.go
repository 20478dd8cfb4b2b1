// Package losses finds the fixes that one release has and another lacks.
//
// There are two ways to lose a fix. The change may be one that only FROM has
// (lacking.go), or TO may have a revert that FROM has not (reverted.go). Either
// is then checked against all else that is known of its bugs (doubts.go).
package losses

import (
	"context"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

// A Question compares two releases, which are given by their positions.
type Question struct {
	From, To int
	// Repos chooses the repositories to compare, by name. Nil chooses all.
	Repos func(name string) bool
	// Backports asks only for the fixes of bugs and vulnerabilities that TO has not been given.
	Backports bool
}

// Kind is what it means that TO lacks a change.
type Kind int

// The kinds of loss.
const (
	Lacking      Kind = iota // TO needs it, and never got it
	Reverted                 // TO had it, and a revert took it out
	Uncertain                // TO has some of it, or perhaps another form of it
	Unmatched                // it may be meant for FROM's branch alone
	Housekeeping             // TO lacks it, but it mends nothing that ships
)

// A Loss is a change that FROM has, and TO has not.
type Loss struct {
	Change *index.Change
	Kind   Kind
	In     fix.Finding // how TO stands to the change
	Later  []int       // the later releases that have it, nearest first
	// Revert is the change that took it out of TO, if one did.
	Revert *Revert
	// Doubt says why it is Uncertain. Disputed is set if that is for the vendor's word on its bug.
	Doubt    string
	Disputed bool
}

// Found is the answer to a [Question].
type Found struct {
	Losses []Loss // by repository, newest first
	// NotCompared are the repositories that FROM has images from and TO has not.
	NotCompared []string

	question Question
	track    *fix.Track // TO's
}

// GapMatters reports whether a gap in a repository's history, at some release, may hide a loss or
// the release in which a lost fix arrives. The repository is "" for a gap that may be in any.
func (f *Found) GapMatters(repo string, release int) bool {
	q := f.question
	if repo != "" && !q.Repos(repo) {
		return false
	}
	if release == q.From || release == q.To {
		return true
	}
	mayArriveThere := func(l Loss) bool {
		arrivesOnTrack := len(l.Later) > 0 && slices.Contains(f.track.Releases, l.Later[0])
		return l.Kind == Lacking && l.Change.Repo == repo && !arrivesOnTrack
	}
	return release > q.To && slices.Contains(f.track.Releases, release) && slices.ContainsFunc(f.Losses, mayArriveThere)
}

// Find compares two releases.
func Find(ctx context.Context, ix *index.Index, q Question) (*Found, error) {
	c := &comparison{Question: q, ix: ix, engine: fix.New(ix, fix.TracksOf(ix, "")), listed: map[changeKey]bool{}}
	if c.Repos == nil {
		c.Repos = func(string) bool { return true }
	}
	if err := c.listLacking(ctx); err != nil {
		return nil, err
	}
	if !q.Backports {
		if err := c.listReverted(ctx); err != nil {
			return nil, err
		}
	}
	c.question, c.track = c.Question, c.engine.Tracks.Of(q.To)
	var err error
	c.Losses, err = parallel.Map(ctx, c.Losses, c.checkAgainstBugs)
	return &c.Found, err
}

type comparison struct {
	Question
	Found
	ix     *index.Index
	engine fix.Engine
	listed map[changeKey]bool
}

// A changeKey is equal for one change in all the repositories that hold it.
type changeKey struct {
	commit    git.Hash
	published index.Node // if it has no commit
}

func keyOf(change *index.Change) changeKey {
	if change.Commit == (git.Hash{}) {
		return changeKey{published: change.Node}
	}
	return changeKey{commit: change.Commit}
}

// add lists a loss, unless another repository that holds the same change has had it listed.
func (c *comparison) add(loss Loss) {
	if key := keyOf(loss.Change); !c.listed[key] {
		c.listed[key], c.Losses = true, append(c.Losses, loss)
	}
}

// changesOnlyIn lists the chosen changes that one release has and another has not, newest
// first in each repository. It also names the repositories that the other does not use.
func (c *comparison) changesOnlyIn(ctx context.Context, release, other int) (changes []*index.Change, unused []string, err error) {
	repos, unused, err := c.engine.ChangesOnlyIn(ctx, release, other)
	for _, own := range repos {
		if len(own) > 0 && c.Repos(own[0].Repo) {
			slices.Reverse(own)
			changes = append(changes, own...)
		}
	}
	return changes, slices.DeleteFunc(unused, func(repo string) bool { return !c.Repos(repo) }), err
}

// lossOf describes the loss of a change, given its fix.
func (c *comparison) lossOf(change *index.Change, f *fix.Fix) (loss Loss, err error) {
	loss = Loss{Change: change, In: f.In(c.To), Later: f.Tracks.LaterWithFix(c.To, f.Judge())}
	i := slices.IndexFunc(loss.In.Changes, func(e *fix.Effect) bool { return e.Undoes })
	if i < 0 {
		return loss, nil
	}
	loss.Kind = Reverted
	loss.Revert, err = c.describeRevert(loss.In.Changes[i])
	if revert := loss.In.Changes[i]; revert.Change.Merged.Before(change.Merged) && revert.RestsOnGuess() {
		// What was reverted may only be an earlier change with the same title.
		loss.doubt("only a change like it was reverted, by " + fix.Name(revert.Change) + ", before this one was merged")
		loss.Revert = nil
	}
	return loss, err
}

func (l *Loss) doubt(why string) { l.Kind, l.Doubt = Uncertain, why }
