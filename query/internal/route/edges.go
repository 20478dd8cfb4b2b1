package route

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/update"
)

// An Edge is an update that a cluster can be offered.
type Edge struct {
	update.Edge
	Risks []update.Risk // by name
	// Known is set if some source speaks of its risks. If not, to have none means nothing.
	Known bool
}

// Edges returns the edges between some versions, by the version that they lead to.
// It also returns the versions of which no source says what leads to them.
func (g *Graph) Edges(versions []string) (into map[string][]Edge, unstated []string, err error) {
	origins, err := g.stated(versions)
	if err != nil {
		return nil, nil, err
	}
	return g.edgesOf(versions, origins)
}

func (g *Graph) edgesOf(versions []string, origins origins) (into map[string][]Edge, unstated []string, err error) {
	into, places := map[string][]Edge{}, map[string]int{}
	for place, version := range versions {
		places[version] = place
	}
	for _, to := range versions {
		if origins[to] == nil {
			unstated = append(unstated, to)
			continue
		}
		var starts []int
		for from := range origins[to] {
			if place, isAmong := places[from]; isAmong {
				starts = append(starts, place)
			}
		}
		slices.Sort(starts)
		covered := g.dataCovers(to)
		into[to] = make([]Edge, 0, len(starts))
		for _, start := range starts {
			if edge, ok := g.judge(update.Edge{From: versions[start], To: to}, covered); ok {
				into[to] = append(into[to], edge)
			}
		}
	}
	return into, unstated, g.patterns.err()
}

// origins has, for a version, those that some source says lead to it.
type origins map[string]map[string]bool

func (o origins) add(to string, from ...string) {
	if o[to] == nil {
		o[to] = make(map[string]bool, len(from))
	}
	for _, version := range from {
		o[to][version] = true
	}
}

// stated gathers the edges of every source, before any is blocked.
func (g *Graph) stated(versions []string) (origins, error) {
	found := origins{}
	for position, s := range g.ix.Releases() {
		if !g.isOurs(s) || !slices.Contains(versions, s.Version) {
			continue
		}
		text, err := g.ix.Metadata(position)
		if err != nil {
			return nil, err
		}
		var metadata struct{ Previous, Next []string }
		if json.Unmarshal(text, &metadata) != nil {
			continue // the form that it was read from has none
		}
		found.add(s.Version, metadata.Previous...)
		for _, next := range metadata.Next {
			found.add(next, s.Version)
		}
	}
	for _, edge := range g.data.Added {
		found.add(edge.To, edge.From)
	}
	for _, s := range g.saved {
		for version := range s.nodes {
			found.add(version)
		}
		for edge := range s.edges {
			found.add(edge.To, edge.From)
		}
	}
	for _, offered := range g.offer.Updates {
		found.add(offered.To, g.offer.From)
	}
	return found, nil
}

// judge gives a stated edge its risks, unless it is blocked. A saved graph that has
// both ends decides, and else the graph data.
func (g *Graph) judge(stated update.Edge, dataCovers bool) (edge Edge, ok bool) {
	edge = Edge{Edge: stated, Known: true}
	if s := g.deciding(stated.From, stated.To); s != nil {
		edge.Risks, ok = s.edges[stated]
		edge.Risks = slices.Clone(edge.Risks)
	} else {
		edge.Risks, ok = g.declared(stated)
		edge.Known = dataCovers
	}
	g.addOffered(&edge)
	slices.SortStableFunc(edge.Risks, func(a, b update.Risk) int { return strings.Compare(a.Name, b.Name) })
	edge.Risks = slices.CompactFunc(edge.Risks, func(a, b update.Risk) bool { return a.Name == b.Name })
	return edge, ok
}

// declared returns the risks that the graph data gives an edge. It is not ok if the data removes it.
func (g *Graph) declared(edge update.Edge) (risks []update.Risk, ok bool) {
	for _, b := range g.blocks[edge.To] {
		switch {
		case !g.patterns.match(b.From, edge.From, g.arch):
		case b.risk == nil:
			return nil, false
		default:
			risks = append(risks, *b.risk)
		}
	}
	return risks, true
}

// addOffered adds what the cluster knows of an edge: all of its risks if nothing
// else tells them, and in any case those that it found to apply.
func (g *Graph) addOffered(edge *Edge) {
	if edge.From != g.offer.From {
		return
	}
	i := slices.IndexFunc(g.offer.Updates, func(o update.Offered) bool { return o.To == edge.To })
	if i < 0 {
		return
	}
	for _, risk := range g.offer.Updates[i].Risks {
		if !edge.Known || g.offer.Applies[risk.Name] {
			edge.Risks = append(edge.Risks, risk)
		}
	}
	edge.Known = true
}

// patterns remembers what each regular expression matched. A few serve thousands of edges.
type patterns map[string]*pattern

type pattern struct {
	compiled *regexp.Regexp
	err      error
	matched  map[string]bool
}

func (all patterns) match(text, version, arch string) bool {
	p := all[text]
	if p == nil {
		p = &pattern{matched: map[string]bool{}}
		p.compiled, p.err = regexp.Compile(text)
		all[text] = p
	}
	matched, seen := p.matched[version]
	if !seen && p.err == nil {
		matched = p.compiled.MatchString(version + "+" + arch)
		p.matched[version] = matched
	}
	return matched
}

// err reports a pattern that did not compile. Ingestion lets none in.
func (all patterns) err() error {
	for _, p := range all {
		if p.err != nil {
			return fmt.Errorf("the graph data is %w: %w", index.ErrDamaged, p.err)
		}
	}
	return nil
}
