package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Triage words a judged report: one screen to decide by, then each finding, and then how the report was read.
func Triage(t *query.Triaged) *doc.Document {
	d := doc.New(doc.Strong(triageHeadline(t)))
	d.Add(triageRemarks(t)...)
	d.Add(unreadRows(t), scannedClusters(t), findingsBySeverity(t))
	d.Add(triageTargets(t)...)
	for _, findings := range groupBy(t.Findings, func(f *query.Finding) query.ImageStatus { return f.Status }) {
		d.Add(findingsOfStatus(t, findings))
	}
	d.Add(outsideImages(t), scannedFiles(t), caveats(t.Caveat), Gaps(t.Gaps))
	return d
}

func triageHeadline(t *query.Triaged) string {
	s := t.Summary
	counts := fmt.Sprintf("%d affected, %d unknown, %d fixed, %d not affected", s.Affected, s.Unknown, s.Fixed, s.NotAffected)
	if s.StatusCounts == (query.StatusCounts{}) {
		counts = "no finding is judged"
	}
	if unread := s.NotUnderstood + s.Unidentified; unread > 0 {
		counts += fmt.Sprintf("; %d not understood", unread)
	}
	if len(t.Releases) > 0 {
		return counted(len(t.Releases), "release") + ": " + counts
	}
	return cmp.Or(t.Release.Version, "Triage") + ": " + counts
}

func numberCells(numbers ...int) (cells []doc.Line) {
	for _, n := range numbers {
		cells = append(cells, doc.Line{doc.Text(strconv.Itoa(n))})
	}
	return cells
}

func statusCells(c query.StatusCounts) []doc.Line {
	return numberCells(c.Affected, c.Unknown, c.Fixed, c.NotAffected)
}

func scannedClusters(t *query.Triaged) doc.Block {
	table := doc.Table{Columns: []string{"Cluster", "Affected", "Unknown", "Fixed", "Not affected", "Not judged", "Release"}, ID: "clusters"}
	for _, c := range t.Clusters {
		release := doc.Line{doc.Text(strings.Join(c.Releases, " and "))}
		switch {
		case len(c.Releases) == 0:
			release = doc.Line{doc.Unknown.Of("none that is indexed")}
		case len(c.Alike) > 0:
			release = append(release, doc.Text(", or a later one with the same scanned images, up to ", c.Alike[len(c.Alike)-1]))
		}
		row := doc.Cells(doc.Text(cmp.Or(c.Name, "(not named)")))
		row.Cells = slices.Concat(row.Cells, statusCells(c.StatusCounts), numberCells(c.Outside), []doc.Line{release})
		table.Add(row)
	}
	return doc.Titled("Clusters", table)
}

func findingsBySeverity(t *query.Triaged) doc.Block {
	table := doc.Table{Columns: []string{"Severity", "Affected", "Unknown", "Fixed", "Not affected"}}
	for _, c := range t.Summary.BySeverity {
		table.Add(doc.Row{Cells: append([]doc.Line{{doc.Text(c.Severity)}}, statusCells(c.StatusCounts)...)})
	}
	return doc.Titled("Findings by severity", table)
}

func triageTargets(t *query.Triaged) (sections []doc.Block) {
	for _, targets := range groupBy(t.Targets, func(target query.Target) string { return target.From }) {
		table := doc.Table{Columns: []string{"Stream", "Take", "Closes", "Leaves"}}
		var hint doc.Paragraph
		for _, target := range targets {
			table.Add(targetRow(target))
			if hint == nil && target.Release != "" {
				hint = doc.P(doc.Action("For the route to a target and its risks, run `reldex plan "+target.From+" "+target.Release+"`.", "A plan shows the route to a target, and its risks."))
			}
		}
		heading := "Targets"
		if len(t.Releases) > 0 {
			heading += " from " + targets[0].From
		}
		sections = append(sections, doc.Titled(heading, table, hint))
	}
	return sections
}

func targetRow(target query.Target) doc.Row {
	stream, leaves := doc.Text(target.Stream), doc.Text(strconv.Itoa(target.Leaves))
	switch {
	case target.Advice.OutOfReach != "":
		return doc.Cells(stream, doc.Text("-"), doc.Text("nothing in a release that you can update to yet"), leaves)
	case target.Release == "":
		return doc.Cells(stream, doc.Text("-"), doc.Text("nothing that is known"), leaves)
	}
	var parts []string
	for _, c := range target.BySeverity {
		parts = append(parts, fmt.Sprint(c.Affected+c.Unknown, " ", c.Severity))
	}
	return doc.Cells(stream, releaseLink(target.Release), doc.Textf("%d (%s)", target.Closes, strings.Join(parts, ", ")), leaves).
		WithNotes(doc.Line{doc.Doubt.Of(cautions(target.Advice))})
}

// findingsOfStatus lists some findings that have one status. Those that are clear are folded away.
func findingsOfStatus(t *query.Triaged, findings []*query.Finding) doc.Block {
	status := findings[0].Status
	table := doc.Table{Columns: []string{"Id", "Severity", "Image", "Take", "Evidence"}}
	if status.Clear() {
		table.Columns = []string{"Id", "Severity", "Image", "Evidence"}
	}
	for _, f := range findings {
		row := doc.Cells(findingLink(f), doc.Text(f.Severity), doc.Text(placeOfFinding(t, f)))
		if !status.Clear() {
			row.Cells = append(row.Cells, doc.Line{takeOfFinding(f)})
		}
		evidence := doc.Line{doc.Text(f.Explain())}
		if f.Disputed {
			evidence = doc.Line{doc.Badge(doc.Disputed, "disputed"), doc.Text(": ", f.Explain())}
		}
		row.Cells = append(row.Cells, evidence)
		table.Add(row.WithNotes(doc.Line{doc.Doubt.Of(cautionOfFinding(f))}))
	}
	badge := ImageBadge(query.Claim{Status: status}, "")
	heading := badge.Tone.Of(strings.ToUpper(badge.Text[:1]), badge.Text[1:], " (", strconv.Itoa(len(findings)), ")")
	return doc.Section{Heading: doc.Line{heading}, Blocks: []doc.Block{table}, ID: string(status), Folded: status.Clear()}
}

// findingLink leads to the answer for the finding's own image. The id of another database, such as Snyk's, leads nowhere.
func findingLink(f *query.Finding) doc.Span {
	id := render.PublishedID(f.ID)
	link := doc.Name.Of(id)
	if !index.KindOfID(f.ID).IsVulnerability() {
		return link
	}
	return link.To(render.Links{}.URL(id)).About(doc.Topic{Fix: id, Release: f.Release, Image: f.Image})
}

// takeOfFinding only marks a route's risks, which the targets name: a list may have thousands of findings.
func takeOfFinding(f *query.Finding) doc.Span {
	switch {
	case f.Advice.OutOfReach != "":
		return doc.Text("none yet")
	case len(f.Advice.Risks) > 0:
		return doc.Text(f.Take, " (known risks)")
	case f.Advice.RouteUnknown:
		return doc.Text(f.Take, " (route unknown)")
	}
	return doc.Text(cmp.Or(f.Take, "none known"))
}

func cautionOfFinding(f *query.Finding) string {
	if f.Advice.OutOfReach != "" {
		return "fixed " + outOfReach(f.Advice)
	}
	return cautions(query.Advice{Gone: f.Advice.Gone})
}

func placeOfFinding(t *query.Triaged, f *query.Finding) string {
	place := cmp.Or(f.Image, "the release")
	if len(t.Releases) > 0 {
		place += " of " + f.Release
	}
	switch {
	case len(f.Images) > 0:
		place += " (" + counted(len(f.Images), "image") + ")"
	case len(f.Workloads) > 1:
		place += " (" + counted(len(f.Workloads), "workload") + ")"
	}
	return place
}
