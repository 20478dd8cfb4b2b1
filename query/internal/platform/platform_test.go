package platform

import (
	"testing"

	"github.com/reldex/reldex/index/update"
)

func TestOnlyAProofRulesARiskOut(t *testing.T) {
	const aws, orZero = `cluster_infrastructure_provider{_id="",type="AWS"}`, ` or 0 * group(cluster_infrastructure_provider)`
	for query, onAzure := range map[string]bool{
		`group(` + aws + `)` + orZero: true,
		`(group by (type) (` + aws + `)` + orZero + `) * on () group_left (mode) group(credentials_mode)`: true,
		`topk(1, ` + aws + ` or 0 * cluster_infrastructure_provider)`:                                     true,
		`group(cluster_infrastructure_provider{type!~"Azure|GCP"})` + orZero:                              true,
		`group(cluster_infrastructure_provider{type=~"AWS|Azure"})` + orZero:                              false,
		`group(cluster_infrastructure_provider{type="AWS|Azure"})` + orZero:                               false,
		`group(cluster_infrastructure_provider{type!="AWS"})` + orZero:                                    false,
		`group(` + aws + `) or group(cluster_proxy_enabled)` + orZero:                                     false,
		`1 - (group(` + aws + `)` + orZero + `)`:                                                          false,
		`(group(` + aws + `)` + orZero + `) == bool 0`:                                                    false,
		`group(0 * cluster_infrastructure_provider)`:                                                      false,
		`absent(` + aws + `)`:                 false,
		`group(up) unless group(` + aws + `)`: false,
		`group(` + aws:                        false,
		`group(machines{type="AWS"})`:         false,
	} {
		risk := update.Risk{Rules: []update.Rule{{Type: "PromQL", PromQL: query}}}
		if got := Platform("Azure").RulesOut(risk); got != onAzure {
			t.Errorf("%s is ruled out on Azure: %v", query, got)
		}
		if onAzure && Platform("AWS").RulesOut(risk) {
			t.Errorf("%s is ruled out on its own platform", query)
		}
		risk.Rules = append(risk.Rules, update.Rule{Type: "Always"})
		if Platform("Azure").RulesOut(risk) {
			t.Errorf("%s is ruled out, though it falls back on every cluster", query)
		}
	}
}

func TestOnlyPlainWordsAreAnotherPlatforms(t *testing.T) {
	for _, c := range []struct {
		own            Platform
		headline, text string
		want           bool
	}{
		{"Azure", Spaced("AWSOldBootImages"), "", true},
		{"AWS", Spaced("vSphereStorageMount"), "", true},
		{"VSphere", Spaced("VSphereStorageMount"), "", false},
		{"Azure", "Nodes on AWS do not boot.", "So it is on Azure.", false},
		{"Azure", "Nodes do not boot, except on AWS.", "", false},
		{"Azure", "Nodes on clouds such as AWS do not boot.", "", false},
		{"Azure", "The laws of routing are broken.", "", false},
		{"None", "Nodes on bare metal do not boot.", "", false},
		{"", "Nodes on AWS do not boot.", "", false},
	} {
		if got := c.own.IsAnothers(c.headline, c.text); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
