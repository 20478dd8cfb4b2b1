package index

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/streamfile"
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
	In       []Presence // by the position of the release
	Branches []Branch   // those that contain it

	pins []*streamfile.Pin // those that descend from it
}

// Images returns the images of a release that contain the commit.
func (r *Reach) Images(release int) (names []string) {
	for _, p := range r.pins {
		if slices.Contains(p.Releases, int32(release)) {
			names = append(names, p.Images()...)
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
	overview, err := ix.catalog.Overview()
	if err != nil {
		return nil, err
	}
	r := &Reach{In: make([]Presence, len(ix.Releases()))}
	for _, n := range append([]Node{node}, twins...) {
		if err := r.add(ix.repos[n.repo-1], n.n, overview.Unsourced); err != nil {
			return nil, err
		}
	}
	own := overview.Repos[node.repo-1]
	for _, other := range own.Alternates {
		if err := r.addAlternate(ix.repos[other], slices.Contains(own.Related, other)); err != nil {
			return nil, err
		}
	}
	for _, release := range overview.Incomplete {
		if r.In[release] == Unused {
			r.In[release] = Unknown
		}
	}
	if ix.repos[node.repo-1].IsStandIn(node.n) {
		return r, ix.ruleOutEarlier(r, node)
	}
	return r, nil
}

// add takes in the releases and branches of one repository that holds the commit.
func (r *Reach) add(h *history, n int32, unsourced []streamfile.Pin) error {
	graph, err1 := h.Graph()
	pins, err2 := h.pins()
	branches, err3 := h.Branches()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	descends := graph.Descendants(n)
	for i := range pins {
		switch p := &pins[i]; {
		case descends.Has(p.Node):
			r.mark(p, Present)
		case p.Missing:
			r.mark(p, Unknown)
		default:
			r.mark(p, Absent)
		}
	}
	// An image that names no source may yet be built from a commit of this repository.
	for i := range unsourced {
		if pinned, err := h.FindPinned(unsourced[i].Commit); err != nil {
			return err
		} else if descends.Has(pinned) {
			r.mark(&unsourced[i], Present)
		}
	}
	for i, branch := range branches {
		if descends.Has(graph.Tips[i]) {
			r.Branches = append(r.Branches, branch)
		}
	}
	return nil
}

func (r *Reach) mark(p *streamfile.Pin, presence Presence) {
	if presence == Present {
		r.pins = append(r.pins, p)
	}
	for _, release := range p.Releases {
		r.In[release] = max(r.In[release], presence)
	}
}

// addAlternate takes in the releases that build an image of the commit's repository
// from another. If that one is a gap it may have the commit, and if it shares the
// history it should. An unrelated history says nothing either way.
func (r *Reach) addAlternate(h *history, related bool) error {
	pins, err := h.pins()
	for _, p := range pins {
		for _, release := range p.Releases {
			switch {
			case r.In[release] != Unused:
			case p.Missing:
				r.In[release] = Unknown
			case related:
				r.In[release] = Absent
			}
		}
	}
	return err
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
		if StreamOf(version).Product == StreamOf(from).Product && CompareVersions(version, from) <= 0 {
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
