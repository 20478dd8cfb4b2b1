package web

import (
	"html/template"
	"strings"

	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

type planView struct {
	frame
	From, To, Channel, Versions, Platform, Arch string        // as they were given
	Report                                      template.HTML // empty until FROM is named
	Comparison                                  string        // the page of every change, if both ends are indexed
	Downloads                                   []download
}

// planPage shows the route from one release to another, or with a format, gives it as a file.
func planPage(r *request) (reply, error) {
	view := planView{
		frame: frame{Title: "Plan an upgrade"},
		From:  r.text("from"), To: r.text("to"), Channel: r.text("channel"), Versions: r.text("versions"),
		Platform: r.text("platform"), Arch: r.text("arch"),
	}
	if view.From == "" {
		return asPage("plan", view)
	}
	upgrade, err := r.plan()
	if err != nil {
		return reply{}, err
	}
	worded := report.Plan(upgrade, r.links)
	if r.wantsFile() {
		return r.asFile(worded)
	}
	file := strings.TrimSuffix("plan-"+upgrade.From+"-to-"+upgrade.To, "-to-")
	view.Title, view.Report = worded.Title.String(), r.htmlOf(worded)
	view.Downloads = append(r.documentDownloads(file), download{"JSON", address("/api/v1/plan", r.only("from", "to", "channel", "versions", "platform", "arch")), file + ".json"})
	if upgrade.Compared {
		view.Comparison = r.pageOf(document.Topic{From: upgrade.From, Release: upgrade.To})
	}
	return asPage("plan", view)
}
