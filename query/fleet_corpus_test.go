package query_test

import (
	"slices"
	"testing"

	"github.com/reldex/reldex/index/update"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// A fleet judges all of its releases at once, and must still say what each other question says of one.
func TestAFleetAgreesWithTheOtherAnswersOnTheCorpus(t *testing.T) {
	ix, ctx := corpusIndex(t, "advisories", "notes", "rpms", "graph-data"), t.Context()
	fixes := []string{"OCPBUGS-56568", "CVE-2024-45338", "CVE-2024-1753"}
	fleet, err := query.Fleet(ctx, ix, []update.Cluster{
		{Label: "a", Version: "4.12.16"}, {Label: "b", Version: "4.16.0"}, {Label: "c", Version: "4.17.39"}, {Label: "d", Version: "4.18.20"},
	}, query.FleetOptions{Fixes: fixes})
	rig.Must(t, err)
	agree := func(what string, got []string, want []query.CVE) {
		t.Helper()
		var ids []string
		for _, cve := range want {
			ids = append(ids, cve.ID)
		}
		if got = slices.Sorted(slices.Values(got)); len(ids) == 0 || !slices.Equal(got, ids) {
			t.Errorf("%s: got %v, want %v", what, got, ids)
		}
	}
	for _, c := range fleet.Clusters {
		open, err := query.CVEs(ctx, ix, "", c.Release, query.CVEOptions{Open: true})
		rig.Must(t, err)
		agree("open in "+c.Release, c.Vulnerabilities.Open, open.Open)
		if c.Vulnerabilities.Unknown < len(open.Unknown) {
			t.Errorf("%s: %d cannot be ruled out, want at least %d", c.Release, c.Vulnerabilities.Unknown, len(open.Unknown))
		}
		plan, err := query.Plan(ctx, ix, c.Release, "", query.PlanOptions{})
		rig.Must(t, err)
		changed, err := query.CVEs(ctx, ix, c.Release, plan.To, query.CVEOptions{})
		rig.Must(t, err)
		if c.Take != plan.To {
			t.Errorf("%s: take %s, want %s", c.Release, c.Take, plan.To)
		}
		agree("closed by "+c.Take, slices.Concat(c.Vulnerabilities.ByTake.Everywhere, c.Vulnerabilities.ByTake.InPart), changed.Closed)
		for i, id := range fixes {
			answer, err := query.Which(ctx, ix, id, query.WhichOptions{In: c.Release, Onward: true})
			rig.Must(t, err)
			if got, want := c.Fixes[i], answer.In; got.Status != want.Status || got.NoEvidence != want.NoEvidence || got.Take != want.Take {
				t.Errorf("%s in %s: got %+v, want %+v", id, c.Release, got, want)
			}
		}
	}
}
