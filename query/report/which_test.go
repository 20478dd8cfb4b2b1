package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

func TestARunOfStreamsPassesOverNoneThatLacksTheFix(t *testing.T) {
	var o report.WhichOptions
	answer := &query.Answer{Query: "OCPBUGS-1"}
	for _, name := range []string{"4.2", "4.3", "4.4", "4.5", "4.7", "4.8", "5.0"} {
		o.Streams = append(o.Streams, index.StreamSize{Stream: release.StreamOf(name + ".0")})
		if name != "4.3" && name != "4.8" {
			answer.Streams = append(answer.Streams, query.Verdict{Stream: name, Status: query.Present, Inherited: true})
		}
	}
	want := `OCPBUGS-1

By stream
  4.2         present  from the start, inherited from the default branch
  4.4 to 4.5  present  from the start, inherited from the default branch
  4.7         present  from the start, inherited from the default branch
  5.0         present  from the start, inherited from the default branch
`
	if diff := cmp.Diff(want, written(t, report.Which(answer, o).Text, document.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestAnAnswerForOneReleaseIsBrief(t *testing.T) {
	in := &query.In{Release: "4.2.1", Status: query.Present, Grounds: &query.Grounds{}}
	for pr := range 30 {
		in.Changes = append(in.Changes, query.Landing{Ref: query.Ref{Repo: "https://github.com/org/a", PR: pr + 1}, Evidence: "named in its title"})
	}
	answer := &query.Answer{Query: "OCPBUGS-1", In: in, Streams: []query.Verdict{{Stream: "4.9", Status: query.Unreleased}}}
	for all, lines := range map[bool]int{false: 10, true: 35} {
		text := written(t, report.Which(answer, report.WhichOptions{EveryStream: all}).Text, document.Options{Complete: all})
		if strings.Count(text, "\n") != lines || strings.Contains(text, "4.9") != all {
			t.Errorf("with all %t:\n%s", all, text)
		}
	}
}

func TestABatchEndsWithItsGapsAndTotals(t *testing.T) {
	var batch report.Batch
	for i, status := range []query.Standing{query.Unknown, query.Unknown, query.Absent, query.Unknown} {
		batch.Add(&query.Answer{
			Query: "OCPBUGS-1", In: &query.In{Release: "4.2.1", Status: status, NoEvidence: status == query.Absent, Grounds: &query.Grounds{}},
			Gaps: []query.Gap{{Repo: fmt.Sprint("org/", i), Releases: []string{"4.2.1"}, Cause: "no clone", Remedy: "fetch it"}},
		})
	}
	batch.Skip("Total", "it is no id")
	want := `Gaps
  org/0, org/1, and 2 other repositories, for 4.2.1: no clone
To fill in: fetch it.

Total of 5 subjects: 1 no evidence, 3 unknown, 1 not understood
`
	if diff := cmp.Diff(want, written(t, batch.End().Text, document.Options{})); diff != "" {
		t.Error(diff)
	}
	inEveryFormat(t, batch.Table(), "it is no id", "no clone")
}

// affectedImages returns so many images, each with advice.
func affectedImages(n int) (components []query.Component) {
	for i := range n {
		components = append(components, query.Component{
			Image: fmt.Sprint("image-", i), Take: "4.2.2", Advice: query.Advice{Risks: []string{"SlowDrain"}},
			Claim: query.Claim{Status: query.ImageAffected, Basis: "version", Package: "example.test/net", Version: fmt.Sprint("v1.", i, ".0"), Reason: "is in range"},
		})
	}
	return components
}

func someCVEs(n int) (cves []query.CVE) {
	for i := range n {
		cves = append(cves, query.CVE{Vulnerability: query.Vulnerability{ID: fmt.Sprint("CVE-2026-", 1000+i), Summary: "Slow <parsing>"}, Components: affectedImages(n)})
	}
	return cves
}

func TestReportsOfVulnerabilitiesInEveryFormat(t *testing.T) {
	for _, n := range []int{0, 1, 40} {
		var images, ids []string
		if n > 0 {
			images, ids = []string{fmt.Sprint("image-", n-1)}, []string{fmt.Sprint("CVE-2026-", 999+n), "Slow <parsing>"}
		}
		in := &query.In{Release: "4.2.1", Status: query.Absent, NoEvidence: n == 0, Grounds: &query.Grounds{Components: affectedImages(n)}}
		inEveryFormat(t, report.Which(&query.Answer{Query: "CVE-2026-1000", In: in}, report.WhichOptions{}), append(images, "In 4.2.1")...)

		to := query.Release{Version: "4.2.1"}
		inEveryFormat(t, report.CVEs(&query.CVEList{To: to, Open: someCVEs(n)}, render.Links{}), append(ids, fmt.Sprint(n, " open"))...)

		list := &query.CVEList{From: &query.Release{Version: "4.1.0"}, To: to, Closed: someCVEs(n), Spread: someCVEs(n), Totals: &query.CVETotals{Before: n}}
		plan := &query.Upgrade{From: "4.1.0", To: "4.2.1", Hops: []query.Hop{{From: "4.1.0", To: "4.2.1"}}, Contents: query.Contents{Compared: true, CVEs: list}}
		for range n {
			plan.Hops[0].Risks = append(plan.Hops[0].Risks, query.Risk{Name: "SlowDrain", PromQL: "up # ```\nor 0"})
			plan.Gained = append(plan.Gained, query.Gain{ID: "OCPBUGS-1", Component: "etcd"})
			plan.Gaps = append(plan.Gaps, query.Gap{Repo: "org/a", Releases: []string{"4.2.1"}, Cause: "no clone", Remedy: "fetch it"})
		}
		inEveryFormat(t, report.Plan(plan, render.Links{}), append(ids, fmt.Sprint(n, " open before, 0 after"))...)
	}
}

func TestADisputeIsSaidFirstWithBothSides(t *testing.T) {
	c := query.Component{
		Image: "etcd", Others: []query.Claim{affectedImages(1)[0].Claim},
		Claim: query.Claim{Status: query.ImageUnknown, Basis: "vendor", Disputed: true, Reason: "Red Hat fixed it in 4.2.0"},
	}
	in := &query.In{Release: "4.2.1", Status: query.Unknown, Disputed: true, Grounds: &query.Grounds{Components: []query.Component{c}}}
	text := written(t, report.Which(&query.Answer{Query: "CVE-2026-1000", Disputed: true, In: in}, report.WhichOptions{}).Text, document.Options{})
	lines := strings.Split(text, "\n")
	if !strings.Contains(lines[0], "disputed") || !strings.Contains(lines[1], "Red Hat fixed it in 4.2.0, but example.test/net v1.0.0 is in range") {
		t.Error(text)
	}
}
