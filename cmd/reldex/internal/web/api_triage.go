package web

import (
	"bytes"
	"io"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// maxReportBytes limits a report as it is sent, and again as it is unpacked.
const maxReportBytes = 64 << 20

func (r *request) triage(report io.Reader) (*query.Triaged, error) {
	scan, err := query.ReadScan("the report", report, maxReportBytes)
	if err != nil {
		return nil, err
	}
	o := query.TriageOptions{In: r.text("in"), Image: r.text("image"), Severity: r.text("severity"), Arch: r.text("arch")}
	return query.Triage(r.Context(), r.ix, []*query.Scan{scan}, o)
}

func apiTriage(r *request) (reply, error) {
	t, err := r.triage(bytes.NewReader(r.body))
	if err != nil {
		return reply{}, err
	}
	switch format := r.text("format"); format {
	case "", "json":
		return asJSON(t, nil)
	case "csv":
		return written("text/csv; charset=utf-8", func(w io.Writer) error { return render.TriageCSV(w, t) })
	case "markdown":
		return written(markdownType, render.TriageOf(t).Markdown)
	case "openvex":
		return written(jsonType, func(w io.Writer) error { return render.OpenVEX(w, t, r.now) })
	default:
		return reply{}, invalid("format %q is unknown: use json, csv, markdown or openvex", format)
	}
}
