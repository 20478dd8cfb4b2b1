package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

func hitOf(pr int, verdicts ...query.Verdict) query.Hit {
	return query.Hit{
		Ref: query.Ref{Repo: "https://github.com/org/a", PR: pr}, Subject: fmt.Sprint("OCPBUGS-", pr), Streams: verdicts,
		Marked: []query.Text{{Text: "Close <b> "}, {Text: "sockets", Match: true}},
	}
}

func TestSearchInEveryFormat(t *testing.T) {
	t.Parallel()
	for _, n := range []int{0, 1, 30} {
		r, words := &query.Results{Query: "sockets", From: "4.1.0", To: "4.1.1"}, []string{"Suspects between 4.1.0 and 4.1.1", "leads, not findings"}
		for i := 1; i <= n; i++ {
			hit := hitOf(i, query.Verdict{Stream: "4.1", Status: query.Present, First: "4.1.1"})
			hit.Mends = []query.Mend{{Ref: hitOf(100 + i).Ref, Blame: "It broke | us", Release: "4.1.2"}}
			risk := query.RiskHit{Weak: i%2 == 0}
			risk.Name, risk.Streams = fmt.Sprint("Risk", i), []query.RiskStream{{Stream: "4.1", Releases: []string{"4.1.1", "4.1.2", "4.1.3", "4.1.5"}}}
			r.Hits, r.Risks = append(r.Hits, hit), append(r.Risks, risk)
			r.KnownIssues = append(r.KnownIssues, query.KnownIssueHit{Note: query.Note{Summary: fmt.Sprint("Issue ", i)}, Releases: []string{"4.1.1"}})
			r.Packages = append(r.Packages, query.PackageHit{PackageChange: query.PackageChange{Name: fmt.Sprint("rpm", i), To: "2"}, Kind: "rpm"})
			r.FeatureGates = append(r.FeatureGates, query.GateHit{Name: fmt.Sprint("Gate", i), Changes: []string{"Default: Enabled"}})
			r.Leads = append(r.Leads, query.Lead{Subject: fmt.Sprint("GO-2025-", i)})
		}
		if n == 0 {
			r.NotSearched, words = "Only commits were searched.", []string{"Nothing between 4.1.0 and 4.1.1 fits", "Only commits"}
		} else {
			words = append(words, "Close <b> sockets", "It broke | us", "Mended in", "4.1.1 to 4.1.3, 4.1.5")
			for _, name := range []string{"Risk", "Issue ", "rpm", "Gate", "GO-2025-"} {
				words = append(words, fmt.Sprint(name, n))
			}
		}
		inEveryFormat(t, report.Search(r, report.SearchOptions{}), words...)
	}
}

func TestSearchSaysFirstWhatIsWrong(t *testing.T) {
	t.Parallel()
	weak := hitOf(1, query.Verdict{Stream: "4.1", Status: query.Present, First: "4.1.1"})
	weak.Weak, weak.In = true, &query.In{Release: "4.1.0", Status: query.Absent, Grounds: &query.Grounds{}}
	for want, r := range map[string]query.Results{
		"No evidence of “tea”\n\nOnly commits.\n": {},
		"The filters leave no hit for “tea”\nNo change passes the filters. Without them, the search gives 2 hits.\n\nOnly commits.\n": {
			Unfiltered: &query.Total{Hits: 2},
		},
		"Nothing fits “tea” well\nThe hits below are weak: each has only a few of the words.\n\norg/a#1  Close <b> sockets  (weak)\n  4.1.1\n\nOnly commits.\n": {
			Weak: true, Hits: []query.Hit{weak},
		},
	} {
		r.Query, r.NotSearched = "tea", "Only commits."
		d := report.Search(&r, report.SearchOptions{})
		if got := written(t, d.Text, document.Options{}); got != want || strings.Contains(written(t, d.HTMLBlocks, document.Options{}), "good") {
			t.Errorf("got, perhaps in green:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestAHitsRunOfStreamsPassesOverNoneThatLacksTheFix(t *testing.T) {
	t.Parallel()
	var o report.SearchOptions
	var verdicts []query.Verdict
	for _, name := range []string{"4.2", "4.3", "4.4", "4.5", "4.7", "4.8", "5.0"} {
		o.Streams = append(o.Streams, index.StreamSize{Stream: release.StreamOf(name + ".0")})
		if name != "4.3" && name != "4.8" {
			verdicts = append(verdicts, query.Verdict{Stream: name, Status: query.Present, Inherited: true})
		}
	}
	got := written(t, report.Search(&query.Results{Hits: []query.Hit{hitOf(1, verdicts...)}}, o).Text, document.Options{})
	if !strings.HasSuffix(got, "\n  inherited by 4.2  inherited by 4.4 to 4.5  inherited by 4.7  inherited by 5.0\n") {
		t.Errorf("got:\n%s", got)
	}
}
