package web

import (
	"html/template"
	"net/url"
	"slices"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/report"
)

type triageView struct {
	frame
	Given url.Values
	// Address is that of the findings. It is empty until a report is uploaded.
	Address   string
	Findings  template.HTML
	Statuses  []triageChoice
	Least     []triageChoice
	Targets   []query.Target
	Downloads []download
}

// A triageChoice is one box of a filter.
type triageChoice struct {
	Value, Label string
	Checked      bool
}

func (r *request) triageView() triageView {
	choices := func(name string, all ...triageChoice) []triageChoice {
		for i, c := range all {
			isDefault := c.Value == "" && r.text(name) == ""
			all[i].Checked = isDefault || slices.Contains(r.params[name], c.Value)
		}
		return all
	}
	type c = triageChoice
	return triageView{
		frame: frame{Title: "Triage a report"}, Given: r.params,
		Statuses: choices("status", c{Value: "affected", Label: "Affected"}, c{Value: "unknown", Label: "Unknown"},
			c{Value: "fixed", Label: "Fixed"}, c{Value: "not_affected", Label: "Not affected"}),
		Least: choices("severity", c{Label: "Any severity"}, c{Value: "moderate", Label: "From moderate"},
			c{Value: "important", Label: "From important"}, c{Value: "critical", Label: "Critical"}),
	}
}

func triageForm(r *request) (reply, error) { return asPage("triage", r.triageView()) }

// takeReports keeps the reports that the form has posted, and leads to their findings.
func takeReports(r *request) (reply, error) {
	const maxReports = 16
	files, err := r.readForm(maxReports)
	if err != nil {
		return reply{}, err
	}
	if len(files) == 0 {
		return reply{}, invalid("choose a scanner's report")
	}
	return redirect(address("/triage/findings/"+r.kept.keep(files), r.only("in", "image", "column", "arch"))), nil
}

// triagePage judges the reports of an upload, anew for each filter and each download.
func triagePage(r *request) (reply, error) {
	files := r.kept.find(r.PathValue("upload"))
	if files == nil {
		return reply{}, notFound("the server no longer has this report: choose it again")
	}
	t, err := r.triage(files...)
	if err != nil {
		return reply{}, err
	}
	if r.wantsFile() {
		return r.triageFile(t)
	}
	d, view := report.Triage(t), r.triageView()
	view.Title, view.Taken = d.Title.String(), r.notesOn(r.text("in"))
	view.Address, view.Findings, view.Targets = r.URL.Path, r.htmlOf(d), t.Targets
	name := "triage"
	if len(t.Releases) == 0 && t.Release.Version != "" {
		name += "-" + t.Release.Version
	}
	view.Downloads = append(r.documentDownloads(name), download{"OpenVEX", address(r.URL.Path, r.params, "format", "openvex"), name + ".vex.json"})
	return asPage("triage", view)
}

// refuseTriage shows a fault in the form. If the reports are still kept, they need not be chosen again.
func refuseTriage(r *request, f fault) reply {
	view, form := r.triageView(), *r
	if r.kept.find(r.PathValue("upload")) != nil {
		view.Address = r.URL.Path
	} else {
		form.Request = r.Clone(r.Context())
		form.URL.Path = "/triage"
	}
	view.Problem = form.problemOf(f, "in")
	return asRefusal(r, f, "triage", view)
}
