package route

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
)

// A savedGraph is an update service's reply, made ready for looking things up.
type savedGraph struct {
	*update.Graph
	nodes map[string]*update.Node
	edges map[update.Edge][]update.Risk
	// decides is set unless the graph tells no risks, or the graph data is newer. Such
	// a graph only states edges, as payloads do, and the data says what became of them.
	decides bool
}

func (g *Graph) addSaved(graph *update.Graph) {
	s := &savedGraph{Graph: graph, nodes: map[string]*update.Node{}, edges: map[update.Edge][]update.Risk{}}
	s.decides = graph.TellsRisks && !g.dataIsNewer(graph)
	for i, node := range graph.Nodes {
		s.nodes[node.Version] = &graph.Nodes[i]
		for _, channel := range node.Channels {
			g.addChannel(node.Version, channel)
		}
	}
	for _, edge := range graph.Edges {
		s.edges[edge] = nil
	}
	for _, group := range graph.Conditional {
		for _, edge := range group.Edges {
			s.edges[edge] = append(s.edges[edge], group.Risks...)
		}
	}
	g.saved = append(g.saved, s)
}

// dataIsNewer compares how far the graph's channel has got in each, and only then their dates.
func (g *Graph) dataIsNewer(graph *update.Graph) bool {
	i := slices.IndexFunc(g.data.Channels, func(c update.Channel) bool { return c.Name == graph.Channel })
	if i < 0 || len(g.data.Channels[i].Versions) == 0 {
		return g.dataCovers(graph.Newest()) && g.data.Date.After(graph.Date)
	}
	listed := slices.MaxFunc(g.data.Channels[i].Versions, release.CompareVersions)
	return cmp.Or(release.CompareVersions(listed, graph.Newest()), g.data.Date.Compare(graph.Date)) > 0
}

// deciding returns the newest saved graph that decides and has some versions, or nil.
func (g *Graph) deciding(versions ...string) *savedGraph {
	for _, s := range g.saved {
		lacks := func(version string) bool { return s.nodes[version] == nil }
		if s.decides && !slices.ContainsFunc(versions, lacks) {
			return s
		}
	}
	return nil
}
