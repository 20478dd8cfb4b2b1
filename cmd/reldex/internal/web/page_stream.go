package web

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

type streamView struct {
	frame
	Name         string
	Arch         string
	Arches       []string
	Releases     []streamRelease // newest first
	Chart        *chart
	HasGaps      bool
	HasErrata    bool
	Older, Newer string // the streams beside it
}

type streamRelease struct {
	query.Listed
	Changes int
	Counted bool // it is not the first, which has none to be counted against
	Hidden  bool // a gap in it, or in the one before, may hide changes
}

// Count words how many changes the release brings.
func (r streamRelease) Count() string { return countOfChanges(r.Changes, r.Hidden) }

func hasGaps(r query.Listed) bool { return r.Gaps > 0 || r.Source == "changelog" }

func streamPage(r *request) (reply, error) {
	releases, _ := releasesOf(r.ix, r.PathValue("stream"))
	view := streamView{Name: r.PathValue("stream"), Arch: r.text("arch"), Arches: archesOf(releases)}
	view.Title = "Stream " + view.Name
	if len(view.Arches) > 0 {
		view.Arch = cmp.Or(view.Arch, view.Arches[0])
	}
	listing, err := query.List(r.ix, query.ListOptions{Stream: view.Name, Arch: view.Arch})
	if err != nil {
		return reply{}, err
	}
	var positions []int
	previous := -1 // the last release of another version: a second build is not counted against the first
	for i, listed := range listing.Releases {
		fits, err := query.FindAll(r.ix, listed.Name, listed.Arch)
		if err != nil {
			return reply{}, err
		}
		positions = append(positions, fits[0])
		if i > 0 && listing.Releases[i-1].Version != listed.Version {
			previous = i - 1
		}
		release := streamRelease{Listed: listed, Counted: previous >= 0}
		if release.Counted {
			release.Hidden = hasGaps(listed) || hasGaps(listing.Releases[previous])
			if release.Changes, err = countChanges(r.Context(), r.ix, positions[previous], positions[i]); err != nil {
				return reply{}, err
			}
		}
		view.Releases = append(view.Releases, release)
		view.HasGaps, view.HasErrata = view.HasGaps || hasGaps(listed), view.HasErrata || listed.Errata != ""
	}
	view.Chart = chartOf(view.Releases)
	slices.Reverse(view.Releases)

	streams, at := r.ix.Streams(), streamRank(r.ix, view.Releases[0].Stream)
	if at > 0 && sameLine(streams[at-1].Stream, streams[at].Stream) {
		view.Older = streams[at-1].String()
	}
	if at+1 < len(streams) && sameLine(streams[at+1].Stream, streams[at].Stream) {
		view.Newer = streams[at+1].String()
	}
	return asPage("stream", view)
}

// countChanges counts what one release adds to another. It passes over a
// repository that the other has no history of, all of whose past would count.
func countChanges(ctx context.Context, ix *index.Index, from, to int) (int, error) {
	repos, err := ix.Only(to, from)
	if err != nil {
		return 0, err
	}
	changes := 0
	for _, nodes := range repos {
		reach, err := ix.Reach(nodes[len(nodes)-1])
		if err != nil {
			return 0, err
		}
		if reach.In[from] == index.Absent {
			changes += len(nodes)
		}
	}
	return changes, ctx.Err()
}

// A chart has a bar for each release. Its scale is that of square roots, for a
// candidate can have a hundred times the changes of a patch release.
type chart struct {
	Bars        []bar
	Levels      []level
	First, Last string
}

type bar struct {
	streamRelease
	X, Y, Width, Height percent
}

type level struct {
	Y       percent
	Changes int
}

// chartOf draws releases, oldest first, or returns nil if none has changes.
func chartOf(releases []streamRelease) *chart {
	releases = releases[1:]
	most := 0
	for _, r := range releases {
		most = max(most, r.Changes)
	}
	if most == 0 {
		return nil
	}
	height := func(changes int) percent { return percent(100 * math.Sqrt(float64(changes)/float64(most))) }
	c := &chart{First: releases[0].Version, Last: releases[len(releases)-1].Version}
	slot := 100 / percent(len(releases))
	width := min(slot*0.75, 6)
	for i, r := range releases {
		c.Bars = append(c.Bars, bar{r, slot*(percent(i)+0.5) - width/2, 100 - height(r.Changes), width, height(r.Changes)})
	}
	last := percent(0)
	for power := 1; power <= most; power *= 10 {
		for _, changes := range []int{power, 2 * power, 5 * power} {
			if h := height(changes); changes <= most && h-last >= 14 {
				c.Levels, last = append(c.Levels, level{100 - h, changes}), h
			}
		}
	}
	return c
}
