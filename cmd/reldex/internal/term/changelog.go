package term

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// Changelog prints a changelog.
func (p *Printer) Changelog(log *query.Log) {
	p.line(bold.of(log.To.Version), plain.of(": changes from ", log.From.Version))
	p.line(faint.of("Created ", cmp.Or(date(log.To.Created), "on an unknown day"), ", digest ", cmp.Or(log.To.Digest, "unknown")))
	for _, note := range log.Notes {
		p.Note(note)
	}
	var components, gates [][]span
	for _, c := range log.Components {
		version := plain.of(c.Version)
		if c.From != "" {
			version = green.of(c.From, " → ", c.Version)
		}
		components = append(components, []span{plain.of(c.Name), version})
	}
	p.block("Components", components)
	for _, row := range log.Gates.Rows {
		gates = append(gates, []span{plain.of(row.Gate), faint.of(gateSummary(log.Gates.Columns, row))})
	}
	p.block("Feature gates", gates)
	p.names("New images", imageNames(log.New))
	p.names("Removed images", log.Removed)
	p.rebuilt(log)
	for _, s := range log.Sections {
		p.section(s)
	}
	var packages [][]span
	for _, c := range log.Packages {
		packages = append(packages, []span{plain.of(c.Name), faint.of(render.PackageChange(c))})
	}
	p.block("Packages of the operating system", packages)
	var contents [][]span
	for _, c := range log.Contents {
		contents = append(contents, []span{plain.of(c.Name), faint.of(render.ContentChange(c))})
	}
	p.block("Changes inside the images", contents)
	p.cveSections(&query.CVEList{Closed: log.Closed}, false)
	p.Gaps(log.Gaps)
}

// rebuilt gives each image a line of its own, if there is something to say of why it was rebuilt.
func (p *Printer) rebuilt(log *query.Log) {
	const heading = "Rebuilt without code change"
	if len(log.Contents) == 0 {
		p.names(heading, imageNames(log.Rebuilt))
		return
	}
	var rows [][]span
	for _, image := range log.Rebuilt {
		rows = append(rows, []span{plain.of(image.Name), faint.of(render.WhyRebuilt(log, image.Name))})
	}
	p.block(heading, rows)
}

func (p *Printer) block(heading string, rows [][]span) {
	if len(rows) > 0 {
		p.line()
		p.line(bold.of(heading))
		p.table("  ", rows)
	}
}

// names prints a heading over some names, several to a line.
func (p *Printer) names(heading string, names []string) {
	var rows [][]span
	for _, name := range names {
		if last := len(rows) - 1; last >= 0 && len(rows[last][0].text)+len(name) < 76 {
			rows[last][0].text += "  " + name
		} else {
			rows = append(rows, []span{plain.of(name)})
		}
	}
	p.block(heading, rows)
}

func imageNames(images []index.Image) (names []string) {
	for _, image := range images {
		names = append(names, image.Name)
	}
	return names
}

// gateSummary gives a gate's status by feature set, naming profiles only where they differ.
func gateSummary(columns []index.GateColumn, row index.GateRow) string {
	var parts []string
	columns = columns[:min(len(columns), len(row.Status))]
	for start, end := 0, 0; start < len(columns); start = end {
		uniform := true
		for ; end < len(columns) && columns[end].FeatureSet == columns[start].FeatureSet; end++ {
			uniform = uniform && row.Status[end] == row.Status[start]
		}
		if uniform {
			parts = append(parts, columns[start].FeatureSet+": "+row.Status[start])
		}
		for i := start; i < end && !uniform; i++ {
			parts = append(parts, columns[i].FeatureSet+"/"+columns[i].Profile+": "+row.Status[i])
		}
	}
	return strings.Join(parts, "; ")
}

func (p *Printer) section(s query.Section) {
	p.line()
	p.line(bold.of(strings.Join(s.Images, ", ")), faint.of(fmt.Sprintf("  %s %.8s..%.8s", s.Source, s.From, s.To)))
	if remark := render.Remark(s); remark != "" {
		p.line(yellow.of("  ", remark))
	}
	for _, e := range s.Entries {
		spans := []span{cyan.of(fmt.Sprintf("  %-8s ", query.Ref{PR: e.PR, Commit: e.Commit}.Label()))}
		if len(e.Issues) > 0 {
			spans = append(spans, yellow.of(strings.Join(e.Issues, ", "), ": "))
		}
		spans = append(spans, plain.of(e.Title))
		if e.Reverted != nil {
			spans = append(spans, red.of(" (reverted by ", e.Reverted.Label(), ")"))
		}
		p.line(spans...)
	}
	if s.Elided > 0 {
		p.line(faint.of("  and ", count(s.Elided, "elided commit"), ", which --complete lists"))
	}
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.DateOnly)
}
