package graph

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/index/update"
)

// A Reply is a graph as an update service writes it.
type Reply struct {
	Nodes            []Node
	Edges            [][]int // pairs of places in Nodes
	ConditionalEdges []struct {
		Edges []update.Edge
		Risks []Risk
	}
}

// A Node is a release in a reply.
type Node struct {
	Version, Payload string
	Metadata         struct {
		Channels string `json:"io.openshift.upgrades.graph.release.channels"`
		Arch     string `json:"release.openshift.io/architecture"`
		URL      string
	}
}

// Channels lists the channels that the node says it is in.
func (n Node) Channels() []string {
	return slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(n.Metadata.Channels, ",", " ")))
}

// ParseReply reads a graph.
func ParseReply(text []byte) (*Reply, error) {
	var reply Reply
	err := json.Unmarshal(text, &reply)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("not valid JSON: %w", syntax)
	}
	if reply.Nodes == nil {
		return nil, errors.New(`not a graph: it has no list of "nodes"`)
	}
	if err != nil {
		return nil, fmt.Errorf("not a graph: %w", err)
	}
	isNoNode := func(place int) bool { return place < 0 || place >= len(reply.Nodes) }
	for _, edge := range reply.Edges {
		if len(edge) != 2 || slices.ContainsFunc(edge, isNoNode) {
			return nil, fmt.Errorf("the edge %.40s does not join two of the graph's %d nodes", fmt.Sprint(edge), len(reply.Nodes))
		}
	}
	return &reply, nil
}

// Graph returns the reply as the index has it, with no date. The channel and the
// architecture are those that were asked for. If one is empty, the nodes may tell it.
// An update service shuffles its replies, so all is sorted.
func (r *Reply) Graph(channel, arch string) *update.Graph {
	g := &update.Graph{Channel: cmp.Or(channel, r.narrowestChannel()), Arch: arch, TellsRisks: r.ConditionalEdges != nil}
	for _, n := range r.Nodes {
		node := update.Node{Version: n.Version, Errata: n.Metadata.URL, Channels: n.Channels()}
		if len(node.Channels) == 0 && channel != "" && g.TellsRisks { // only an update service heeds the channel
			node.Channels = []string{channel}
		}
		if stated, ok := release.ParseArch(n.Metadata.Arch); ok {
			g.Arch = stated
		}
		if n.Version != "" {
			g.Nodes = append(g.Nodes, node)
		}
	}
	slices.SortFunc(g.Nodes, func(a, b update.Node) int { return release.CompareVersions(a.Version, b.Version) })
	g.Nodes = slices.CompactFunc(g.Nodes, func(a, b update.Node) bool { return a.Version == b.Version })
	for _, edge := range r.Edges {
		g.Edges = append(g.Edges, update.Edge{From: r.Nodes[edge[0]].Version, To: r.Nodes[edge[1]].Version})
	}
	slices.SortFunc(g.Edges, update.CompareEdges)
	for _, group := range r.ConditionalEdges {
		g.Conditional = append(g.Conditional, update.Conditional{
			Risks: storedRisks(group.Risks), Edges: slices.SortedFunc(slices.Values(group.Edges), update.CompareEdges),
		})
	}
	slices.SortStableFunc(g.Conditional, func(a, b update.Conditional) int { return slices.CompareFunc(a.Edges, b.Edges, update.CompareEdges) })
	return g
}

// narrowestChannel guesses which channel a saved reply is of. All its nodes are in
// that one, and also in the wider ones: those of later streams, fast and candidate.
func (r *Reply) narrowestChannel() string {
	var common []string
	for i, n := range r.Nodes {
		own := n.Channels()
		if i == 0 {
			common = own
		}
		common = slices.DeleteFunc(common, func(channel string) bool { return !slices.Contains(own, channel) })
	}
	if len(common) == 0 {
		return ""
	}
	narrowness := func(channel string) int { return slices.Index(families(), update.Family(channel)) }
	return slices.MinFunc(common, func(a, b string) int {
		return cmp.Or(update.StreamOf(a).Compare(update.StreamOf(b)), cmp.Compare(narrowness(b), narrowness(a)))
	})
}

// IsReply reports whether a file starts as a graph does. Its keys may be in any order.
func IsReply(head []byte) bool {
	return replyOpening.Match(head)
}

var replyOpening = regexp.MustCompile(`(?m)^\s*\{\s*("version":\s*\d+,\s*)?"(nodes":\s*\[\s*(\]|\{\s*"(version|payload|metadata)")|edges":\s*\[\s*[\[\]]|conditionalEdges":)`)

// NamedIn returns the channel and the architecture in the name of a saved graph, such
// as oc-mirror's amd64-stable-4.17.json. Either may be empty.
func NamedIn(file string) (channel, arch string) {
	words := strings.Split(strings.TrimSuffix(strings.ToLower(file), ".json"), "-")
	for i, word := range words {
		if named, ok := release.ParseArch(word); ok {
			arch = named
		}
		if i > 0 && slices.Contains(families(), words[i-1]) && release.StreamOf(word+".0").Product != "" {
			channel = words[i-1] + "-" + word
		}
	}
	return channel, arch
}

// families are those of OpenShift's channels, widest first.
func families() []string { return []string{"candidate", "fast", "eus", "stable"} }
