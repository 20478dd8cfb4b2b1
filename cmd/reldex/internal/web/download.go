package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

// A download is a link that saves a file.
type download struct{ Label, URL, File string }

func (c *comparison) downloads(same url.Values) []download {
	file := c.From.Version + "-to-" + c.To.Version
	if c.Image != "" {
		file += "-" + strings.ReplaceAll(c.Image, ", ", "-")
	}
	at := func(path, format string) string {
		return address(path, same, "from", c.FromName, "to", c.ToName, "format", format)
	}
	return []download{
		{"Markdown", at("/compare/download", "markdown"), file + ".md"},
		{"JSON", at("/compare/download", "json"), file + ".json"},
		{"oc's Markdown", at("/api/v1/changelog", "markdown"), file + "-oc.md"},
		{"oc's JSON", at("/api/v1/changelog", "json"), file + "-oc.json"},
	}
}

// comparisonFile is what a comparison's page shows, whole: the fixes that are lost, and every change.
func comparisonFile(r *request) (reply, error) {
	to, err := query.Resolve(r.ix, r.text("to"), r.text("arch"))
	if err != nil {
		return reply{}, err
	}
	c, err := changesBetween(r, to.Release)
	if err != nil {
		return reply{}, err
	}
	if r.text("format") == "json" {
		var changelog bytes.Buffer
		err := render.JSON(&changelog, c.Log, r.links)
		return asJSON(struct {
			Images    string          `json:"images,omitempty"`
			Missing   *query.Losses   `json:"missing"`
			Changelog json.RawMessage `json:"changelog"`
		}{c.Image, c.Losses, changelog.Bytes()}, err)
	}
	return written(markdownType, func(w io.Writer) error {
		lossesErr := report.Missing(c.Losses, r.links).Markdown(w, document.Options{Complete: true})
		_, breakErr := io.WriteString(w, "\n")
		return cmp.Or(lossesErr, breakErr, render.Markdown(w, c.Log, r.links))
	})
}
