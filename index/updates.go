package index

import (
	"cmp"

	"github.com/reldex/reldex/index/internal/facts"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/update"
)

// graphData has one record, so that a newer copy replaces the older one whole: a
// risk is lifted by deleting its file, which leaves nothing to merge.
var graphData = declare(facts.Set[update.Data]{
	ID:     facts.ID{Name: "graph-data", Version: 1, Owner: facts.OfIndex},
	Fields: graphDataFields,
	Key:    func(*update.Data) facts.Key { return facts.Key{} },
	Prefer: func(a, b *update.Data) int {
		return cmp.Or(a.Date.Compare(b.Date), cmp.Compare(countListed(a), countListed(b)))
	},
})

// countListed counts the entries of all channels, which only grow.
func countListed(data *update.Data) (n int) {
	for _, channel := range data.Channels {
		n += len(channel.Versions)
	}
	return n
}

// savedGraphs has the newest graph of each channel and architecture.
var savedGraphs = declare(facts.Set[update.Graph]{
	ID:     facts.ID{Name: "update-graphs", Version: 1, Owner: facts.OfIndex},
	Fields: graphFields,
	Key: func(g *update.Graph) facts.Key {
		return facts.Key{Name: g.Arch + " " + cmp.Or(g.Channel, StreamOf(g.Newest()).String())}
	},
	Prefer: func(a, b *update.Graph) int {
		return cmp.Or(CompareVersions(a.Newest(), b.Newest()), a.Date.Compare(b.Date))
	},
})

// AddGraphData stages a copy of the graph data in place of an older one. It
// returns the copy that the index then has, and whether that is news.
func (w *Writer) AddGraphData(data *update.Data) (held *update.Data, changed bool, err error) {
	n, err := addFacts(w, graphData, *data)
	if err != nil {
		return nil, false, err
	}
	held, err = stagedFact(w, graphData, facts.Key{})
	return held, n > 0, err
}

// AddUpdateGraph stages a graph in place of an older one of its channel and architecture.
func (w *Writer) AddUpdateGraph(graph *update.Graph) (changed bool, err error) {
	n, err := addFacts(w, savedGraphs, *graph)
	return n > 0, err
}

// GraphData returns the graph data, or nil if none was collected.
func (ix *Index) GraphData() (*update.Data, error) { return graphData.Get(ix.facts, facts.Key{}) }

// UpdateGraphs returns the saved graphs, by architecture and channel.
func (ix *Index) UpdateGraphs() ([]update.Graph, error) { return savedGraphs.All(ix.facts) }

func graphDataFields(c *wire.Codec, data *update.Data) {
	wire.Time(c, &data.Date)
	wire.List(c, &data.Channels, func(c *wire.Codec, channel *update.Channel) {
		wire.String(c, &channel.Name)
		wire.Strings(c, &channel.Versions)
	})
	wire.List(c, &data.Added, edgeFields)
	wire.List(c, &data.Removed, blockFields)
	wire.List(c, &data.Declared, func(c *wire.Codec, d *update.Declaration) {
		riskFields(c, &d.Risk)
		wire.List(c, &d.Blocks, blockFields)
	})
}

func graphFields(c *wire.Codec, g *update.Graph) {
	wire.String(c, &g.Channel)
	wire.String(c, &g.Arch)
	wire.Time(c, &g.Date)
	wire.Bool(c, &g.TellsRisks)
	wire.List(c, &g.Nodes, func(c *wire.Codec, n *update.Node) {
		wire.String(c, &n.Version)
		wire.String(c, &n.Errata)
		wire.Strings(c, &n.Channels)
	})
	wire.List(c, &g.Edges, edgeFields)
	wire.List(c, &g.Conditional, func(c *wire.Codec, group *update.Conditional) {
		wire.List(c, &group.Risks, riskFields)
		wire.List(c, &group.Edges, edgeFields)
	})
}

func edgeFields(c *wire.Codec, e *update.Edge) {
	wire.String(c, &e.From)
	wire.String(c, &e.To)
}

func blockFields(c *wire.Codec, b *update.Block) {
	wire.String(c, &b.To)
	wire.String(c, &b.From)
	wire.String(c, &b.FixedIn)
}

func riskFields(c *wire.Codec, r *update.Risk) {
	wire.String(c, &r.Name)
	wire.String(c, &r.URL)
	wire.String(c, &r.Message)
	wire.List(c, &r.Rules, func(c *wire.Codec, rule *update.Rule) {
		wire.String(c, &rule.Type)
		wire.String(c, &rule.PromQL)
	})
}
