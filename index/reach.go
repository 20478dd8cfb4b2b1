package index

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/dag"
)

// Presence is whether a release contains a commit.
type Presence uint8

// The kinds of presence. Where a release's images differ, the greatest holds.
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

	pins []*pin // those that descend from it
}

// Images returns the images of a release that contain the commit.
func (r *Reach) Images(release int) (names []string) {
	for _, p := range r.pins {
		if slices.Contains(p.releases, int32(release)) {
			names = append(names, strings.Split(p.images, imageSeparator)...)
		}
	}
	slices.Sort(names)
	return names
}

// Reach finds the releases that contain a commit, by ancestry alone, in every
// repository that holds it.
func (ix *Index) Reach(node Node) (*Reach, error) {
	h := ix.repos[node.repo-1]
	overview, err := ix.overview()
	if err != nil {
		return nil, err
	}
	r := &Reach{In: make([]Presence, len(ix.releases))}
	if err := r.add(h, node.n); err != nil {
		return nil, err
	}
	twins, err := ix.Twins(node)
	for i := 0; i < len(twins) && err == nil; i++ {
		err = r.add(ix.repos[twins[i].repo-1], twins[i].n)
	}
	own := overview.repos[node.repo-1]
	for i := 0; i < len(own.heirs) && err == nil; i++ {
		err = r.addHeir(ix.repos[own.heirs[i]], slices.Contains(own.kin, own.heirs[i]))
	}
	if err != nil {
		return nil, err
	}
	for _, release := range overview.sketchy {
		if r.In[release] == Unused {
			r.In[release] = Unknown
		}
	}
	if h.isStandIn(node.n) {
		return r, ix.ruleOutEarlier(r, node)
	}
	return r, nil
}

func (r *Reach) add(h *history, n int32) error {
	shape, err := h.shape()
	if err != nil {
		return err
	}
	pins, err := h.pins()
	if err != nil {
		return err
	}
	descends := shape.graph.Descendants(n)
	for i := range pins {
		p, presence := &pins[i], Absent
		if descends.Has(p.node) {
			presence, r.pins = Present, append(r.pins, p)
		} else if p.missing {
			presence = Unknown
		}
		for _, release := range p.releases {
			r.In[release] = max(r.In[release], presence)
		}
	}
	branches, err := h.branches()
	for i, branch := range branches {
		if descends.Has(shape.tips[i]) {
			r.Branches = append(r.Branches, branch)
		}
	}
	return err
}

// addHeir takes in the releases that build an image of the commit's repository
// from another. If that one is a gap it may have the commit, and if it shares
// the history it should. An unrelated history says nothing either way.
func (r *Reach) addHeir(h *history, isKin bool) error {
	pins, err := h.pins()
	for _, p := range pins {
		for _, release := range p.releases {
			switch {
			case r.In[release] != Unused:
			case p.missing:
				r.In[release] = Unknown
			case isKin:
				r.In[release] = Absent
			}
		}
	}
	return err
}

// Twins returns a commit's nodes in the other repositories that hold it.
func (ix *Index) Twins(node Node) (twins []Node, err error) {
	h := ix.repos[node.repo-1]
	kin, err := ix.kin(h)
	if len(kin) == 0 {
		return nil, err
	}
	hash, err := h.hashOf(node.n)
	for i := 0; i < len(kin) && err == nil; i++ {
		var n int32
		if n, err = kin[i].find(hash); n != dag.None {
			twins = append(twins, kin[i].node(n))
		}
	}
	return twins, err
}

// ruleOutEarlier uses what a published changelog says of an entry: the release
// that it starts from lacks it, and so do those before. Of any other release
// that is not known to have it, history cannot tell, for it has no commit.
func (ix *Index) ruleOutEarlier(r *Reach, node Node) error {
	change, err := ix.Change(node)
	if change == nil {
		return err
	}
	from := parseVersion(change.Published.From)
	for i, presence := range r.In {
		if presence == Absent || presence == Unknown {
			r.In[i] = Unknown
			if v := parseVersion(ix.releases[i].Version); v.stream.Product == from.stream.Product && v.compare(from) <= 0 {
				r.In[i] = Absent
			}
		}
	}
	return nil
}

// kin returns the other repositories that share commits with one.
func (ix *Index) kin(h *history) (kin []*history, err error) {
	overview, err := ix.overview()
	if err != nil {
		return nil, err
	}
	for _, i := range overview.repos[h.number-1].kin {
		kin = append(kin, ix.repos[i])
	}
	return kin, nil
}
