// Package route puts the update graph of one architecture together, and finds the
// routes through it. docs/plan.md states the rules.
package route

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/platform"
)

// A Graph is all that is known of the updates of one architecture. It is not safe
// for concurrent use.
type Graph struct {
	ix    *index.Index
	arch  string
	data  *update.Data  // empty if none was collected
	saved []*savedGraph // newest first

	offer    *update.Offer // empty without a cluster
	platform platform.Platform
	ruledOut map[string]bool // by the platform, for the rules that were evaluated so far

	blocks   map[string][]block        // by the version that they lead to
	channels map[string][]string       // by version
	newest   map[release.Stream]string // the last version of each stream that the graph data lists
	patterns patterns
}

// A block is one of the graph data's. Without a risk, it removes its edges.
type block struct {
	update.Block
	risk *update.Risk
}

// Load reads the graph data and the saved graphs.
func Load(ix *index.Index, arch string) (*Graph, error) {
	data, err := ix.GraphData()
	if err != nil {
		return nil, err
	}
	graphs, err := ix.UpdateGraphs()
	if err != nil {
		return nil, err
	}
	g := &Graph{
		ix: ix, arch: cmp.Or(arch, "amd64"), data: cmp.Or(data, &update.Data{}), offer: &update.Offer{},
		blocks: map[string][]block{}, channels: map[string][]string{}, newest: map[release.Stream]string{}, patterns: patterns{},
	}
	g.addData()
	slices.SortStableFunc(graphs, func(a, b update.Graph) int { return b.Date.Compare(a.Date) })
	for i := range graphs {
		if graphs[i].Arch == g.arch {
			g.addSaved(&graphs[i])
		}
	}
	return g, nil
}

// For returns the graph as one cluster sees it. The offer may be nil, and the platform "".
// The two graphs share their memory, so they are not safe to use at once.
func (g *Graph) For(offer *update.Offer, p platform.Platform) *Graph {
	own := *g
	own.offer, own.platform, own.ruledOut = cmp.Or(offer, &update.Offer{}), p, map[string]bool{}
	return &own
}

// Platform returns the cluster's platform.
func (g *Graph) Platform() platform.Platform { return g.platform }

// Refusal returns why the cluster refuses to leave its stream, or nil.
func (g *Graph) Refusal() *update.Refusal { return g.offer.Refusal }

func (g *Graph) addData() {
	for _, channel := range g.data.Channels {
		for _, name := range channel.Versions {
			if version, ok := g.ours(name); ok {
				g.addChannel(version, channel.Name)
			}
		}
	}
	for version := range g.channels {
		stream := release.StreamOf(version)
		if newest, ok := g.newest[stream]; !ok || release.CompareVersions(version, newest) > 0 {
			g.newest[stream] = version
		}
	}
	g.addBlocks(g.data.Removed, nil)
	for i, d := range g.data.Declared {
		g.addBlocks(d.Blocks, &g.data.Declared[i].Risk)
	}
}

func (g *Graph) addBlocks(blocks []update.Block, risk *update.Risk) {
	for _, b := range blocks {
		if to, ok := g.ours(b.To); ok {
			g.blocks[to] = append(g.blocks[to], block{b, risk})
		}
	}
}

func (g *Graph) addChannel(version, channel string) {
	if !slices.Contains(g.channels[version], channel) {
		g.channels[version] = append(g.channels[version], channel)
	}
}

// ours takes the architecture off a name in the graph data, unless it is another's.
func (g *Graph) ours(name string) (version string, ok bool) {
	version, arch, _ := strings.Cut(name, "+")
	return version, arch == "" || arch == g.arch
}

// dataCovers reports whether the graph data is recent enough to speak of a version.
func (g *Graph) dataCovers(version string) bool {
	newest, ok := g.newest[release.StreamOf(version)]
	return ok && release.CompareVersions(version, newest) <= 0
}

// Covers reports whether the risks of the updates to a version are known.
func (g *Graph) Covers(version string) bool {
	return g.dataCovers(version) || g.deciding(version) != nil
}

// Date returns the date of the newest graph data or saved graph. It is zero if there is neither.
func (g *Graph) Date() time.Time {
	date := g.data.Date
	for _, s := range g.saved {
		if s.decides && s.Date.After(date) {
			date = s.Date
		}
	}
	return date
}

// Channels lists the channels that have a version, by stream and name.
func (g *Graph) Channels(version string) []string {
	return slices.SortedFunc(slices.Values(g.channels[version]), func(a, b string) int {
		return cmp.Or(update.StreamOf(a).Compare(update.StreamOf(b)), strings.Compare(a, b))
	})
}

// Families lists the families of the channels that have some versions or, given none, of all.
func (g *Graph) Families(versions ...string) (families []string) {
	for version, channels := range g.channels {
		if len(versions) > 0 && !slices.Contains(versions, version) {
			continue
		}
		for _, channel := range channels {
			if family := update.Family(channel); !slices.Contains(families, family) {
				families = append(families, family)
			}
		}
	}
	slices.Sort(families)
	return families
}

// Versions lists every version that a payload, a channel, a saved graph or the cluster names.
func (g *Graph) Versions() (versions []string) {
	for _, s := range g.ix.Releases() {
		if g.isOurs(s) {
			versions = append(versions, s.Version)
		}
	}
	for version := range g.channels {
		versions = append(versions, version)
	}
	for _, s := range g.saved {
		for _, node := range s.Nodes {
			versions = append(versions, node.Version)
		}
	}
	for _, offered := range g.offer.Updates {
		versions = append(versions, g.offer.From, offered.To)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

func (g *Graph) isOurs(s index.Summary) bool { return s.Arch == g.arch || s.Arch == "" }

// Errata returns the address of a version's erratum, if a payload or a saved graph states it.
func (g *Graph) Errata(version string) string {
	for _, s := range g.ix.Releases() {
		if s.Version == version && g.isOurs(s) && s.Errata != "" {
			return s.Errata
		}
	}
	for _, s := range g.saved {
		if node := s.nodes[version]; node != nil && node.Errata != "" {
			return node.Errata
		}
	}
	return ""
}
