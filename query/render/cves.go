package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
)

// A CVESection is one list of a [query.CVEList], as it is shown.
type CVESection struct {
	Heading string
	Rows    []CVERow
	Remark  string // on what is counted and not listed
}

// A CVERow is a vulnerability and its images.
type CVERow struct {
	query.CVE
	Images []string
	Rest   string // what else there is to say of its images
}

// CVESections returns the lists that are not empty, each worst first.
func CVESections(list *query.CVEList) (sections []CVESection) {
	var whole, inPart, unknown []query.CVE
	for _, cve := range list.Closed {
		if len(cve.Remaining) == 0 {
			whole = append(whole, cve)
		} else {
			inPart = append(inPart, cve)
		}
	}
	ofGo := 0
	for _, cve := range list.Unknown {
		if len(cve.Components) == 1 && cve.Components[0].Image == "" {
			ofGo++
		} else {
			unknown = append(unknown, cve)
		}
	}
	sections = []CVESection{
		{Heading: "Vulnerabilities closed", Rows: cveRows(whole)},
		{Heading: "Vulnerabilities closed in some images only", Rows: cveRows(inPart)},
		{Heading: "Vulnerabilities opened", Rows: cveRows(list.Opened)},
		{Heading: "Open vulnerabilities", Rows: cveRows(list.Open)},
		{Heading: "Vulnerabilities that cannot be ruled out", Rows: cveRows(unknown)},
	}
	if ofGo > 0 {
		sections[len(sections)-1].Remark = fmt.Sprint(ofGo, " of Go itself, for git does not show which Go built an image.")
	}
	return slices.DeleteFunc(sections, func(s CVESection) bool { return len(s.Rows) == 0 && s.Remark == "" })
}

func cveRows(cves []query.CVE) (rows []CVERow) {
	for _, cve := range cves {
		row := CVERow{CVE: cve}
		row.Summary = cmp.Or(row.Summary, Evidence(cve.Components[0].Claim)) // as for one that only a commit names
		var unknown []string
		for _, c := range cve.Components {
			if c.Status == cve.Components[0].Status || isClear(c.Status) {
				row.Images = append(row.Images, ImageName(c.Image))
			} else {
				unknown = append(unknown, c.Image)
			}
		}
		row.Images = slices.Compact(row.Images)
		switch {
		case len(cve.Remaining) > 0:
			row.Rest = fmt.Sprint("not in ", len(cve.Remaining), " more")
		case len(unknown) > 0:
			row.Rest = fmt.Sprint("unknown in ", len(slices.Compact(unknown)), " more")
		}
		rows = append(rows, row)
	}
	severities := []string{"low", "moderate", "important", "critical"}
	slices.SortStableFunc(rows, func(a, b CVERow) int {
		return slices.Index(severities, b.Severity) - slices.Index(severities, a.Severity)
	})
	return rows
}

// Where names the row's images, up to some number.
func (r CVERow) Where(most int) string {
	if r.Rest == "" {
		return Some(r.Images, most)
	}
	return Some(r.Images, most) + "; " + r.Rest
}

// CVEHeadline sums a list up in one line.
func CVEHeadline(list *query.CVEList) string {
	if list.From == nil {
		return fmt.Sprintf("%s: %d open, and %d that cannot be ruled out", list.To.Version, len(list.Open), len(list.Unknown))
	}
	whole := 0
	for _, cve := range list.Closed {
		if len(cve.Remaining) == 0 {
			whole++
		}
	}
	headline := fmt.Sprintf("%s, against %s: %d closed, %d closed in some images only, %d opened",
		list.To.Version, list.From.Version, whole, len(list.Closed)-whole, len(list.Opened))
	return joinParts(". ", headline, query.Reversal(list.From.Version, list.To.Version))
}

// Unseen words the images of a list whose modules cannot be known, or returns "".
func Unseen(list *query.CVEList) string {
	var parts []string
	for _, g := range GroupImages(list.Unseen) {
		parts = append(parts, Some(g.Images, 4)+" ("+g.Reason+")")
	}
	if len(parts) == 0 {
		return ""
	}
	return "Not judged in full: " + strings.Join(parts, "; ") + "."
}
