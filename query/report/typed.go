package report

import (
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// Meanings words the subjects that a typed text may stand for, such as the bug and the pull requests with a number.
func Meanings(text string, m query.Meaning) *doc.Document {
	d := doc.New(doc.Strong("Which ", text, "?"))
	table := doc.Table{Columns: []string{"Subject", "What it is"}}
	for _, lead := range m.Subjects {
		table.Add(doc.Cells(doc.Name.Of(lead.Subject).About(doc.Topic{Fix: lead.Subject, Release: m.Release}), doc.Text(lead.Title)))
	}
	d.Add(table)
	return d
}
