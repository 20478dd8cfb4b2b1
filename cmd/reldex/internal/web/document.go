package web

import (
	"html/template"
	"io"
	"strings"

	"github.com/reldex/reldex/query/document"
)

// A reportView is a page that shows a document. A page with a form or a picture has a template of its own.
type reportView struct {
	frame
	Kicker    string // what kind of page it is
	Heading   template.HTML
	Buttons   []button
	Downloads []download
	Report    template.HTML
}

// A button leads to a related page.
type button struct{ Label, URL string }

// A download is a link that saves a file.
type download struct{ Label, URL, File string }

// fill puts a document into a view.
func (r *request) fill(view *reportView, d *document.Document) {
	var heading strings.Builder
	_ = d.HTMLTitle(&heading, document.Options{Pages: r.pageOf}) // a builder does not fail
	view.Title, view.Heading, view.Report = d.Title.String(), template.HTML(heading.String()), r.htmlOf(d)
}

// show replies with a page that has nothing but a document or, given a format, with its file.
func (r *request) show(d *document.Document, view reportView) (reply, error) {
	if r.wantsFile() {
		return r.asFile(d)
	}
	r.fill(&view, d)
	return asPage("report", view)
}

// htmlOf returns a document, but for its title, to stand in a page.
func (r *request) htmlOf(d *document.Document) template.HTML {
	var markup strings.Builder
	_ = d.HTMLBlocks(&markup, document.Options{Pages: r.pageOf}) // a builder does not fail
	return template.HTML(markup.String())                        // the writer has escaped every word
}

// pageOf returns the address of a topic's page, for the request's architecture.
func (r *request) pageOf(topic document.Topic) string {
	arch := r.only("arch")
	switch {
	case topic.Fix != "":
		return address("/fix", arch, "q", topic.Fix, "in", topic.Release, "image", topic.Image)
	case topic.From != "":
		return address("/compare", arch, "from", topic.From, "to", topic.Release, "image", topic.Image)
	case topic.Stream != "":
		return streamURL(topic.Stream)
	}
	return releaseURL(nameOf(r.ix, topic.Release, r.text("arch")))
}

// wantsFile reports whether a page is asked for as one of its [documentDownloads].
func (r *request) wantsFile() bool { return r.text("format") != "" }

// asFile replies with a whole document, in the format that the request names.
func (r *request) asFile(d *document.Document) (reply, error) {
	switch format := r.text("format"); format {
	case "markdown":
		return written(markdownType, func(w io.Writer) error { return d.Markdown(w, document.Options{Complete: true}) })
	case "html":
		return written(htmlType, func(w io.Writer) error { return d.HTML(w, document.Options{}) })
	case "text":
		return written(textType, func(w io.Writer) error { return d.Text(w, document.Options{Complete: true, NoCommands: true}) })
	case "csv":
		return written(csvType, d.CSV)
	default:
		return reply{}, invalid("format %q is not known: use text, markdown, html or csv", format)
	}
}

// documentDownloads returns the links that save the request's page as a file with some name.
func (r *request) documentDownloads(name string) []download {
	at := func(format string) string { return address(r.URL.Path, r.params, "format", format) }
	return []download{{"HTML", at("html"), name + ".html"}, {"Markdown", at("markdown"), name + ".md"}, {"CSV", at("csv"), name + ".csv"}}
}

// styleSheet is the documents' style, and then the pages' own.
func styleSheet(*request) (reply, error) {
	own, err := files.ReadFile("assets/style.css")
	return content("text/css; charset=utf-8", append([]byte(document.Style), own...)), err
}
