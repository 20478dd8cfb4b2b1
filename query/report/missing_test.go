package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

func someLosses(n int) (losses []query.Loss) {
	for i := range n {
		change := query.Ref{Repo: "https://github.com/org/a", PR: i + 1, Title: fmt.Sprint("OCPBUGS-", i+1, ": Show <b> | *this* as text")}
		losses = append(losses, query.Loss{Ref: change, Status: query.Absent, ArrivesIn: "4.2.1", Awaited: true})
	}
	return losses
}

func TestMissing(t *testing.T) {
	t.Parallel()
	word := func(l query.Losses) *document.Document {
		l.From, l.To = "4.1.2", "4.2.0"
		return report.Missing(&l, render.Links{})
	}
	inEveryFormat(t, word(query.Losses{}), "4.1.2 to 4.2.0: 0 known fixes would be lost")
	inEveryFormat(t, word(query.Losses{Fixes: someLosses(1), Images: []string{"a"}}),
		"1 known fix would be lost in a", "arrives in 4.2.1", "org/a#1", "Show <b> | *this* as text")

	reverted := someLosses(1)
	reverted[0].Revert = &query.Revert{Ref: query.Ref{Repo: "https://github.com/org/a", PR: 900, Title: "Undo it"}, Reason: "The cause is mended.", Since: "4.2.0"}
	many := word(query.Losses{
		Fixes: someLosses(150), Reverted: reverted, Uncertain: []query.Loss{{Ref: reverted[0].Ref, Note: "it has a part"}},
		Unmatched: []query.Loss{{Routine: true}}, Housekeeping: someLosses(2), NotCompared: []string{"https://github.com/org/b"},
		Gaps: []query.Gap{{Repo: "https://github.com/org/c", Releases: []string{"4.2.0"}, Cause: "it is private", Remedy: "sign in"}},
	})
	inEveryFormat(t, many, "150 known fixes would be lost, besides 1 change removed on purpose; gaps may hide more", "org/a#150",
		"reverted since 4.2.0", "org/a#900", "The cause is mended.", "it has a part", "1 routine update", "Housekeeping", "org/b", "it is private")
	var table strings.Builder
	if err := many.CSV(&table); err != nil || strings.Count(table.String(), ",org/a#") != 154 {
		t.Errorf("%v; the spreadsheet is\n%s", err, table.String())
	}

	fixes := someLosses(3)
	fixes[0].ArrivesIn, fixes[1].Awaited, fixes[1].Backport, fixes[2].Awaited = "4.3.0", false, true, false
	inEveryFormat(t, word(query.Losses{Backports: true, Fixes: fixes}),
		"4.2.0 has not been given 3 fixes of 4.1.2", "merged, not yet released", "Backported as far as", "From the default branch")
}

func TestBugs(t *testing.T) {
	t.Parallel()
	word := func(bugs ...query.Bug) *document.Document {
		return report.Bugs(&query.BugList{From: "4.1.1", To: "4.1.2", Details: bugs}, render.Links{})
	}
	in := func(status query.Standing) *query.In {
		return &query.In{Release: "4.1.2", Status: status, Disputed: status == query.Unknown, Grounds: &query.Grounds{}}
	}
	listed := in(query.Present)
	listed.Vendor = &query.VendorWord{Source: "RHSA-2026:0001", Release: "4.1.2"}
	inEveryFormat(t, word(), "4.1.1 to 4.1.2: 0 bugs")
	inEveryFormat(t, word(query.Bug{ID: "OCPBUGS-1", Title: "Stop the leak", In: in(query.Present)}), "1 bug", "Stop the leak")
	inEveryFormat(t, word(
		query.Bug{ID: "OCPBUGS-1", Note: &query.Note{Release: "4.1.2", Summary: "The tap dripped."}, In: in(query.Unknown)},
		query.Bug{ID: "OCPBUGS-2", Title: "Oil the hinges", In: in(query.Reverted)},
		query.Bug{ID: "OCPBUGS-3", In: listed},
	), "3 bugs", "The tap dripped.", "disputed", "its fix is reverted in 4.1.2", "RHSA-2026:0001 lists it")
}
