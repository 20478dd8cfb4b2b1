package term

import (
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// erratum prints what an erratum fixes.
func (p *Printer) erratum(e *query.ErratumReport) {
	var rows [][]span
	for _, cve := range e.CVEs {
		rows = append(rows, []span{cyan.of(cve.ID), yellow.of(cve.Severity), plain.of(cve.Summary)})
	}
	p.block("Vulnerabilities", rows)
	p.names("Bugs", e.Bugs)
}

// listing is the vendor's word on a bug, which stands out if history disagrees.
func listing(l query.VendorWord) span {
	if l.History != "" {
		return yellow.of(render.VendorWord(l))
	}
	return faint.of(render.VendorWord(l))
}

func (p *Printer) listings(listings []query.VendorWord) {
	var rows [][]span
	for _, l := range listings {
		rows = append(rows, []span{listing(l), faint.of(l.URL)})
	}
	p.block("The vendor's word", rows)
}
