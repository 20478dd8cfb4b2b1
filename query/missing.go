package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/losses"
	"github.com/reldex/reldex/query/internal/naming"
)

// MissingOptions are the settings of [Missing].
type MissingOptions struct {
	Arch string // chooses among releases of one version
	// Images keeps only the repositories that the images with these names or patterns have been built from.
	Images []string
	// Backports lists the fixes of bugs and vulnerabilities that the newer of the two
	// releases has, and the older has not been given. They may be named in either order.
	Backports bool
}

// Losses is the answer of [Missing]. Its lists go by repository, newest first.
type Losses struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Reversed is set if To is older than From, unless Backports is.
	Reversed bool `json:"reversed,omitempty"`
	// Backports and Images are as they were asked for.
	Backports bool     `json:"backports,omitempty"`
	Images    []string `json:"images,omitempty"`
	// Fixes are in FROM. There is good evidence that TO needs them, and they never arrived.
	Fixes []Loss `json:"fixes"`
	// Unmatched are in FROM and have no known counterpart for TO. They may be meant
	// for older branches alone, or have reached TO in a form that left no link.
	Unmatched []Loss `json:"unmatched"`
	// Reverted are in FROM, and were taken out of TO on purpose. Each has its Revert.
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
	Awaited   bool      `json:"awaited,omitempty"`   // it is merged for TO's stream, though perhaps in no release yet
	Backport  bool      `json:"backport,omitempty"`  // FROM got it on a release branch, and not from the default branch
	Routine   bool      `json:"routine,omitempty"`   // it is a robot's, or only follows a dependency
	Note      string    `json:"note,omitempty"`      // why it is uncertain
	Disputed  bool      `json:"disputed,omitempty"`  // the evidence on its bug disagrees
	Revert    *Revert   `json:"revert,omitempty"`    // that took it out of TO
}

// Revert is a change that takes a fix out.
type Revert struct {
	Ref
	// Reason is what its commit message says, beside the words that git writes into every revert.
	Reason string `json:"reason,omitempty"`
	// Since is the first release of the stream that has it.
	Since string `json:"since,omitempty"`
}

// Missing lists the fixes in one release that another has neither by ancestry
// nor through a linked change. It is the check before an upgrade.
func Missing(ctx context.Context, ix *index.Index, from, to string, o MissingOptions) (*Losses, error) {
	if from == "" {
		return nil, fmt.Errorf("an empty name for FROM is %w", ErrInvalid)
	}
	q, err := questionOfLosses(ix, from, to, o)
	if err != nil {
		return nil, err
	}
	found, err := losses.Find(ctx, ix, q)
	if err != nil {
		return nil, err
	}
	l := &Losses{
		From: versionOf(ix, q.From), To: versionOf(ix, q.To), Backports: o.Backports, Images: o.Images,
		Fixes: []Loss{}, Unmatched: []Loss{}, Reverted: []Loss{}, Uncertain: []Loss{}, Housekeeping: []Loss{},
	}
	l.Reversed = !o.Backports && Reversal(l.From, l.To) != ""
	lists := map[losses.Kind]*[]Loss{
		losses.Lacking: &l.Fixes, losses.Unmatched: &l.Unmatched, losses.Reverted: &l.Reverted,
		losses.Uncertain: &l.Uncertain, losses.Housekeeping: &l.Housekeeping,
	}
	guide := advice.New(ix, fix.TracksOf(ix, ""), q.To)
	for _, loss := range found.Losses {
		advised, err := guide.First(loss.Later)
		if err != nil {
			return nil, err
		}
		*lists[loss.Kind] = append(*lists[loss.Kind], lossOf(ix, loss, advised.Take))
	}
	for _, repo := range found.NotCompared {
		l.NotCompared = append(l.NotCompared, repoURL(repo))
	}
	incomplete, err := incompleteRepos(ix)
	if q.From != q.To {
		l.Gaps = incomplete.gaps(ix, found.GapMatters)
	}
	return l, err
}

func questionOfLosses(ix *index.Index, from, to string, o MissingOptions) (q losses.Question, err error) {
	if q.From, q.To, err = naming.FindPair(ix, from, to, o.Arch); err != nil {
		return q, err
	}
	q.Backports = o.Backports
	if o.Backports && release.CompareVersions(versionOf(ix, q.From), versionOf(ix, q.To)) < 0 {
		q.From, q.To = q.To, q.From
	}
	isChosen, err := naming.IndexedImages(ix, o.Images)
	if isChosen == nil {
		return q, err
	}
	repos, err := ix.Repos()
	q.Repos = func(name string) bool {
		return slices.ContainsFunc(repos, func(r index.Repo) bool { return r.Name == name && slices.ContainsFunc(r.Images, isChosen) })
	}
	return q, err
}

func lossOf(ix *index.Index, l losses.Loss, take int) Loss {
	loss := Loss{
		Ref: refOf(l.Change), Issues: l.Change.Fixes(), Merged: l.Change.Merged, Routine: l.Change.Routine,
		Backport: l.Change.Branch.Name != "" && !l.Change.Branch.Default,
		Status:   Standing(l.In.Status), ArrivesIn: versionOf(ix, take), Awaited: len(l.In.Awaited) > 0,
		Note: l.Doubt, Disputed: l.Disputed,
	}
	if r := l.Revert; r != nil {
		loss.Revert = &Revert{Ref: refOf(r.Change), Reason: r.Reason, Since: versionOf(ix, r.Since)}
	}
	return loss
}
