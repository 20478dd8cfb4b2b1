package term

import (
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// Triage prints a judged report: one screen to decide by, and then each finding.
func (p *Printer) Triage(t *query.Triaged) {
	r := render.TriageOf(t)
	p.line(bold.of(r.Headline))
	p.Lines(r.Remarks...)
	p.triageTable(r.Counts)
	p.triageTable(r.Targets)
	if r.Advice != "" {
		p.Lines(r.Advice)
	}
	for _, list := range r.Lists {
		p.triageTable(list)
	}
	p.line()
	p.line(faint.of(r.Caveat))
	p.Gaps(r.Gaps)
}

func (p *Printer) triageTable(t render.TriageTable) {
	if len(t.Rows) == 0 {
		return
	}
	heading := bold
	switch t.Status {
	case query.ImageAffected:
		heading = red
	case query.ImageUnknown:
		heading = yellow
	case query.ImageFixed, query.ImageNotAffected:
		heading = green
	}
	p.line()
	p.line(heading.of(t.Heading))
	rows := make([][]span, 1+len(t.Rows))
	for _, name := range t.Columns {
		rows[0] = append(rows[0], faint.of(strings.ToUpper(name)))
	}
	for i, cells := range t.Rows {
		for _, cell := range cells {
			rows[i+1] = append(rows[i+1], span{plain, cell})
		}
	}
	p.table("  ", rows)
}
