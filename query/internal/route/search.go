package route

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
)

// A Search says where a cluster is, and which stops it may make.
type Search struct {
	From    string
	Through release.Stream   // no stop is in a later stream
	Family  string           // of the channels, such as stable
	Stops   release.Versions // From need not be among them
	// Named is a version that may be reached even if it is a pre-release in no known channel.
	Named string
}

// A Route leads from a search's start.
type Route struct {
	Hops    []Edge
	Risks   int // those of each hop, less those that the cluster has ruled out
	Unknown int // the hops whose risks are not known

	riskNames []string
	stops     []int // the places in [Routes.Versions] of the hops' ends
}

// Routes are the best routes to each version that can be reached.
type Routes struct {
	// Versions are those that were considered, oldest first after the start.
	Versions []string
	// Shortest have the fewest hops, then the fewest risks, then the newest stops.
	// Safest have the fewest risks first.
	Shortest, Safest map[string]Route
	// Unstated are in the channels, but it is not known what leads to them.
	Unstated []string
	// MayReach has the versions to which a route may lead through releases that the index knows too little of.
	MayReach map[string]bool
}

// RiskNames names the risks of the route's hops, each once, less those that are ruled out.
func (r Route) RiskNames() []string { return r.riskNames }

// CompareRisks orders routes by their risks. One that is not known is worse than any that are.
func CompareRisks(a, b Route) int {
	return cmp.Or(cmp.Compare(a.Unknown, b.Unknown), cmp.Compare(a.Risks, b.Risks))
}

func compareLengths(a, b Route) int { return cmp.Compare(len(a.Hops), len(b.Hops)) }

func newerStopsFirst(a, b Route) int { return slices.Compare(b.stops, a.stops) }

func shorter(a, b Route) int {
	return cmp.Or(compareLengths(a, b), CompareRisks(a, b), newerStopsFirst(a, b))
}

func safer(a, b Route) int {
	return cmp.Or(CompareRisks(a, b), compareLengths(a, b), newerStopsFirst(a, b))
}

// Find finds the routes. Every update leads to a later version, so one pass over
// the versions in their order meets each route's beginning before its end.
func (g *Graph) Find(s Search) (*Routes, error) {
	known := g.Versions()
	r := &Routes{Versions: g.stopsOf(s, known), Shortest: map[string]Route{s.From: {}}, Safest: map[string]Route{s.From: {}}}
	origins, err := g.stated(r.Versions)
	if err != nil {
		return nil, err
	}
	into, unstated, err := g.edgesOf(r.Versions, origins)
	if err != nil {
		return nil, err
	}
	r.MayReach = g.mayReach(r.Versions, known, origins, into)
	r.Unstated = slices.DeleteFunc(unstated, func(version string) bool { return version == s.From })
	for place := 1; place < len(r.Versions); place++ {
		for _, edge := range into[r.Versions[place]] {
			if _, reached := r.Shortest[edge.From]; reached && g.offers(s.Family, edge.Edge) {
				g.keepBest(r.Shortest, edge, place, shorter)
				g.keepBest(r.Safest, edge, place, safer)
			}
		}
	}
	return r, nil
}

// mayReach finds the versions whose routes the index cannot rule out. Say it has only 4.16.5 and
// 4.17.2, which lists 4.16.20 as a release to come from: that one may well follow 4.16.5.
func (g *Graph) mayReach(versions, known []string, origins origins, into map[string][]Edge) map[string]bool {
	from, created := versions[0], map[string]time.Time{}
	for _, s := range g.ix.Releases() {
		created[s.Version] = s.Created
	}
	// throughUnknown has the versions that a release of unknown origins may lead to.
	may, throughUnknown := map[string]bool{}, map[string]bool{}
	for _, version := range versions[1:] {
		leadsHere := origins[version] == nil || slices.ContainsFunc(into[version], func(e Edge) bool { return throughUnknown[e.From] })
		for origin := range origins[version] {
			_, isKnown := slices.BinarySearch(known, origin)
			if !isKnown && IsUpdate(from, origin) {
				leadsHere = true
			}
		}
		// A payload lists only releases that are older than itself.
		isTooOld := !created[version].IsZero() && created[version].Before(created[from])
		throughUnknown[version] = leadsHere && !isTooOld
		may[version] = throughUnknown[version] || len(origins[version]) == 0
	}
	return may
}

// keepBest takes the route over an edge if it is the best so far. To add an edge makes no route
// better, so most are ruled out by their beginnings.
func (g *Graph) keepBest(best map[string]Route, edge Edge, place int, compare func(a, b Route) int) {
	held, isHeld := best[edge.To]
	beginning := best[edge.From]
	if isHeld && len(beginning.Hops) >= len(held.Hops) && CompareRisks(beginning, held) >= 0 {
		return
	}
	if route := g.extend(beginning, edge, place); !isHeld || compare(route, held) < 0 {
		best[edge.To] = route
	}
}

func (g *Graph) extend(r Route, edge Edge, place int) Route {
	r.Hops, r.stops = append(slices.Clip(r.Hops), edge), append(slices.Clip(r.stops), place)
	if !edge.Known {
		r.Unknown++
	}
	for _, risk := range edge.Risks {
		if g.Exposure(risk) == NotExposed {
			continue
		}
		r.Risks++
		if !slices.Contains(r.riskNames, risk.Name) {
			r.riskNames = append(slices.Clip(r.riskNames), risk.Name)
		}
	}
	return r
}

// stopsOf returns the start, and then the versions at which a route may stop.
func (g *Graph) stopsOf(s Search, known []string) []string {
	streams := make(map[string]release.Stream, len(known))
	stops := slices.DeleteFunc(slices.Clone(known), func(version string) bool {
		stream := release.StreamOf(version)
		streams[version] = stream
		rightKind := stream.Build == "" || stream.Build == s.Through.Build
		inRange := stream.Product == s.Through.Product && CompareStreams(stream, s.Through) <= 0 && IsUpdate(s.From, version)
		return !rightKind || !inRange || !s.Stops.Has(version) || !g.mayBeIn(s, version)
	})
	release.SortVersions(stops)
	slices.SortStableFunc(stops, func(a, b string) int { return CompareStreams(streams[a], streams[b]) })
	return append([]string{s.From}, stops...)
}

// CompareStreams orders streams by their numbers alone.
func CompareStreams(a, b release.Stream) int {
	return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor))
}

// IsUpdate reports whether to may be later than from. Of a hotfix or a nightly and
// a release with the same first two numbers, only an edge can tell.
func IsUpdate(from, to string) bool {
	a, b := release.StreamOf(from), release.StreamOf(to)
	if a == b {
		return release.CompareVersions(from, to) < 0
	}
	return CompareStreams(a, b) <= 0
}

// mayBeIn reports whether a version is in one of a search's channels or, if its
// channels are not known, could be.
func (g *Graph) mayBeIn(s Search, version string) bool {
	if g.KnowsChannels(version) {
		return len(g.sharedChannels(s.Family, version, version)) > 0
	}
	return index.Summary{Version: version}.Stable() || s.Family == "candidate" || version == s.Named
}

// KnowsChannels reports whether it is known which channels have a version. That may be none.
func (g *Graph) KnowsChannels(version string) bool {
	return len(g.channels[version]) > 0 || g.dataCovers(version)
}

// offers reports whether one channel of a family has both ends of an edge, or may have.
func (g *Graph) offers(family string, edge update.Edge) bool {
	return len(g.sharedChannels(family, edge.From, edge.To)) > 0 || !g.KnowsChannels(edge.From) || !g.KnowsChannels(edge.To)
}

func (g *Graph) sharedChannels(family, a, b string) (shared []string) {
	for _, channel := range g.channels[a] {
		if strings.HasPrefix(channel, family) && slices.Contains(g.channels[b], channel) && update.Family(channel) == family {
			shared = append(shared, channel)
		}
	}
	return shared
}

// Channel returns the channel of a family to follow for an edge, or "" if none is
// known: that of the stream which the route ends in if it will do, and else the earliest.
func (g *Graph) Channel(family string, edge update.Edge, end release.Stream) string {
	shared := g.sharedChannels(family, edge.From, edge.To)
	earliest := ""
	for _, channel := range g.Channels(edge.To) {
		if !slices.Contains(shared, channel) {
			continue
		}
		if update.StreamOf(channel) == end {
			return channel
		}
		earliest = cmp.Or(earliest, channel)
	}
	return earliest
}
