package web

import (
	"bytes"
	"io"
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

// maxReportBytes limits reports as they are sent, and again as they are unpacked.
const maxReportBytes = 64 << 20

// triage judges some reports as the request's parameters say.
func (r *request) triage(reports ...uploadedFile) (*query.Triaged, error) {
	var columns []string
	for _, given := range r.params["column"] {
		for column := range strings.SplitSeq(given, ";") { // a form has one field for all of them
			if strings.TrimSpace(column) != "" {
				columns = append(columns, column)
			}
		}
	}
	scan, err := query.NewScan(query.ScanOptions{Columns: columns, MaxBytes: maxReportBytes})
	if err != nil {
		return nil, err
	}
	for _, file := range reports {
		if err := scan.Read(r.Context(), file.name, bytes.NewReader(file.content)); err != nil {
			return nil, err
		}
	}
	return query.Triage(r.Context(), r.ix, scan, query.TriageOptions{
		In: r.text("in"), Image: r.text("image"), Severity: r.text("severity"), Arch: r.text("arch"),
		Status: strings.Join(r.params["status"], ","), Words: r.text("words"),
	})
}

func apiTriage(r *request) (reply, error) {
	t, err := r.triage(uploadedFile{"the report", r.body})
	if err != nil {
		return reply{}, err
	}
	return r.triageFile(t)
}

// triageFile replies with a judged report in the format that the request names.
func (r *request) triageFile(t *query.Triaged) (reply, error) {
	switch format := r.text("format"); format {
	case "", "json":
		return asJSON(t, nil)
	case "csv": // its cells are in whatever encoding they came in
		return written("text/csv", func(w io.Writer) error { return render.TriageCSV(w, t) })
	case "openvex":
		return written(jsonType, func(w io.Writer) error { return render.OpenVEX(w, t, r.now) })
	case "markdown", "html":
		return r.asFile(report.Triage(t))
	default:
		return reply{}, invalid("format %q is unknown: use json, csv, markdown, html or openvex", format)
	}
}
