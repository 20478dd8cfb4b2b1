package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query/internal/platform"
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
	// OtherPlatform is set if it is plainly another platform's. If its own rule proves that, Applies
	// is RuledOut. If only its name says so, Applies stays Unevaluated, and it counts as any other.
	OtherPlatform bool `json:"otherPlatform,omitempty"`
}

// Exposure says whether a risk applies to a cluster.
type Exposure string

// The exposures.
const (
	EveryCluster Exposure = "always"
	Unevaluated  Exposure = "unevaluated" // only the cluster can tell
	Exposed      Exposure = "yes"         // by the cluster's own evaluation
	RuledOut     Exposure = "no"          // likewise, or by its platform
)

// riskOf describes a risk of the updates to a version.
func riskOf(g *route.Graph, r update.Risk, version string) Risk {
	risk := Risk{Name: r.Name, URL: r.URL, Message: r.Message, FixedIn: g.FixedIn(r.Name, version), Applies: Exposure(g.Exposure(r))}
	if i := slices.IndexFunc(r.Rules, func(rule update.Rule) bool { return rule.PromQL != "" }); i >= 0 && risk.Applies != EveryCluster {
		risk.PromQL = r.Rules[i].PromQL
	}
	switch risk.Applies {
	case RuledOut:
		risk.OtherPlatform = g.IsRuledOutByPlatform(r)
	case Unevaluated:
		risk.OtherPlatform = g.Platform().IsAnothers(platform.Spaced(r.Name), r.Message+" "+risk.PromQL)
	}
	return risk
}

// Updates says how a release is offered to clusters.
type Updates struct {
	Channels []string `json:"channels"`
	// Risks names those that some update to the release has. It is nil if they are not known.
	Risks []string `json:"risks,omitzero"`
}

// graphs are the update graphs of an index, by architecture. Each is loaded when it is first needed.
type graphs map[string]*route.Graph

func (all graphs) of(ix *index.Index, arch string) (_ *route.Graph, err error) {
	if all[arch] == nil {
		all[arch], err = route.Load(ix, arch)
	}
	return all[arch], err
}

// updatesOf returns nil if neither a release's channels nor its risks are known.
func (all graphs) updatesOf(ix *index.Index, s index.Summary) (*Updates, error) {
	g, err := all.of(ix, s.Arch)
	if err != nil || !g.KnowsChannels(s.Version) {
		return nil, err
	}
	u := &Updates{Channels: append([]string{}, g.Channels(s.Version)...)}
	if g.Covers(s.Version) {
		u.Risks = []string{}
	}
	for _, risk := range g.RisksOf(s.Version) {
		u.Risks = append(u.Risks, risk.Name)
	}
	return u, nil
}

// UpdatesOf returns the channels of the release at a position, and the risks that
// some update to it has. The first result is nil if the index knows neither.
func UpdatesOf(ix *index.Index, position int) (*Updates, []Risk, error) {
	all, s := graphs{}, ix.Releases()[position]
	updates, err := all.updatesOf(ix, s)
	if updates == nil {
		return nil, nil, err
	}
	var risks []Risk
	for _, risk := range all[s.Arch].RisksOf(s.Version) {
		risks = append(risks, riskOf(all[s.Arch], risk, s.Version))
	}
	return updates, risks, nil
}
