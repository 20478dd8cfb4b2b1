package index

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/release"
)

// Presence is whether a release contains a commit.
type Presence uint8

// The kinds of presence. Where a release's images differ, the greatest holds.
// They are never stored.
const (
	Unused  Presence = iota // the release has no image from the commit's repository
	Absent                  // none of its images descends from the commit
	Unknown                 // a gap hides whether one does
	Present                 // one of its images is pinned to a descendant of the commit
)

// Reach is where a commit has got to.
type Reach struct {
	In       []Presence   // by the position of the release
	Branches []git.Branch // those that contain it

	copies []descent // the commit, and its twins
}

// A descent tells which landmarks of a repository descend from one of its commits.
type descent struct {
	*landmarks
	trunk  *dag.Trunk
	commit int32
}

func (d descent) has(landmark int) bool { return d.trunk.Reached[landmark] >= d.commit }

// Images returns the images of a release that contain the commit.
func (r *Reach) Images(release int) (names []string) {
	for _, d := range r.copies {
		for _, pin := range d.pinsOf(release) {
			if d.has(int(pin)) {
				names = append(names, d.pins[pin].Images()...)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Reach finds the releases that contain a commit, by ancestry alone, in every
// repository that holds it.
func (ix *Index) Reach(node Node) (*Reach, error) {
	twins, err := ix.Twins(node)
	if err != nil {
		return nil, err
	}
	r := &Reach{}
	for _, n := range append([]Node{node}, twins...) {
		l, err := ix.repos[n.repo-1].landmarks()
		if err != nil {
			return nil, err
		}
		r.add(descent{l, l.trunkThrough(n.n), n.n})
	}
	for release, presence := range r.copies[0].elsewhere {
		r.In[release] = cmp.Or(r.In[release], presence)
	}
	if ix.repos[node.repo-1].IsStandIn(node.n) {
		return r, ix.ruleOutEarlier(r, node)
	}
	return r, nil
}

// add takes in the releases and branches of one repository that holds the commit.
func (r *Reach) add(d descent) {
	before := r.In
	r.In, r.copies = slices.Clone(d.unreached), append(r.copies, d)
	for release, presence := range before {
		r.In[release] = max(r.In[release], presence)
	}
	for i := range d.pins {
		if d.has(i) {
			raise(r.In, &d.pins[i], Present)
		}
	}
	for i, branch := range d.branches {
		if d.has(len(d.pins) + i) {
			r.Branches = append(r.Branches, branch)
		}
	}
}

// Twins returns a commit's nodes in the other repositories that hold it.
func (ix *Index) Twins(node Node) (twins []Node, err error) {
	h, err := ix.historyOf(node)
	if err != nil {
		return nil, err
	}
	related, err := ix.related(h)
	if len(related) == 0 {
		return nil, err
	}
	hash, err := h.HashOf(node.n)
	if err != nil {
		return nil, err
	}
	for _, other := range related {
		if n, err := other.Find(hash); err != nil {
			return nil, err
		} else if n != dag.None {
			twins = append(twins, other.node(n))
		}
	}
	return twins, nil
}

// ruleOutEarlier uses what a published changelog says of an entry: the release
// that it starts from lacks it, and so do those before. Of any other release
// that is not known to have it, history cannot tell, for it has no commit.
func (ix *Index) ruleOutEarlier(r *Reach, node Node) error {
	change, err := ix.Change(node)
	if change == nil {
		return err
	}
	from := change.Published.From
	for i, presence := range r.In {
		if presence != Absent && presence != Unknown {
			continue
		}
		r.In[i] = Unknown
		version := ix.Releases()[i].Version
		if release.StreamOf(version).Product == release.StreamOf(from).Product && release.CompareVersions(version, from) <= 0 {
			r.In[i] = Absent
		}
	}
	return nil
}

// related returns the other repositories that share commits with one.
func (ix *Index) related(h *history) (related []*history, err error) {
	overview, err := ix.catalog.Overview()
	if err != nil {
		return nil, err
	}
	for _, i := range overview.Repos[h.number-1].Related {
		related = append(related, ix.repos[i])
	}
	return related, nil
}
