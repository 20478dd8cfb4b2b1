package graph

import (
	"strings"

	"github.com/reldex/reldex/index/update"
)

// Risk is a risk as the graph data, a graph and a ClusterVersion all write it.
type Risk struct {
	Name, URL, Message string
	MatchingRules      []struct {
		Type   string
		PromQL struct{ PromQL string }
	} `yaml:"matchingRules"`
}

// Stored returns the risk as the index has it.
func (r Risk) Stored() update.Risk {
	risk := update.Risk{Name: strings.TrimSpace(r.Name), URL: strings.TrimSpace(r.URL), Message: strings.TrimSpace(r.Message)}
	for _, rule := range r.MatchingRules {
		risk.Rules = append(risk.Rules, update.Rule{Type: rule.Type, PromQL: strings.TrimSpace(rule.PromQL.PromQL)})
	}
	return risk
}

func storedRisks(written []Risk) (risks []update.Risk) {
	for _, r := range written {
		risks = append(risks, r.Stored())
	}
	return risks
}
