package query_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/testdata/rig"
)

// knownVulnerabilities holds answers that once were a false "yes".
func (j judged) knownVulnerabilities(t *testing.T) {
	for _, c := range []struct{ id, in, image string }{
		{"CVE-2024-24786", "4.16.69", "cluster-network-operator"}, // an erratum against the version
		{"CVE-2025-31133", "4.20.0", ""},                          // the node's runc
		{"CVE-2023-44487", "4.17.20", ""},                         // commits alone
		{"CVE-2026-40179", "4.13.70", "telemeter"},                // a pseudo-version
	} {
		answer, err := query.Which(t.Context(), j.ix, c.id, query.WhichOptions{In: c.in, Image: c.image, Onward: true})
		if rig.Must(t, err); answer.In.Status != query.Unknown {
			t.Errorf("%s is %s in %s", c.id, answer.In.Status, c.in)
		}
	}
	for _, id := range []string{"CVE-2023-44487", "GHSA-v23v-6jw2-98fq"} {
		if len(j.which(t, id, "4.17.20").Related) != 2 {
			t.Errorf("%s lacks its two related advisories", id)
		}
	}
}

// vulnerabilitiesAreSound draws vulnerabilities that some older release has, and asks later ones about them.
func (j judged) vulnerabilitiesAreSound(t *testing.T) {
	old, err := query.CVEs(t.Context(), j.ix, "", "4.13.0", query.CVEOptions{Open: true})
	rig.Must(t, err)
	random, counts := rand.New(rand.NewPCG(24, 2)), map[query.Standing]int{}
	followed := map[[2]string]bool{}
	for _, stream := range []string{"4.16", "4.17", "4.18", "4.20"} {
		release := j.releaseOf(stream, random)
		asker, err := query.NewAsker(j.ix, query.WhichOptions{In: release, Onward: true})
		rig.Must(t, err)
		for range 25 {
			answer, err := asker.Ask(t.Context(), old.Open[random.IntN(len(old.Open))].ID)
			rig.Must(t, err)
			in := answer.In
			counts[in.Status]++
			if in.Status == query.Present && hasEvidenceAgainst(answer) {
				t.Errorf("%s is fixed in %s, against %+v", answer.Query, release, in.Components)
			}
			if in.Take != "" && j.which(t, answer.Query, in.Take).In.Status != query.Present {
				t.Errorf("%s: %s is to be taken, and lacks the fix", answer.Query, in.Take)
			}
			for _, c := range append(in.Components, query.Component{Take: in.Take, Advice: in.Advice}) {
				if pair := [2]string{release, c.Take}; c.Take != "" && !followed[pair] && random.IntN(40) == 0 {
					followed[pair] = true
					j.canFollow(t, release, c.Take, c.Advice)
				}
			}
		}
	}
	if t.Log(counts, len(followed), "routes"); counts[query.Present] < 10 || len(followed) < 10 {
		t.Error("the sample shows too little")
	}
}

func hasEvidenceAgainst(a *query.Answer) bool {
	isAgainst := func(c query.Component) bool {
		isWaived := c.Basis == "vendor" && c.Status == query.ImageNotAffected
		hasAffected := slices.ContainsFunc(c.Others, func(other query.Claim) bool { return other.Status == query.ImageAffected })
		isContested := hasAffected && !isWaived
		return !c.Status.Clear() || c.Disputed || isContested
	}
	isOpen := func(r query.RelatedAdvisory) bool { return len(r.Affected) > 0 }
	return a.Disputed || a.NoEvidence || slices.ContainsFunc(a.In.Components, isAgainst) || slices.ContainsFunc(a.Related, isOpen)
}

// canFollow checks advice against the plan of the same update.
func (j judged) canFollow(t *testing.T, from, take string, advice query.Advice) {
	t.Helper()
	isStable := func(version string) bool { return index.Summary{Version: version}.Stable() }
	if isStable(from) && !isStable(take) {
		t.Errorf("a cluster on %s is told to take %s", from, take)
	}
	plan, err := query.Plan(t.Context(), j.ix, from, take, query.PlanOptions{Channel: advice.Channel})
	if rig.Must(t, err); plan.NoRoute != nil {
		t.Errorf("a cluster on %s is told to take %s, with %+v: %s", from, take, advice, plan.NoRoute.Why)
	}
}

// bugAdviceCanBeFollowed asks old releases about bugs that were fixed in later ones.
func (j judged) bugAdviceCanBeFollowed(t *testing.T) {
	random, bugs := rand.New(rand.NewPCG(24, 3)), j.listedBugs(t)
	for followed := 0; followed < 12; {
		bug, release := bugs[random.IntN(len(bugs))][0], j.releaseOf([]string{"4.15", "4.16", "4.17"}[random.IntN(3)], random)
		if in := j.which(t, bug, release).In; in.Take != "" {
			followed++
			j.canFollow(t, release, in.Take, in.Advice)
			if status := j.which(t, bug, in.Take).In.Status; status != query.Present {
				t.Errorf("%s: %s is to be taken, and is %s", bug, in.Take, status)
			}
		}
	}
}
