// Package advice chooses the release to take for a fix, so that the advice can be followed:
// the release has the fix, a route leads to it, and it is no pre-release unless the user is on one.
package advice

import (
	"slices"
	"sync"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/route"
)

// None is the position of no release.
const None = -1

// A Guide advises a cluster on one release. It keeps the routes that it has found, so one
// guide should serve many fixes. It is safe for concurrent use.
type Guide struct {
	ix     *index.Index
	tracks fix.Tracks
	from   int

	mu     sync.Mutex
	graph  *route.Graph // is loaded when advice is first needed
	family string       // of the channels that the cluster is taken to follow
	routes map[release.Stream]*route.Routes
	found  map[int]*Route // by the position of the release that it leads to
}

// New returns a guide for the release at a position.
func New(ix *index.Index, tracks fix.Tracks, position int) *Guide {
	return &Guide{ix: ix, tracks: tracks, from: position, routes: map[release.Stream]*route.Routes{}, found: map[int]*Route{}}
}

// From returns the position of the release that the cluster is on.
func (g *Guide) From() int { return g.from }

// Advice is where to go for a fix.
type Advice struct {
	// Take is the release to take, or [None].
	Take int
	Route
	// OutOfReach is set if there is none to take: the first later release that has the fix, or [None].
	OutOfReach int
}

// A Route is what is known of the updates that lead to a release.
type Route struct {
	// Unknown is set if the index cannot tell whether there is a route. It may lack a release in between.
	Unknown bool
	Risks   []string // the names of those on the route that has fewest
	// Channel is the family of channels that has the route, unless that is stable.
	Channel string
}

// Take returns the first release that can be reached, and from which on the fix is present: in the
// cluster's own stream, or else in the nearest later one. If the cluster has the fix, there is none.
func (g *Guide) Take(judge fix.Judge) (Advice, error) {
	fixed := g.tracks.LaterWithFix(g.from, judge)
	advice, err := g.First(fixed)
	if advice.Take == None && len(fixed) > 0 {
		advice.OutOfReach = fixed[0]
	}
	return advice, err
}

// First advises the first of some releases that can be followed. A route that is known comes
// before one that may exist, and a stable release before a pre-release.
func (g *Guide) First(releases []int) (Advice, error) {
	all := g.ix.Releases()
	stable := slices.DeleteFunc(slices.Clone(releases), func(r int) bool { return !all[r].Stable() })
	advice, err := g.firstInReach(stable)
	if isOnPreRelease := !all[g.from].Stable(); isOnPreRelease && advice.Take == None && err == nil {
		return g.firstInReach(releases)
	}
	return advice, err
}

func (g *Guide) firstInReach(releases []int) (Advice, error) {
	advice := Advice{Take: None, OutOfReach: None}
	for _, release := range releases {
		found, err := g.RouteTo(release)
		switch {
		case err != nil:
			return advice, err
		case found == nil:
		case !found.Unknown:
			return Advice{release, *found, None}, nil
		case advice.Take == None:
			advice.Take, advice.Route = release, *found
		}
	}
	return advice, nil
}

// RouteTo returns the route to a later release, or nil if the index shows that there is none.
func (g *Guide) RouteTo(position int) (*Route, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if found, isKnown := g.found[position]; isKnown {
		return found, nil
	}
	found, err := g.findRoute(position)
	if err == nil {
		g.found[position] = found
	}
	return found, err
}

func (g *Guide) findRoute(position int) (*Route, error) {
	version := g.ix.Releases()[position].Version
	routes, err := g.routesThrough(release.StreamOf(version))
	if err != nil {
		return nil, err
	}
	safest, isReached := routes.Safest[version]
	switch {
	case isReached && g.family != stable:
		return &Route{Risks: safest.RiskNames(), Channel: g.family}, nil
	case isReached:
		return &Route{Risks: safest.RiskNames()}, nil
	case routes.MayReach[version]:
		// Within a stream, a later release is offered unless something says otherwise.
		leavesStream := release.StreamOf(version) != release.StreamOf(g.ix.Releases()[g.from].Version)
		return &Route{Unknown: leavesStream}, nil
	}
	return nil, nil
}

func (g *Guide) routesThrough(stream release.Stream) (_ *route.Routes, err error) {
	from := g.ix.Releases()[g.from]
	if g.graph == nil {
		if g.graph, err = route.Load(g.ix, from.Arch); err != nil {
			return nil, err
		}
		g.family = familyOf(g.graph, from)
	}
	// Most advice needs one stream or two. Past that, one long search is quicker than many.
	if g.routes[stream] == nil && len(g.routes) >= 2 {
		stream = newestLike(g.ix, stream)
	}
	if g.routes[stream] == nil {
		g.routes[stream], err = g.graph.Find(route.Search{From: from.Version, Through: stream, Family: g.family})
	}
	return g.routes[stream], err
}

// newestLike returns the newest stream of the same product and kind of build.
func newestLike(ix *index.Index, stream release.Stream) release.Stream {
	for _, other := range ix.Streams() {
		if other.Product == stream.Product && other.Build == stream.Build && route.CompareStreams(other.Stream, stream) > 0 {
			stream = other.Stream
		}
	}
	return stream
}

const stable = "stable"

// familyOf returns the most careful family of channels that a cluster on a release can be in.
func familyOf(graph *route.Graph, release index.Summary) string {
	families := graph.Families(release.Version)
	for _, family := range []string{stable, "fast", "candidate"} {
		if slices.Contains(families, family) {
			return family
		}
	}
	switch {
	case len(families) > 0:
		return families[0] // OKD's have other names
	case release.Stable():
		return stable
	}
	return "candidate"
}
