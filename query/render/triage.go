package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// A TriageReport is a judged report, in the words and the order that every form of it has.
// All of its text is [document.Printable].
type TriageReport struct {
	Headline string
	// Remarks say how the release was chosen, what was not counted, and what was amiss.
	Remarks []string
	// Counts and Targets are the first screen. A table with no rows is not shown.
	Counts, Targets TriageTable
	// Advice follows the targets. It may be empty.
	Advice string
	// Lists are the findings of each status that occurs, and then the images that are not judged.
	Lists  []TriageTable
	Caveat string
	Gaps   []query.Gap
}

// A TriageTable is one table of a [TriageReport].
type TriageTable struct {
	Heading string
	Status  query.ImageStatus // of its findings, if it lists any
	Columns []string
	Rows    [][]string
}

// TriageOf words the answer of [query.Triage].
func TriageOf(t *query.Triaged) TriageReport {
	s := t.Summary
	r := TriageReport{
		Headline: fmt.Sprintf("%s: %d affected, %d unknown, %d fixed, %d not affected", t.Release.Version, s.Affected, s.Unknown, s.Fixed, s.NotAffected),
		Remarks:  triageRemarks(t), Counts: countsTable(s), Targets: targetsTable(t), Caveat: t.Caveat, Gaps: t.Gaps,
	}
	if len(t.Findings) == 0 {
		r.Headline = t.Release.Version + ": no finding is judged"
	}
	if i := slices.IndexFunc(t.Targets, func(target query.Target) bool { return target.Closes > 0 }); i >= 0 {
		r.Advice = fmt.Sprintf("For the way to a target and its risks, run `reldex plan %s %s`.", t.Release.Name, t.Targets[i].Release)
	}
	for _, f := range t.Findings {
		if len(r.Lists) == 0 || r.Lists[len(r.Lists)-1].Status != f.Status {
			r.Lists = append(r.Lists, findingsTable(f.Status))
		}
		r.Lists[len(r.Lists)-1].add(findingRow(f)...)
	}
	outside := TriageTable{Heading: "Not judged: images in no payload", Columns: []string{"Image", "Findings", "Why"}}
	for _, image := range t.Outside {
		outside.add(image.Image, strconv.Itoa(image.Findings), image.Reason)
	}
	if len(outside.Rows) > 0 {
		r.Lists = append(r.Lists, outside)
	}
	return r
}

func (t *TriageTable) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = document.Printable(cell)
	}
	t.Rows = append(t.Rows, cells)
}

func triageRemarks(t *query.Triaged) (remarks []string) {
	s := t.Summary
	if t.Inferred {
		remarks = append(remarks, "The release is inferred: "+t.Release.Name+" alone has the images' digests.")
	}
	if judged := s.Reported - s.Outside - s.BelowSeverity; judged > len(t.Findings) {
		remarks = append(remarks, fmt.Sprintf("Equal findings are folded: %d count as %d.", judged, len(t.Findings)))
	}
	if s.Outside > 0 {
		remarks = append(remarks, fmt.Sprintf("Not judged: %s of %s that no indexed payload is known to have.", english.Plural(s.Outside, "finding", ""), english.Plural(len(t.Outside), "image", "")))
	}
	if s.BelowSeverity > 0 {
		remarks = append(remarks, "Left out: "+english.Plural(s.BelowSeverity, "finding", "")+" of a lower severity.")
	}
	if s.Reported == 0 {
		remarks = append(remarks, "The report has no findings.")
	}
	for _, note := range t.Notes {
		remarks = append(remarks, document.Printable(note))
	}
	return remarks
}

func countsTable(s query.TriageSummary) TriageTable {
	table := TriageTable{Heading: "Findings by severity", Columns: []string{"Severity", "Affected", "Unknown", "Fixed", "Not affected"}}
	for _, c := range s.BySeverity {
		table.add(c.Severity, strconv.Itoa(c.Affected), strconv.Itoa(c.Unknown), strconv.Itoa(c.Fixed), strconv.Itoa(c.NotAffected))
	}
	return table
}

func targetsTable(t *query.Triaged) TriageTable {
	table := TriageTable{Heading: "Targets", Columns: []string{"Stream", "Take", "Closes", "Leaves"}}
	for _, target := range t.Targets {
		var parts []string
		for _, c := range target.BySeverity {
			parts = append(parts, fmt.Sprint(c.Affected+c.Unknown, " ", c.Severity))
		}
		closes := "nothing that is known"
		if target.Closes > 0 {
			closes = fmt.Sprintf("%d (%s)", target.Closes, strings.Join(parts, ", "))
		}
		table.add(target.Stream, cmp.Or(target.Release, "-"), closes, strconv.Itoa(target.Leaves))
	}
	return table
}

func findingsTable(status query.ImageStatus) TriageTable {
	words := StatusWords(status, "")
	table := TriageTable{Heading: strings.ToUpper(words[:1]) + words[1:], Status: status, Columns: []string{"Id", "Severity", "Image", "Take", "Evidence"}}
	if isClear(status) {
		table.Columns = []string{"Id", "Severity", "Image", "Evidence"}
	}
	return table
}

func findingRow(f *query.Finding) []string {
	where := cmp.Or(f.Image, "the release")
	switch {
	case len(f.Images) > 0:
		where += " (" + english.Plural(len(f.Images), "image", "") + ")"
	case len(f.Workloads) > 1:
		where += " (" + english.Plural(len(f.Workloads), "workload", "") + ")"
	}
	if isClear(f.Status) {
		return []string{publishedID(f.ID), f.Severity, where, findingEvidence(f)}
	}
	take := cmp.Or(f.Take, "none known")
	if f.Candidate != "" {
		take = "only " + f.Candidate
	}
	return []string{publishedID(f.ID), f.Severity, where, take, findingEvidence(f)}
}

// findingEvidence words a finding's evidence in one line, with any that disagrees.
func findingEvidence(f *query.Finding) string {
	line := Evidence(f.Evidence)
	if len(f.Images) > 0 {
		line = "in " + f.Images[0] + ", " + line
	}
	if !strings.Contains(line, f.Package) {
		line = strings.TrimSpace(f.Package+" "+f.Version) + ": " + line
	}
	for _, other := range (ImageGroup{Component: query.Component{Claim: f.Evidence, Others: f.Others}}).Disagreeing() {
		line += "; but " + other
	}
	return line
}

// publishedID spells an id as its database does, and as scanners match it.
func publishedID(id string) string {
	if rest, isGitHubs := strings.CutPrefix(id, "GHSA-"); isGitHubs {
		return "GHSA-" + strings.ToLower(rest)
	}
	return id
}
