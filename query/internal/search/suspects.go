package search

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// An Update is the step from a release that worked to one that does not. What it brought is suspect.
// The methods of a nil one rule nothing out.
type Update struct {
	from, to int
	// related, unless it is nil, has every change that can belong to a fix which the update brought.
	related map[index.Node]bool
}

// NewUpdate finds the changes that only the later release has, with all that links or bugs join to
// them. That spares the search of a narrow update from tracing every match in the index. In a
// wide one, hits come soon enough.
func NewUpdate(ix *index.Index, from, to int) (*Update, error) {
	const wide = 2000
	u := &Update{from: from, to: to}
	repos, err := ix.Only(to, from)
	queue := slices.Concat(repos...)
	if err != nil || len(queue) > wide {
		return u, err
	}
	for u.related = map[index.Node]bool{}; len(queue) > 0; queue = queue[1:] {
		if u.related[queue[0]] {
			continue
		}
		u.related[queue[0]] = true
		joined, err := joinedTo(ix, queue[0])
		if err != nil {
			return nil, err
		}
		queue = append(queue, joined...)
	}
	return u, nil
}

// joinedTo returns the changes that are linked to one, or name one of its bugs.
func joinedTo(ix *index.Index, node index.Node) (joined []index.Node, err error) {
	change, err := ix.Change(node)
	if err != nil {
		return nil, err
	}
	for _, link := range change.Links {
		joined = append(joined, link.By, link.Of)
	}
	for _, id := range change.Fixes() {
		if !index.KindOfID(id).IsBug() {
			continue
		}
		others, err := ix.Naming(id)
		if err != nil {
			return nil, err
		}
		for _, other := range others {
			joined = append(joined, other.Node)
		}
	}
	return joined, nil
}

func (u *Update) isNarrow() bool { return u != nil && u.related != nil }

func (u *Update) mayBring(change index.Node) bool { return !u.isNarrow() || u.related[change] }

// brought returns the change by which the update brought a fix, or some of it, or else nil.
// It did not if the earlier release has a backport, or the later one has a revert.
func (u *Update) brought(f *fix.Fix) *index.Change {
	if u == nil {
		return nil
	}
	for _, e := range f.Effects() {
		isNew := e.Reach.In[u.to] == index.Present && e.Reach.In[u.from] != index.Present
		if isNew && !e.Undoes && f.ByHistory(u.to).HasAny() && f.ByHistory(u.from) != fix.Present {
			return e.Change
		}
	}
	return nil
}

// A Mend is a later change that speaks against a suspect: it reverts it, or names it as the cause of a fault.
type Mend struct {
	Change *index.Change
	// Blame is the sentence that names the suspect. It is empty for a revert.
	Blame string
	// Restored is set on a revert that was undone in its turn.
	Restored bool
	// Judge finds a release Present if it is mended.
	Judge fix.Judge
}

// Mends returns what speaks against a hit, if the filter has an update.
func (s *Search) Mends(hit *Hit) (mends []Mend, err error) {
	u := s.filter.Update
	if u == nil {
		return nil, nil
	}
	var own []*index.Change
	known := map[changeKey]bool{}
	for _, e := range hit.Own.Effects() {
		known[keyOf(e.Change)] = true
		if !e.Undoes && !hit.IsOneCommit() {
			own = append(own, e.Change)
		}
	}
	if revert, found := u.laterRevert(hit.Own); found {
		mends = append(mends, revert)
	}
	blames, err := s.words.Blames(own)
	if err != nil {
		return nil, err
	}
	for _, blame := range blames {
		f, err := s.engine.Commit(blame.Commit)
		if err != nil {
			return nil, err
		}
		if len(f.Starts) == 0 || known[keyOf(f.Starts[0].Change)] {
			continue
		}
		for _, e := range f.Effects() { // its backports say the same
			known[keyOf(e.Change)] = true
		}
		mends = append(mends, Mend{Change: f.Starts[0].Change, Blame: blame.Sentence, Judge: f.Judge()})
	}
	return mends, nil
}

// laterRevert returns a revert that the later release lacks: that of its own stream, if there is one.
func (u *Update) laterRevert(f *fix.Fix) (_ Mend, found bool) {
	effects := f.Effects()
	reverts := slices.DeleteFunc(slices.Clone(effects), func(e *fix.Effect) bool { return !e.Undoes || e.Reach.In[u.to] == index.Present })
	if len(reverts) == 0 {
		return Mend{}, false
	}
	stream := f.Tracks.Of(u.to).Stream
	revert := reverts[max(0, slices.IndexFunc(reverts, func(e *fix.Effect) bool { return e.Change.Branch.Serves(stream) }))]
	return Mend{
		Change:   revert.Change,
		Restored: slices.ContainsFunc(effects, func(e *fix.Effect) bool { return e.Restores() == revert }),
		Judge: func(_ *fix.Track, release int) fix.Status {
			if f.ByHistory(release) == fix.Reverted {
				return fix.Present
			}
			return fix.Absent
		},
	}, true
}
