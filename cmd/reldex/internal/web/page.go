package web

import (
	"embed"
	"html/template"
	"io"
	"net/http"
	"sync"
)

//go:embed templates assets
var files embed.FS

// templates has one for each page, named for its file, and the parts they share.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs()).ParseFS(files, "templates/*.html"))
})

// A frame is what every page has around its content.
type frame struct {
	Title string
	Box   string // the text in the search box
	Home  bool   // the page has a box of its own
}

func writePage[View any](w io.Writer, name string, view View) error {
	return templates().ExecuteTemplate(w, name+".html", view)
}

func asPage[View any](name string, view View) (reply, error) {
	return written(htmlType, func(w io.Writer) error { return writePage(w, name, view) })
}

func refuseAsPage(r *request, f fault) reply {
	re, err := asPage("error", struct {
		frame
		Fault fault
	}{frame{Title: http.StatusText(f.Status), Box: r.text("q")}, f})
	if err != nil {
		return refuseAsText(r, f)
	}
	re.status = f.Status
	return re
}

// asset answers with an embedded file.
func asset(name, contentType string) func(*request) (reply, error) {
	return func(*request) (reply, error) {
		body, err := files.ReadFile("assets/" + name)
		return content(contentType, body), err
	}
}
