package web

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"mime"
	"mime/multipart"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

type triageView struct {
	frame
	In, Image string // as they were given
	Report    *render.TriageReport
	Release   query.Release
	Targets   []query.Target
	// The page carries its downloads, as the server keeps nothing to make them from.
	CSV, OpenVEX template.URL
}

func triageForm(r *request) (reply, error) {
	return asPage("triage", triageView{frame: frame{Title: "Triage a report"}, In: r.text("in"), Image: r.text("image")})
}

// triagePage judges the reports that the form has posted.
func triagePage(r *request) (reply, error) {
	scans, err := r.readForm()
	if err != nil {
		return reply{}, err
	}
	t, err := query.Triage(r.Context(), r.ix, scans, query.TriageOptions{In: r.text("in"), Image: r.text("image")})
	if err != nil {
		return reply{}, err
	}
	var csv, vex bytes.Buffer
	if err := cmp.Or(render.TriageCSV(&csv, t), render.OpenVEX(&vex, t, r.now)); err != nil {
		return reply{}, err
	}
	report := render.TriageOf(t)
	return asPage("triage", triageView{
		frame: frame{Title: report.Headline, Taken: r.notesOn(r.text("in"))}, In: r.text("in"), Image: r.text("image"),
		Report: &report, Release: t.Release, Targets: t.Targets,
		CSV: dataURL("text/csv", csv.Bytes()), OpenVEX: dataURL(jsonType, vex.Bytes()),
	})
}

// readForm reads the files of the posted form as reports, and its other fields as parameters.
func (r *request) readForm() (scans []*query.Scan, err error) {
	const maxReports, maxField = 16, 1 << 10
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // without a boundary, no part can be read
	form := multipart.NewReader(bytes.NewReader(r.body), params["boundary"])
	for {
		part, err := form.NextPart()
		switch {
		case errors.Is(err, io.EOF) && len(scans) == 0:
			return nil, invalid("choose a scanner's report")
		case errors.Is(err, io.EOF):
			return scans, nil
		case err != nil:
			return nil, invalid("the form cannot be read: %v", err)
		case part.FileName() == "":
			value, _ := io.ReadAll(io.LimitReader(part, maxField)) // the next part tells of a form that is cut short
			r.params.Set(part.FormName(), string(value))
		case len(scans) == maxReports:
			return nil, invalid("the page takes at most %d reports: zip them, or use the command line", maxReports)
		default:
			scan, err := query.ReadScan(part.FileName(), part, maxReportBytes)
			if err != nil {
				return nil, err
			}
			scans = append(scans, scan)
		}
	}
}

// refuseTriage shows a fault in the form. A suggestion fills its field, and the report must be chosen again.
func refuseTriage(r *request, f fault) reply {
	form := *r
	form.Request = r.Clone(r.Context())
	form.URL.Path = "/triage"
	view := triageView{frame: frame{Title: "Triage a report", Problem: form.problemOf(f, "in")}, In: r.text("in"), Image: r.text("image")}
	return asRefusal(r, f, "triage", view)
}

func dataURL(contentType string, data []byte) template.URL {
	return template.URL("data:" + contentType + ";base64," + base64.StdEncoding.EncodeToString(data))
}
