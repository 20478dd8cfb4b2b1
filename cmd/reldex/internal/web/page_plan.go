package web

import (
	"strings"

	"github.com/reldex/reldex/query/render"
)

type planView struct {
	frame
	From, To, Channel, Versions, Arch string // as they were given
	Complete                          bool
	Report                            *render.PlanReport // nil until FROM is named
	Downloads                         []download
}

// planPage shows the way from one release to another, or with a format, gives it as a document.
func planPage(r *request) (reply, error) {
	complete, err := r.flag("complete")
	if err != nil {
		return reply{}, err
	}
	view := planView{
		frame: frame{Title: "Plan an upgrade"}, Complete: complete,
		From: r.text("from"), To: r.text("to"), Channel: r.text("channel"), Versions: r.text("versions"), Arch: r.text("arch"),
	}
	if view.From == "" {
		return asPage("plan", view)
	}
	upgrade, err := r.plan()
	if err != nil {
		return reply{}, err
	}
	report := render.PlanOf(upgrade, render.PlanOptions{Complete: complete, Links: r.links})
	switch r.text("format") {
	case "markdown":
		return written(markdownType, report.Markdown)
	case "html":
		return written(htmlType, report.HTML)
	}
	for i, section := range report.Sections {
		report.Sections[i].More = strings.ReplaceAll(section.More, "--complete", "“Every list in full”")
	}
	file := strings.TrimSuffix("plan-"+upgrade.From+"-to-"+upgrade.To, "-to-")
	view.Title, view.Report, view.Downloads = report.Headline, &report, []download{
		{"HTML", address("/plan", r.params, "format", "html"), file + ".html"},
		{"Markdown", address("/plan", r.params, "format", "markdown"), file + ".md"},
		{"JSON", address("/api/v1/plan", r.only("from", "to", "channel", "versions", "arch")), file + ".json"},
	}
	return asPage("plan", view)
}
