package render

import (
	_ "embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

//go:embed changelog.html
var pageSource string

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"join":      func(names []string) string { return strings.Join(names, ", ") },
		"printable": Printable,
		"short":     short,
		"remark":    Remark,
		"package":   PackageChange,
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
	}).Parse(pageSource))
})

type pageData struct {
	*query.Log
	Links Links
}

// HTML writes a changelog as one page, with no script and nothing to fetch.
func HTML(w io.Writer, log *query.Log, links Links) error {
	return page().Execute(w, pageData{log, links})
}

// HTMLFragment writes the body of the page that [HTML] writes, to put in another.
// It has no style of its own.
func HTMLFragment(w io.Writer, log *query.Log, links Links) error {
	return page().ExecuteTemplate(w, "changelog", pageData{log, links})
}
