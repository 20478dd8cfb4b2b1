package report

import (
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Bugs words the answer of [query.Bugs], once it is described.
func Bugs(list *query.BugList, links render.Links) *doc.Document {
	d := doc.New(doc.Strong(list.From, " to ", list.To, ": ", counted(len(list.Details), "bug")))
	table := doc.Table{Columns: []string{"Bug", "Title"}, Headless: true}
	for _, bug := range list.Details {
		table.Add(doc.Row{Cells: []doc.Line{{issueLink(links, bug.ID, list.To)}, bugTitle(bug)}}.WithNotes(bugWarning(bug.In)))
	}
	d.Add(table)
	for _, note := range list.Notes {
		d.Add(doc.P(doc.Hinted(note).In(doc.Doubt)))
	}
	d.Add(Gaps(list.Gaps))
	return d
}

// bugTitle prefers the words of the release notes, which are written for users.
func bugTitle(bug query.Bug) doc.Line {
	switch vendor := bug.In.Vendor; {
	case bug.Note != nil && !bug.Note.KnownIssue:
		return doc.Line{doc.Text(bug.Note.Summary), doc.Quiet.Of("  (Release notes of ", bug.Note.Release, ")")}
	case bug.Title == "" && vendor != nil:
		return doc.Line{doc.Quiet.Of(vendor.Source, " lists it as fixed in ", vendor.Release)}
	}
	return doc.Line{doc.Text(bug.Title)}
}

// bugWarning says so if the release does not surely have the fix of a bug that its changelog names.
func bugWarning(in *query.In) doc.Line {
	switch {
	case in.Disputed:
		return doc.Line{doc.Disputed.Of("disputed: the evidence disagrees on whether ", in.Release, " has the fix")}
	case in.Status == query.Reverted:
		return doc.Line{doc.Bad.Of("its fix is reverted in ", in.Release)}
	case in.Status == query.Partial:
		return doc.Line{doc.Doubt.Of(in.Release, " has only part of its fix")}
	case in.Status != query.Present:
		return doc.Line{doc.Unknown.Of(in.Release, " is not known to have its fix")}
	}
	return nil
}
