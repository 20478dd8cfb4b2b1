package fact

import (
	"cmp"

	"github.com/reldex/reldex/index/internal/factset"
	"github.com/reldex/reldex/index/internal/wire"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
)

// graphData has one record, so that a newer copy replaces the older one whole: a
// risk is lifted by deleting its file, which leaves nothing to merge.
var graphData = factset.Declare(factset.Set[update.Data]{
	ID:     factset.ID{Name: "graph-data", Version: 1, Owner: factset.OfIndex},
	Fields: graphDataFields,
	Key:    func(*update.Data) factset.Key { return factset.Key{} },
	Prefer: preferGraphData,
	Feed:   FeedRisks,
})

// preferGraphData goes by the channels. Of two copies with the same, nothing tells a risk
// that was lifted from one that is yet to come, so the one with more blocks is kept. Of two
// with the same content, the earlier date is the truer: copying only makes files newer.
func preferGraphData(a, b *update.Data) int {
	blocksA, fixesA := a.Blocked()
	blocksB, fixesB := b.Blocked()
	return cmp.Or(
		compareBools(tellsRisks(a), tellsRisks(b)), cmp.Compare(a.Listed(), b.Listed()),
		cmp.Compare(blocksA, blocksB), cmp.Compare(fixesA, fixesB),
		compareBools(!a.Date.IsZero(), !b.Date.IsZero()), b.Date.Compare(a.Date),
	)
}

func tellsRisks(data *update.Data) bool { return data.HasBlocks || len(data.Declared) > 0 }

// savedGraphs has the newest graph of each channel and architecture.
var savedGraphs = factset.Declare(factset.Set[update.Graph]{
	ID:     factset.ID{Name: "update-graphs", Version: 1, Owner: factset.OfIndex},
	Fields: graphFields,
	Key: func(g *update.Graph) factset.Key {
		return factset.Key{Name: g.Arch + " " + cmp.Or(g.Channel, release.StreamOf(g.Newest()).String())}
	},
	Prefer: func(a, b *update.Graph) int {
		return cmp.Or(release.CompareVersions(a.Newest(), b.Newest()), cmp.Compare(len(a.Nodes), len(b.Nodes)),
			cmp.Compare(countRisks(a), countRisks(b)), Believable(a.Date).Compare(Believable(b.Date)))
	},
})

// countRisks counts each risk once for each edge that has it.
func countRisks(g *update.Graph) (count int) {
	for _, group := range g.Conditional {
		count += len(group.Risks) * len(group.Edges)
	}
	return count
}

// StagedGraphData returns the graph data as the next publish would have it. It is nil if
// there is none, or only a copy that says nothing of risks.
func (w *Writer) StagedGraphData() (*update.Data, error) {
	held, err := graphData.Staged(w.stage, factset.Key{})
	if held == nil || !tellsRisks(held) {
		return nil, err
	}
	return held, nil
}

// AddGraphData stages a copy of the graph data in place of an older one.
func (w *Writer) AddGraphData(data *update.Data) (changed int, err error) {
	return graphData.Add(w.stage, *data)
}

// AddUpdateGraph stages a graph in place of an older one of its channel and architecture.
func (w *Writer) AddUpdateGraph(graph *update.Graph) (changed bool, err error) {
	n, err := savedGraphs.Add(w.stage, *graph)
	return n > 0, err
}

// GraphData returns the graph data, or nil if none was collected.
func (r *Reader) GraphData() (*update.Data, error) { return graphData.Get(r.sets, factset.Key{}) }

// UpdateGraphs returns the saved graphs, by architecture and channel.
func (r *Reader) UpdateGraphs() ([]update.Graph, error) { return savedGraphs.All(r.sets) }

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
	wire.Section(c, 1, func(c *wire.Codec) { wire.Bool(c, &data.HasBlocks) })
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
