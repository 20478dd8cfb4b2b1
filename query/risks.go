package query

import (
	"slices"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/route"
)

// Risk is a known way in which an update can go wrong.
type Risk struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Message string `json:"message"`
	// FixedIn is the release of the same stream that ends it, if one is declared.
	FixedIn string   `json:"fixedIn,omitempty"`
	Applies Exposure `json:"applies"`
	// PromQL gives 1 on a cluster that the risk applies to, and 0 on others.
	PromQL string `json:"promql,omitempty"`
}

// Exposure says whether a risk applies to a cluster.
type Exposure string

// The exposures.
const (
	EveryCluster Exposure = "always"
	Unevaluated  Exposure = "unevaluated" // only the cluster can tell
	Exposed      Exposure = "yes"         // by the cluster's own evaluation
	RuledOut     Exposure = "no"          // likewise
)

// riskOf describes a risk of the updates to a version.
func riskOf(g *route.Graph, r update.Risk, version string) Risk {
	risk := Risk{Name: r.Name, URL: r.URL, Message: r.Message, FixedIn: g.FixedIn(r.Name, version), Applies: Exposure(g.Exposure(r))}
	if i := slices.IndexFunc(r.Rules, func(rule update.Rule) bool { return rule.PromQL != "" }); i >= 0 && risk.Applies != EveryCluster {
		risk.PromQL = r.Rules[i].PromQL
	}
	return risk
}
