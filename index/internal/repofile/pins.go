package repofile

import (
	"slices"

	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// Resolve sets the node of each pin that releases name. It reports whether the
// derived file is current: it is not if they have a pin beside the branches, or a
// published range, that it was made without.
//
// resolved may hold pins that were resolved against this very derived file, which
// then need no lookup.
func (r *Reader) Resolve(inReleases streamfile.Repo, resolved []streamfile.Pin) (s Summary, current bool, err error) {
	if s, err = readDerived(r, summaryTable, 0); err != nil {
		return s, false, err
	}
	nodes := map[string]int32{}
	for _, p := range resolved {
		nodes[p.Commit] = p.Node
	}
	for _, standIn := range s.standIns {
		nodes[standIn.commit] = standIn.node
	}
	var offBranch []string
	var lookedUp []*streamfile.Pin
	for i := range inReleases.Pins {
		p := &inReleases.Pins[i]
		if _, known := nodes[p.Commit]; !known {
			if nodes[p.Commit], err = r.FindPinned(p.Commit); err != nil {
				return s, false, err
			}
			lookedUp = append(lookedUp, p)
		}
		p.Node = nodes[p.Commit]
		p.Missing = p.Node == dag.None || r.IsStandIn(p.Node)
		if _, wasOff := slices.BinarySearch(s.offBranch, p.Commit); wasOff {
			offBranch = append(offBranch, p.Commit)
		}
	}
	newlyOff, err := r.offBranch(lookedUp)
	samePins := slices.Equal(s.offBranch, sortedSet(append(offBranch, newlyOff...)))
	return s, samePins && s.published == checksumOf(inReleases.Published), err
}

// offBranch returns those of some pins' commits that no branch's first-parent line holds.
func (r *Reader) offBranch(pins []*streamfile.Pin) (commits []string, err error) {
	if len(pins) == 0 {
		return nil, nil
	}
	graph, err := r.Graph()
	if err != nil {
		return nil, err
	}
	onBranch := graph.FirstParents(graph.Tips...)
	for _, p := range pins {
		if !p.Missing && !onBranch[p.Node] {
			commits = append(commits, p.Commit)
		}
	}
	return commits, nil
}
