package web

import (
	"embed"
	"html/template"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/reldex/reldex/query"
)

//go:embed templates assets
var files embed.FS

// templates has one for each page, named for its file, and the parts they share.
var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"streamURL": streamURL, "releaseURL": releaseURL, "outside": outside, "join": strings.Join,
	"number": func(n int) string { return humanize.Comma(int64(n)) }, "maxWords": func() int { return maxWords },
}).ParseFS(files, "templates/*.html"))

// A frame is what every page has around its content.
type frame struct {
	Title   string
	Box     string   // the text in the search box
	Home    bool     // the page has a box of its own
	Kept    []field  // the filters that the box keeps for the next search
	Taken   []string // which releases the names were taken for
	Problem *problem
}

func writePage[View any](w io.Writer, name string, view View) error {
	return templates.ExecuteTemplate(w, name+".html", view)
}

func asPage[View any](name string, view View) (reply, error) {
	return written(htmlType, func(w io.Writer) error { return writePage(w, name, view) })
}

// notesOn says which releases some names were taken for, where a name does not say that itself.
func (r *request) notesOn(names ...string) (notes []string) {
	for _, name := range names {
		if found, err := query.Resolve(r.ix, name, r.text("arch")); err == nil && found.Note != "" {
			notes = append(notes, found.Note)
		}
	}
	return notes
}

// asset answers with an embedded file.
func asset(name, contentType string) func(*request) (reply, error) {
	return func(*request) (reply, error) {
		body, err := files.ReadFile("assets/" + name)
		return content(contentType, body), err
	}
}
