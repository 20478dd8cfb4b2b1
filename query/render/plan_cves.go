package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
)

func (r *PlanReport) addCVEs() {
	list := r.CVEs
	var whole, inPart []query.CVE
	for _, cve := range list.Closed {
		if len(cve.Remaining) == 0 {
			whole = append(whole, cve)
		} else {
			inPart = append(inPart, cve)
		}
	}
	text := fmt.Sprintf("%s; %s; %s", bySeverity(whole, "closed"), bySeverity(inPart, "closed in some images only"), bySeverity(list.Opened, "opened"))
	switch {
	case len(list.Gaps) == 0:
	case len(list.Closed)+len(list.Opened) == 0:
		text = "not known: see what was not collected, below"
	default:
		text = "not known in full (see what was not collected, below); so far " + text
	}
	r.line("Vulnerabilities", text, len(list.Opened) > 0)
	sections := CVESections(list)
	for i, section := range sections {
		s := PlanSection{Heading: section.Heading}
		for _, row := range section.Rows {
			item := PlanItem{Name: row.ID, Text: joinParts(": ", row.Severity, row.Summary), Remark: "(" + row.Where(3) + ")"}
			if strings.HasPrefix(row.ID, "CVE-") {
				item.URL = r.links.URL(row.ID)
			}
			s.Items = append(s.Items, item)
		}
		s.Paragraphs = []string{section.Remark}
		if i == 0 {
			s.Paragraphs = append(s.Paragraphs, list.Caveat, Unseen(list))
		}
		s.Paragraphs = slices.DeleteFunc(s.Paragraphs, func(p string) bool { return p == "" })
		r.shortSection(s)
	}
}

// bySeverity counts vulnerabilities, as in "3 closed (1 important, 2 not rated)".
func bySeverity(cves []query.CVE, what string) string {
	const unrated = "not rated"
	counts := map[string]int{}
	for _, cve := range cves {
		counts[cmp.Or(cve.Severity, unrated)]++
	}
	var parts []string
	for _, severity := range []string{"critical", "important", "moderate", "low", unrated} {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprint(counts[severity], " ", severity))
		}
	}
	if len(parts) == 0 {
		return "0 " + what
	}
	if counts[unrated] == len(cves) {
		parts = []string{unrated}
	}
	return fmt.Sprintf("%d %s (%s)", len(cves), what, strings.Join(parts, ", "))
}
