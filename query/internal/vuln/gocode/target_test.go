package gocode

import (
	"testing"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

func TestWhereAVersionStands(t *testing.T) {
	type ranges = []fact.AffectedRange
	const pseudoFix = "v0.311.2-0.20260410083055-07c6232d159b"
	for _, test := range []struct {
		version string
		ranges  ranges
		want    standing
	}{
		{"v1.0.0", ranges{{Introduced: "v1.1.0", Fixed: "v1.5.0"}}, beforeFlaw},
		{"v1.1.0", ranges{{Introduced: "v1.1.0", Fixed: "v1.5.0"}}, inRange},
		{"v1.6.0", ranges{{Fixed: "v1.5.0"}, {Introduced: "v1.7.0", Fixed: "v1.7.2"}}, pastFix},
		{"v1.6.0", ranges{{LastAffected: "v1.5.0"}}, pastFix},
		{"v2.0.0+incompatible", ranges{{Fixed: "v1.5.0"}}, pastFix},
		{"v1.5.1-0.20250101000000-abcdefabcdef", ranges{{Fixed: "v1.5.0"}}, pastFix},

		{"v1.8.2-0.20200110114423-1e64d757f711", ranges{{Fixed: pseudoFix}}, misnumbered},
		{"v1.8.2-0.20200110114423-1e64d757f711", ranges{{Fixed: "v0.311.3"}}, misnumbered},
		{"v2.5.0+incompatible", ranges{{Fixed: "v0.311.3"}}, misnumbered},
		{"v0.311.3-0.20260501000000-abcdefabcdef", ranges{{Fixed: pseudoFix}}, pastFix},
		{"v0.0.0-20260301000000-abcdefabcdef", ranges{{Introduced: "v1.1.0"}}, misnumbered},
		{"v0.0.0-20190301000000-abcdefabcdef", ranges{{Introduced: "v1.1.0"}}, beforeFlaw},
	} {
		flaw := Target{AffectedModule: fact.AffectedModule{Ranges: test.ranges}, year: 2026}
		if got, _ := flaw.standingOf(test.version); got != test.want {
			t.Errorf("%s against %v: got %d, want %d", test.version, test.ranges, got, test.want)
		}
	}
}

func TestAProgramOfTheNode(t *testing.T) {
	module := func(path string, ranges ...fact.AffectedRange) Target {
		return Target{AffectedModule: fact.AffectedModule{Path: path, Ranges: ranges}}
	}
	const podman, runc = "github.com/containers/podman", "github.com/opencontainers/runc"
	for _, test := range []struct {
		version string
		targets []Target
		want    claim.Status
	}{
		{"4:1.2.4-2.el9", []Target{module(runc, fact.AffectedRange{Fixed: "v1.2.8"})}, claim.Unknown},
		{"4:1.2.8-1.el9", []Target{module(runc, fact.AffectedRange{Fixed: "v1.2.8"})}, claim.Fixed},
		{"1.0.0-82.rhaos4.6.el8", []Target{module(runc, fact.AffectedRange{Fixed: "v1.0.0-rc95"})}, claim.Unknown},
		{"5.4.0-1.el9", []Target{module(podman+"/v4", fact.AffectedRange{}), module(podman+"/v5", fact.AffectedRange{Fixed: "v5.2.4"})}, claim.Fixed},
		{"5.4.0-1.el9", []Target{module(podman+"/v4", fact.AffectedRange{})}, claim.Unknown},
		{"5.4.0-1.el9", []Target{module(podman+"/v3", fact.AffectedRange{}), module(podman+"/v4", fact.AffectedRange{Fixed: "v4.0.3"})}, claim.Fixed},
		{"4.17.0-2025.el9", []Target{module(kubernetes, fact.AffectedRange{Fixed: "v1.29.9"})}, claim.Fixed},
		{"4.17.0-2025.el9", []Target{module(kubernetes, fact.AffectedRange{Introduced: "v1.30.2", Fixed: "v1.30.9"})}, claim.Unknown},
		{"4.17.0-2025.el9", []Target{module(kubernetes, fact.AffectedRange{Introduced: "v1.31.0"})}, claim.NotAffected},
	} {
		if got := OnNodeRPM(fact.RPM{Name: "program", Version: test.version}, test.targets); got.Status != test.want {
			t.Errorf("%s against %v: got %+v", test.version, test.targets, got)
		}
	}
}
