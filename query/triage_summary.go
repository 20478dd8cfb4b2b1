package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/triage"
)

const triageCaveat = "Versions show what is shipped, not whether its code is reached. What closes a finding in Go itself, " +
	"or in an RPM inside a component's image, is known only where Red Hat says so."

// triagedOf gives a result the names and the counts of an answer.
func triagedOf(ix *index.Index, result *triage.Result, o triage.Options) *Triaged {
	t := &Triaged{
		Inferred: o.In == triage.NoRelease && len(result.Releases) > 0, Caveat: triageCaveat,
		Targets: []Target{}, Findings: []*Finding{}, Outside: outsideImages(result.Rows), NotUnderstood: []NotUnderstood{},
	}
	for _, release := range result.Releases {
		t.Releases = append(t.Releases, Describe(ix, release))
		t.Release = t.Releases[0]
	}
	if len(t.Releases) == 1 {
		t.Releases = nil
	}
	findings := map[*triage.Finding]*Finding{}
	for _, f := range result.Findings {
		findings[f] = findingOf(ix, f)
		t.Findings = append(t.Findings, findings[f])
		t.Summary.add(findings[f].Status)
	}
	slices.SortStableFunc(t.Findings, compareFindings)
	if slices.ContainsFunc(t.Findings, func(f *Finding) bool { return f.Evidence.OwnProgramsOnly }) {
		t.Caveat += " " + ownProgramsOnly
	}
	t.Summary.BySeverity = countBySeverity(result.Findings)
	for i, row := range result.Rows {
		t.countRow(row, o.Least)
		// A cell may have a CVE and its GHSA, which are one finding.
		isRepeat := i > 0 && row.Line != nil && row.Finding != nil && row.Line == result.Rows[i-1].Line && row.Finding == result.Rows[i-1].Finding
		if !isRepeat {
			t.Rows = append(t.Rows, reportRowOf(row, findings[row.Finding]))
		}
	}
	for _, target := range result.Targets {
		t.Targets = append(t.Targets, targetOf(ix, target))
	}
	t.Clusters = clustersOf(ix, result)
	return t
}

func (t *Triaged) countRow(row triage.Row, least scan.Severity) {
	if row.Problem != "" {
		t.addNotUnderstood(row.Row)
		return
	}
	t.Summary.Reported++
	if row.Tie.Unidentified && triage.Counts(scan.SeverityOf(row.Severity), least) {
		t.Summary.Unidentified++
	}
	if row.Finding == nil {
		t.Summary.Outside++
	} else if !row.Finding.Counts {
		t.Summary.BelowSeverity++
	}
}

func (t *Triaged) addNotUnderstood(row *scan.Row) {
	const maxNotes = 5
	entry := NotUnderstood{File: row.File.Name, Reason: row.Problem}
	if row.Line != nil {
		entry.Line = row.Line.Number
	}
	t.NotUnderstood = append(t.NotUnderstood, entry)
	if t.Summary.NotUnderstood++; len(t.Notes) < maxNotes {
		t.Notes = append(t.Notes, entry.String())
	}
}

func (n NotUnderstood) String() string {
	if n.Line == 0 {
		return n.File + ": " + n.Reason
	}
	return fmt.Sprintf("%s, line %d: %s", n.File, n.Line, n.Reason)
}

func reportRowOf(row triage.Row, finding *Finding) ReportRow {
	r := ReportRow{Finding: finding, Unjudged: row.Problem, IsUnderstood: row.Problem == ""}
	r.Columns, r.Cells = row.Cells()
	switch {
	case !r.IsUnderstood && row.Line == nil:
		r.Unjudged = row.File.Name + ": " + row.Problem
	case r.IsUnderstood && finding == nil:
		r.Unjudged = cmp.Or(row.Tie.Outside, "it is below the severity that counts")
	}
	return r
}

func outsideImages(rows []triage.Row) []OutsideImage {
	counts := map[OutsideImage]int{}
	for _, row := range rows {
		if tie := row.Tie; tie != nil && tie.Outside != "" {
			counts[OutsideImage{Image: tie.Scanned, Reason: tie.Outside, Unidentified: tie.Unidentified}]++
		}
	}
	images := slices.AppendSeq([]OutsideImage{}, maps.Keys(counts))
	slices.SortFunc(images, func(a, b OutsideImage) int {
		return cmp.Or(strings.Compare(a.Image, b.Image), strings.Compare(a.Reason, b.Reason))
	})
	for i, image := range images {
		images[i].Findings = counts[image]
	}
	return images
}

func clustersOf(ix *index.Index, result *triage.Result) []ScannedCluster {
	if len(result.Clusters) == 0 || result.Clusters[len(result.Clusters)-1].Name == "" {
		return nil
	}
	clusters, byName := make([]ScannedCluster, len(result.Clusters)), map[string]*ScannedCluster{}
	for i, c := range result.Clusters {
		clusters[i] = ScannedCluster{Name: c.Name, Releases: versionsAt(ix, c.Releases), Alike: versionsAt(ix, c.Alike)}
		byName[c.Name] = &clusters[i]
	}
	for _, f := range result.Findings {
		for _, name := range distinctIn(f.Rows, func(row *triage.Row) string { return row.Cluster }) {
			byName[name].add(ImageStatus(f.Verdict.Status))
		}
	}
	for _, row := range result.Rows {
		if row.Tie != nil && row.Tie.Outside != "" {
			byName[row.Cluster].Outside++
		}
	}
	return clusters
}

func (c *StatusCounts) add(status ImageStatus) {
	switch status {
	case ImageAffected:
		c.Affected++
	case ImageUnknown:
		c.Unknown++
	case ImageFixed:
		c.Fixed++
	case ImageNotAffected:
		c.NotAffected++
	}
}

func countBySeverity(findings []*triage.Finding) []SeverityCounts {
	var counts [scan.Critical + 1]StatusCounts
	for _, f := range findings {
		counts[f.Severity].add(ImageStatus(f.Verdict.Status))
	}
	occurring := []SeverityCounts{}
	for severity, count := range slices.Backward(counts[:]) {
		if count != (StatusCounts{}) {
			occurring = append(occurring, SeverityCounts{scan.Severity(severity).String(), count})
		}
	}
	return occurring
}

// narrow keeps the findings that pass a test, and their rows. With no test, all stay.
func (t *Triaged) narrow(isShown func(*Finding) bool) {
	if isShown == nil {
		return
	}
	all := len(t.Findings)
	t.Findings = slices.DeleteFunc(t.Findings, func(f *Finding) bool { return !isShown(f) })
	t.Summary.Hidden = all - len(t.Findings)
	shown := map[*Finding]bool{}
	for _, f := range t.Findings {
		shown[f] = true
	}
	t.Rows = slices.DeleteFunc(t.Rows, func(row ReportRow) bool { return !shown[row.Finding] })
}
