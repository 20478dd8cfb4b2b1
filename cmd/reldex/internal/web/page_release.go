package web

import (
	"html/template"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

// A comparisonView shows a release or a comparison. Its changelog stands apart, beside an index of it.
type comparisonView struct {
	reportView
	From, To, Image, Arch string // what its forms start with
	Images                []string
	Changelog             template.HTML
	Sections              []choice
}

// releasePage shows a release, against the one before it unless another is named.
func releasePage(r *request) (reply, error) {
	name := r.PathValue("release")
	if r.text("from") != "" {
		return r.compare(name)
	}
	release, err := query.OverviewOfRelease(r.Context(), r.ix, name, r.compareOptions())
	if err != nil {
		return reply{}, err
	}
	worded := report.Release(release, r.links)
	if r.wantsFile() {
		return r.asFile(worded)
	}
	view := r.comparisonView(worded, release.Comparison)
	view.Kicker, view.Taken, view.Downloads = "Release", r.notesOn(name), r.documentDownloads(release.Version)
	if c := release.Comparison; c != nil {
		view.Buttons = append(view.Buttons, button{"← " + c.From.Version, releaseURL(c.From.Name)})
	}
	if release.Next != "" {
		view.Buttons = append(view.Buttons, button{release.Next + " →", releaseURL(release.Next)})
	}
	view.Buttons = append(view.Buttons,
		button{"Stream " + release.Stream, streamURL(release.Stream)},
		button{"Open vulnerabilities", releaseURL(release.Name) + "/vulnerabilities"},
		button{"Plan an upgrade", address("/plan", nil, "from", release.Name, "arch", release.Arch)})
	if release.Ambiguity != nil {
		view.Problem = r.problemOf(faultOf(release.Ambiguity), "from")
	}
	return asPage("compare", view)
}

// comparePage shows what changed from one release to another.
func comparePage(r *request) (reply, error) {
	if r.text("to") != "" {
		return r.compare(r.text("to"))
	}
	empty := document.New(document.Text("Compare releases"))
	empty.Add(document.P(document.Quiet.Of("See what changed between any two releases, and which fixes the upgrade would lose.")))
	view := r.comparisonView(empty, nil)
	view.Kicker, view.From = "Comparison", r.text("from")
	return asPage("compare", view)
}

func (r *request) compare(to string) (reply, error) {
	c, err := query.Compare(r.Context(), r.ix, r.text("from"), to, r.compareOptions())
	if err != nil {
		return reply{}, err
	}
	worded := report.Comparison(c, r.links)
	switch {
	case r.text("format") == "json":
		return written(jsonType, func(w io.Writer) error { return render.ComparisonJSON(w, c, r.links) })
	case r.wantsFile():
		return r.asFile(worded)
	}
	view := r.comparisonView(worded, c)
	view.Kicker, view.Taken, view.Downloads = "Comparison", r.notesOn(r.text("from"), to), r.comparisonDownloads(c)
	view.Buttons = []button{{"Swap", r.pageOf(document.Topic{From: c.To.Name, Release: c.From.Name, Image: view.Image})}}
	if !c.Log.Reversed {
		view.Buttons = append(view.Buttons, button{"Plan this upgrade", address("/plan", nil, "from", c.From.Name, "to", c.To.Name, "arch", c.To.Arch)})
	}
	return asPage("compare", view)
}

func (r *request) compareOptions() query.CompareOptions {
	return query.CompareOptions{Images: r.images(), Arch: r.text("arch")}
}

// comparisonView starts the view of a document that has a comparison, which may be nil.
func (r *request) comparisonView(d *document.Document, c *query.Comparison) comparisonView {
	above, changelog := d.Cut(report.ChangelogID)
	view := comparisonView{Changelog: r.htmlOf(changelog), Arch: r.text("arch")}
	r.fill(&view.reportView, above)
	if c == nil {
		view.To = r.PathValue("release")
		return view
	}
	view.From, view.To, view.Image, view.Images = c.From.Name, c.To.Name, strings.Join(c.Images, ","), c.AllImages
	if view.Image != "" && !slices.Contains(view.Images, view.Image) { // a pattern, or several
		view.Images = append(view.Images, view.Image)
	}
	for _, s := range c.Log.Sections {
		view.Sections = append(view.Sections, choice{Label: s.Images[0], URL: "#" + report.SectionID(s), Hits: len(s.Entries)})
	}
	return view
}

func (r *request) comparisonDownloads(c *query.Comparison) []download {
	file := strings.Join(append([]string{c.From.Version, "to", c.To.Version}, c.Images...), "-")
	asOC := url.Values{"from": {c.From.Name}, "to": {c.To.Name}, "image": c.Images}
	return append(r.documentDownloads(file),
		download{"JSON", address(r.URL.Path, r.params, "format", "json"), file + ".json"},
		download{"oc's Markdown", address("/api/v1/changelog", asOC, "format", "markdown"), file + "-oc.md"},
		download{"oc's JSON", address("/api/v1/changelog", asOC), file + "-oc.json"})
}

// vulnerabilitiesPage lists all that a release still has.
func vulnerabilitiesPage(r *request) (reply, error) {
	name := r.PathValue("release")
	list, err := query.CVEs(r.Context(), r.ix, "", name, query.CVEOptions{Open: true, Images: r.images(), Arch: r.text("arch")})
	if err != nil {
		return reply{}, err
	}
	worded := report.CVEs(list, r.links)
	if r.wantsFile() {
		return r.asFile(worded)
	}
	file := strings.Join(append([]string{"vulnerabilities", list.To.Version}, list.Images...), "-")
	view := struct {
		reportView
		Image string
	}{Image: r.text("image")}
	r.fill(&view.reportView, worded)
	view.Kicker, view.Taken, view.Buttons = "Open vulnerabilities", r.notesOn(name), []button{{"Release " + list.To.Version, releaseURL(list.To.Name)}}
	view.Downloads = append(r.documentDownloads(file),
		download{"JSON", address("/api/v1/cves", r.only("image"), "to", list.To.Name, "open", "true"), file + ".json"})
	return asPage("vulnerabilities", view)
}
