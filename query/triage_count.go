package query

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// A severity is a step of Red Hat's scale, from the least.
type severity int

const unrated severity = 0

var severityNames = [...]string{unrated: "unrated", "low", "moderate", "important", "critical"}

func (s severity) String() string { return severityNames[s] }

// severityOf reads any scanner's word, such as "High" or "IMPORTANT_VULNERABILITY_SEVERITY".
func severityOf(text string) severity {
	word := strings.ToLower(strings.TrimSpace(text))
	if end := strings.IndexAny(word, "_ .,;:("); end >= 0 {
		word = word[:end]
	}
	switch word {
	case "negligible":
		word = "low"
	case "medium":
		word = "moderate"
	case "high":
		word = "important"
	case "defcon1":
		word = "critical"
	}
	return max(unrated, severity(slices.Index(severityNames[:], word)))
}

func leastSeverity(list string) (least severity, err error) {
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		s := severityOf(word)
		if s == unrated {
			return 0, fmt.Errorf("severity %q is %w: use low, moderate (or medium), important (or high) or critical", word, ErrInvalid)
		}
		least = min(cmp.Or(least, s), s)
	}
	return least, nil
}

func compareFindings(a, b *Finding) int {
	if a.Status != b.Status {
		return vuln.Status(a.Status).Compare(vuln.Status(b.Status))
	}
	if a.Severity != b.Severity {
		return cmp.Compare(severityOf(b.Severity), severityOf(a.Severity))
	}
	return cmp.Or(strings.Compare(a.ID, b.ID), strings.Compare(a.Image, b.Image), strings.Compare(a.Package, b.Package), strings.Compare(a.Version, b.Version))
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

func countBySeverity(findings []*Finding) []SeverityCounts {
	var counts [len(severityNames)]StatusCounts
	for _, f := range findings {
		counts[severityOf(f.Severity)].add(f.Status)
	}
	occurring := []SeverityCounts{}
	for s, count := range slices.Backward(counts[:]) {
		if count != (StatusCounts{}) {
			occurring = append(occurring, SeverityCounts{severityNames[s], count})
		}
	}
	return occurring
}

func (t *triage) count() {
	t.Summary.Reported, t.Summary.BySeverity = len(t.rows), countBySeverity(t.Findings)
	for _, f := range t.Findings {
		t.Summary.add(f.Status)
	}
	outside := map[string]int{}
	for _, row := range t.rows {
		if row.outside != "" {
			outside[row.scanned]++
			t.Summary.Outside++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(outside)) {
		t.Outside = append(t.Outside, OutsideImage{name, outside[name], t.images.ties[name].outside})
	}
}

// addRemarks notes what a report has that could not be read, or that its scanner could not scan.
func (t *triage) addRemarks(s *Scan) {
	if passed := s.report.PassedOver; len(passed) > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s has rows with no id in their column of ids, such as %q. They are passed over.", s.name, passed[0]))
	}
	if failures := s.report.Failures; len(failures) > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s lacks %d of its scans, which failed or did not end. The first: %s", s.name, len(failures), failures[0]))
	}
}

type triagedRow struct {
	reported         *scan.Finding
	scanned, outside string // see tie
	finding          *Finding
}

// ReportRow is one finding as its report has it.
type ReportRow struct {
	// Columns names the cells. Either may be the longer. A report in JSON is given columns.
	Columns, Cells []string
	// Finding is nil if the row was not judged, and Unjudged then says why.
	Finding  *Finding
	Unjudged string
}

// Rows yields all of the reports' findings in their own order, with none folded or left out.
func (t *Triaged) Rows() iter.Seq[ReportRow] {
	return func(yield func(ReportRow) bool) {
		for _, r := range t.rows {
			row := ReportRow{Finding: r.finding, Unjudged: r.outside}
			if r.finding != nil && r.finding.Status == "" {
				row.Finding, row.Unjudged = nil, "it is below the severity that counts"
			}
			row.Columns, row.Cells = r.reported.Row()
			if !yield(row) {
				return
			}
		}
	}
}
