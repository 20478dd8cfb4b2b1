// Package update describes which updates a cluster is offered, and at what risk:
// the graph data that an update service is given, the graph that it serves, and
// what a cluster makes of that. It reads no file.
package update

import (
	"strings"
	"time"

	"github.com/reldex/reldex/index/release"
)

// A Risk is a known way in which an update can go wrong.
type Risk struct {
	Name, URL, Message string
	// Rules say which clusters it applies to. The first that a cluster can evaluate decides.
	Rules []Rule
}

// A Rule is one of a risk's matching rules.
type Rule struct {
	Type   string // Always, PromQL, or one that came later
	PromQL string
}

// An Edge is an update from one version to another.
type Edge struct{ From, To string }

// Data is a copy of the graph data. With the versions that each payload
// names as previous, it makes the update graph of every architecture.
type Data struct {
	Date     time.Time // of its newest file: it is shown, but does not tell which copy is newer
	Channels []Channel
	Added    []Edge  // edges that no payload states
	Removed  []Block // edges that no cluster is offered
	Declared []Declaration
	// HasBlocks is set if the copy is known to have had blocked-edges/.
	HasBlocks bool
}

// A Channel lists the versions that a cluster which follows it can see.
type Channel struct {
	Name     string   // such as stable-4.17
	Versions []string // VERSION, or VERSION+ARCH for one architecture alone
}

// A Block selects some of the edges into one release.
type Block struct {
	To   string // VERSION, or VERSION+ARCH for one architecture alone
	From string // a regular expression, to be found anywhere in VERSION+ARCH
	// FixedIn is the release that ends a risk. Only the last block before it states that.
	FixedIn string
}

// A Declaration is a risk, in one wording, with the edges that have it.
type Declaration struct {
	Risk
	Blocks []Block
}

// A Graph is an update service's reply for one channel and architecture.
type Graph struct {
	Channel     string // empty if it cannot be told
	Arch        string
	Date        time.Time // when it was saved
	Nodes       []Node    // oldest first
	Edges       []Edge    // those without a risk
	Conditional []Conditional
	// TellsRisks is not set if the reply has no list of conditional edges, as a release controller's has not.
	TellsRisks bool
}

// A Node is a release in a graph.
type Node struct {
	Version  string
	Errata   string // URL
	Channels []string
}

// Conditional edges have the same risks.
type Conditional struct {
	Risks []Risk
	Edges []Edge
}

// Newest returns the graph's newest version. Channels only grow, so it tells the
// age of a graph better than the date of its file, which a copy may lose.
func (g *Graph) Newest() string {
	if len(g.Nodes) == 0 {
		return ""
	}
	return g.Nodes[len(g.Nodes)-1].Version
}

// An Offer is what a cluster's ClusterVersion says of its updates.
type Offer struct {
	From    string // the version that the updates start from
	Updates []Offered
	// Applies has, by name, the risks that the cluster has evaluated.
	Applies map[string]bool
	// Refusal is set if the cluster refuses to move to the next stream.
	Refusal *Refusal
}

// A Refusal is a cluster's condition Upgradeable=False.
type Refusal struct{ Reason, Message string }

// Blocks reports whether a refusal, which may be nil, stops an update. Only a cluster with overrides refuses one within its stream.
func (r *Refusal) Blocks(leavesStream bool) bool {
	if r == nil {
		return false
	}
	return leavesStream || r.Reason == "ClusterVersionOverridesSet" || strings.Contains(r.Message, "cluster version overrides")
}

// Offered is one update that a cluster knows of.
type Offered struct {
	To    string
	Risks []Risk
}

// Family returns the name of a channel less its number: stable for stable-4.17.
func Family(channel string) string {
	return strings.TrimSuffix(strings.TrimRight(channel, "0123456789."), "-")
}

// StreamOf returns the stream that a channel leads to: 4.17 for stable-4.17.
func StreamOf(channel string) release.Stream {
	return release.StreamOf(strings.TrimPrefix(channel, Family(channel)+"-") + ".0")
}
