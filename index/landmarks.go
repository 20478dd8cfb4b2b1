package index

import (
	"cmp"
	"slices"
	"sync"

	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/internal/catalog"
	"github.com/reldex/reldex/index/internal/dag"
	"github.com/reldex/reldex/index/internal/repofile"
	"github.com/reldex/reldex/index/internal/streamfile"
)

// landmarks are the commits of one repository that answers speak of: its pins and
// its branches' tips. They are safe for concurrent use.
type landmarks struct {
	graph    repofile.Graph
	pins     []streamfile.Pin // with those of images that name no source, but have a commit here
	branches []git.Branch
	nodes    []int32 // of the pins, and then of the branches

	// unreached is how each release stands to a commit that none of its pins here descends from.
	unreached []Presence
	// elsewhere is how a release stands that has no pin here. It is nil if all such are Unused.
	elsewhere []Presence
	// pinsOf returns the positions in pins of one release's.
	pinsOf func(release int) []int32

	mu     sync.Mutex
	trunks []*dag.Trunk   // those that were asked for so far
	asked  map[int32]bool // the branches that they lie on, by their first commits
}

func (ix *Index) readLandmarks(h *history) (*landmarks, error) {
	graph, err1 := h.Graph()
	pins, err2 := h.pins()
	branches, err3 := h.Branches()
	overview, err4 := ix.catalog.Overview()
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	l := &landmarks{graph: graph, pins: slices.Clip(pins), branches: branches, asked: map[int32]bool{}, unreached: make([]Presence, len(ix.Releases()))}
	for i := range pins {
		presence := Absent
		if pins[i].Missing {
			presence = Unknown
		}
		raise(l.unreached, &pins[i], presence)
	}
	var err error
	for _, p := range overview.Unsourced {
		if p.Node, err = h.FindPinned(p.Commit); err != nil {
			return nil, err
		} else if p.Node != dag.None {
			l.pins = append(l.pins, p)
		}
	}
	l.nodes = make([]int32, 0, len(l.pins)+len(graph.Tips))
	for i := range l.pins {
		l.nodes = append(l.nodes, l.pins[i].Node)
	}
	l.nodes = append(l.nodes, graph.Tips...)
	l.pinsOf = byRelease(l.pins, len(l.unreached))
	l.elsewhere, err = ix.elsewhere(overview, overview.Repos[h.number-1])
	return l, err
}

// raise gives the releases of a pin a presence, unless they have a greater one.
func raise(in []Presence, p *streamfile.Pin, presence Presence) {
	for _, release := range p.Releases {
		in[release] = max(in[release], presence)
	}
}

// elsewhere judges the releases that build an image of one repository from another. If that
// one is a gap it may have any commit, and if it shares the history it should. An unrelated
// history says nothing either way. A release that is not known whole may have any commit too.
func (ix *Index) elsewhere(overview catalog.Overview, own catalog.Repo) ([]Presence, error) {
	if len(own.Alternates)+len(overview.Incomplete) == 0 {
		return nil, nil
	}
	in := make([]Presence, len(ix.Releases()))
	for _, other := range own.Alternates {
		pins, err := ix.repos[other].pins()
		if err != nil {
			return nil, err
		}
		for i := range pins {
			if pins[i].Missing {
				raise(in, &pins[i], Unknown)
			} else if slices.Contains(own.Related, other) {
				raise(in, &pins[i], Absent)
			}
		}
	}
	for _, release := range overview.Incomplete {
		in[release] = cmp.Or(in[release], Unknown)
	}
	return in, nil
}

// byRelease returns a function that finds a release's pins. Its first call sorts them all.
func byRelease(pins []streamfile.Pin, releases int) func(release int) []int32 {
	sorted := sync.OnceValues(func() (starts, positions []int32) {
		starts = make([]int32, releases+1)
		for i := range pins {
			for _, release := range pins[i].Releases {
				starts[release]++
			}
		}
		for release := range releases {
			starts[release+1] += starts[release] // for now, where the release's pins end
		}
		positions = make([]int32, starts[releases])
		for i := range pins {
			for _, release := range pins[i].Releases {
				starts[release]--
				positions[starts[release]] = int32(i)
			}
		}
		return starts, positions
	})
	return func(release int) []int32 {
		if release < 0 || release >= releases {
			return nil
		}
		starts, positions := sorted()
		return positions[starts[release]:starts[release+1]]
	}
}

// trunkThrough returns a trunk that holds a commit, and watches the landmarks. Two scans of
// the graph serve every change of a branch, so a question about a range costs its length.
func (l *landmarks) trunkThrough(n int32) *dag.Trunk {
	if !l.graph.IsChange(n) {
		return l.graph.Trunk(n, n, l.graph.IsChange, l.nodes)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, trunk := range l.trunks {
		if trunk.Holds(n) {
			return trunk
		}
	}
	var branchStart int32 // a branch's own commits are numbered from the tip before on
	for _, tip := range l.graph.Tips {
		if tip < n {
			branchStart = max(branchStart, tip+1)
		}
	}
	// Most questions are about one change of a branch, so its past is scanned only for a second.
	floor := n
	if l.asked[branchStart] {
		floor = branchStart
	}
	l.asked[branchStart] = true
	trunk := l.graph.Trunk(n, floor, l.graph.IsChange, l.nodes)
	l.trunks = append(l.trunks, trunk)
	return trunk
}
