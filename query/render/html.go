package render

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

//go:embed *.html
var templates embed.FS

// documents has a template for each kind of HTML document, under its file's name.
var documents = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"gaps":      Gaps,
		"join":      func(names []string) string { return strings.Join(names, ", ") },
		"printable": document.Printable,
		"short":     short,
		"remark":    Remark,
		"package":   PackageChange,
		"content":   ContentChange,
		"closed":    closedIn,
		"gap":       Gap,
		"remedies":  Remedies,
		"bugzilla":  isBugzilla,
		"repo": func(source string) string {
			if name := index.RepoName(source); name != "" {
				return "https://" + name
			}
			return ""
		},
	}).ParseFS(templates, "*.html"))
})

type pageData struct {
	*query.Log
	Links Links
}

// HTML writes a changelog as one page, with no script and nothing to fetch.
func HTML(w io.Writer, log *query.Log, links Links) error {
	return documents().ExecuteTemplate(w, "changelog.html", pageData{log, links})
}

// HTMLFragment writes the body of the page that [HTML] writes, to put in another.
// It has no style of its own.
func HTMLFragment(w io.Writer, log *query.Log, links Links) error {
	return documents().ExecuteTemplate(w, "changelog", pageData{log, links})
}
