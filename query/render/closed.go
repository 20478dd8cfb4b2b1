package render

import (
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// closedIn returns the sections of a changelog's vulnerabilities.
func closedIn(log *query.Log) []CVESection { return CVESections(&query.CVEList{Closed: log.Closed}) }

// Line words a row but for its id.
func (r CVERow) Line() string {
	return document.Printable(r.Summary + " (" + r.Where(8) + ")")
}
