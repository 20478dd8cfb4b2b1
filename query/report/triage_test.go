package report_test

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/openvex/go-vex/pkg/vex"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
	"github.com/reldex/reldex/testdata/rig"
)

// triagedWith returns an answer with so many entries in each of its lists.
func triagedWith(count int) *query.Triaged {
	t := &query.Triaged{Release: query.Release{Version: "4.1.0"}, Caveat: "Mind the versions."}
	for i := range count {
		status := []query.ImageStatus{query.ImageAffected, query.ImageUnknown, query.ImageFixed, query.ImageNotAffected}[4*i/count]
		f := &query.Finding{
			ID: fmt.Sprint("CVE-2025-", 1000+i), Release: "4.1.0", Image: "a|<b>", Status: status, Disputed: status == query.ImageUnknown,
			Evidence: query.Claim{Reason: "is in range"}, Take: "4.2.0", Advice: query.Advice{Risks: []string{"SlowDrain"}},
		}
		t.Findings, t.Rows = append(t.Findings, f), append(t.Rows, query.ReportRow{Cells: []string{f.ID}, Finding: f, IsUnderstood: true})
		t.Targets = append(t.Targets, query.Target{From: "4.1.0", Stream: "4.2", Release: "4.2.0", Closes: 1, Advice: query.Advice{Risks: []string{"SlowDrain"}, Gone: []string{"retired"}}})
		t.Clusters = append(t.Clusters, query.ScannedCluster{Name: fmt.Sprint("east-", i)})
		t.Outside = append(t.Outside, query.OutsideImage{Image: fmt.Sprint("shop-", i)})
		t.NotUnderstood = append(t.NotUnderstood, query.NotUnderstood{File: "scan.csv", Line: i + 1, Reason: "no id"})
		t.Files = append(t.Files, &query.ScannedFile{Name: "scan.csv", Format: "table", FilledDown: 1})
		t.Gaps = append(t.Gaps, query.Gap{Releases: []string{"4.1.0"}, Cause: fmt.Sprint("cause ", i), Remedy: "ingest it"})
	}
	t.Summary = query.TriageSummary{StatusCounts: query.StatusCounts{Affected: count}, Reported: count, NotUnderstood: count}
	return t
}

func TestTriageInEveryFormat(t *testing.T) {
	t.Parallel()
	for count, words := range map[int][]string{
		0:  {"4.1.0: no finding is judged", "The report has no findings."},
		1:  {"1 affected", "1 not understood", "Affected (1)", "a|<b>", "4.2.0 (known risks)", "SlowDrain", "retired", "east-0", "shop-0", "scan.csv, line 1: no id", "merged cell", "cause 0"},
		40: {"Not affected (10)", "disputed", "CVE-2025-1039", "east-39", "shop-39", "line 40", "and 39 other files", "cause 39"},
	} {
		triaged := triagedWith(count)
		d := report.Triage(triaged)
		inEveryFormat(t, d, words...)
		if markdown := written(t, d.Markdown, document.Options{}); strings.Count(markdown, " 4.1.0: cause") != count || strings.Contains(markdown, `\*`) {
			t.Errorf("each of %d gaps should be an item:\n%s", count, markdown)
		}

		var table, statements strings.Builder
		rig.Must(t, render.TriageCSV(&table, triaged))
		if rows, err := csv.NewReader(strings.NewReader(table.String())).ReadAll(); err != nil || len(rows) != 1+count {
			t.Errorf("the CSV of %d: %v\n%s", count, err, &table)
		}
		rig.Must(t, render.OpenVEX(&statements, triaged, time.Now()))
		if parsed, err := vex.Parse([]byte(statements.String())); err != nil || len(parsed.Statements) != count {
			t.Errorf("the OpenVEX of %d: %v\n%s", count, err, &statements)
		}
	}
}
