package render

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// DataDates words how old an answer's facts are, as in "releases to 2026-08-20; feeds: go 2026-08-18".
func DataDates(d query.DataDates) string {
	words := "releases to " + cmp.Or(timeAs(d.NewestRelease, time.DateOnly), "a date not known")
	var feeds []string
	for _, feed := range d.Feeds {
		feeds = append(feeds, feed.Name+" "+cmp.Or(timeAs(feed.Date, time.DateOnly), "undated"))
	}
	if len(feeds) > 0 {
		words += "; feeds: " + strings.Join(feeds, ", ")
	}
	return words
}

func timeAs(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(layout)
}

// FleetCSV writes one table: a row for each cluster or, if fixes were asked about, for each time
// in which a cluster was exposed to one. A cluster that never was has a row too.
func FleetCSV(w io.Writer, r *query.FleetReport) error {
	columns, rowsOf := clusterColumns, func(c query.Cluster) [][]string { return [][]string{clusterCells(c)} }
	if len(r.Fixes) > 0 {
		columns, rowsOf = exposureColumns, func(c query.Cluster) [][]string { return exposureRows(c, r.Fixes) }
	}
	records := [][]string{slices.Concat([]string{"Cluster", "Cluster id", "Release"}, columns, []string{"Problem", "Notes", "Source", "Data", "Reported"})}
	for _, c := range r.Clusters {
		notes := strings.Join(c.Notes, " ")
		if c.OtherProduct != "" {
			notes = "It is " + c.OtherProduct + ", not OpenShift."
		}
		for _, cells := range rowsOf(c) {
			record := slices.Concat([]string{c.Name, c.ID, c.Release}, cells, make([]string, len(columns)-len(cells)),
				[]string{c.Problem, notes, c.Source, DataDates(r.Data), timeAs(r.Date, time.RFC3339)})
			for i, cell := range record {
				record[i] = document.SpreadsheetText(document.Printable(cell))
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

var clusterColumns = []string{
	"Support", "Support ends", "Extended support ends", "Risks", "Take", "Risks of the route",
	"Open", "Critical", "Important", "Moderate", "Low", "Unrated", "Cannot be ruled out",
	"Later stream closes", "Later stream closes in part", "Take closes", "Take closes in part",
}

// clusterCells ends where the rest is not known.
func clusterCells(c query.Cluster) []string {
	support, routeRisks := cmp.Or(c.Support, &query.Support{}), []query.Risk{}
	for _, hop := range c.Route {
		if routeRisks = append(routeRisks, hop.Risks...); !hop.RisksKnown {
			routeRisks = nil
			break
		}
	}
	cells := []string{string(support.Status), support.Ends, support.ExtendedEnds, riskCell(c.Risks), c.Take, riskCell(routeRisks)}
	v := c.Vulnerabilities
	if v == nil {
		return cells
	}
	counts := []int{
		len(v.Open), v.BySeverity["critical"], v.BySeverity["important"], v.BySeverity["moderate"], v.BySeverity["low"], v.BySeverity["unrated"], v.Unknown,
		len(v.ByLaterStream.Everywhere), len(v.ByLaterStream.InPart),
	}
	if v.ByTake != nil {
		counts = append(counts, len(v.ByTake.Everywhere), len(v.ByTake.InPart))
	}
	for _, n := range counts {
		cells = append(cells, fmt.Sprint(n))
	}
	return cells
}

func riskCell(risks []query.Risk) string {
	if risks == nil {
		return "not known"
	}
	var names []string
	for _, risk := range risks {
		if risk.Applies != query.RuledOut && !slices.Contains(names, risk.Name) {
			names = append(names, risk.Name)
		}
	}
	return strings.Join(names, " ")
}

var exposureColumns = []string{
	"Fix", "Status", "Take", "First released in", "First released on", "In its stream", "In its stream on",
	"Exposure", "From", "To", "On releases", "Ended by",
}

func exposureRows(c query.Cluster, fixes []query.FleetFix) (rows [][]string) {
	if c.OtherProduct != "" {
		return [][]string{nil}
	}
	for i, own := range c.Fixes {
		lead := slices.Concat([]string{own.ID, own.Standing(), own.Take}, fixReleaseCells(fixes[i].First), fixReleaseCells(own.First))
		for _, t := range own.Exposed {
			exposure, to := "exposed", cmp.Or(timeAs(t.To, time.RFC3339), "not known")
			if t.Unknown {
				exposure = "unknown"
			}
			if t.Ongoing {
				to = ""
			}
			rows = append(rows, slices.Concat(lead, []string{exposure, cmp.Or(timeAs(t.From, time.RFC3339), "not known"), to, strings.Join(t.Releases, " "), t.EndedBy}))
		}
		switch {
		case len(own.Exposed) > 0:
		case own.NoHistory:
			rows = append(rows, append(lead, "no history"))
		default:
			rows = append(rows, append(lead, "never"))
		}
	}
	return rows
}

func fixReleaseCells(r *query.FixRelease) []string {
	if r == nil {
		return []string{"", ""}
	}
	release := r.Release
	if r.Built {
		release += " (by its build's date)"
	}
	if r.OrEarlier {
		release += " or earlier"
	}
	return []string{release, r.Date}
}
