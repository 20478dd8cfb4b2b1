package report

import (
	"fmt"
	"slices"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Program words the triage of one Go program.
func Program(t *query.TriagedProgram) *doc.Document {
	affected, unknown := t.Count(query.ImageAffected), t.Count(query.ImageUnknown)
	d := doc.New(doc.Strong(t.Program.Path), doc.Textf(": %d affected, %d unknown, %d clear", affected, unknown, len(t.Findings)-affected-unknown))
	if len(t.Gaps) > 0 && len(t.Findings) == 0 {
		d.Title = doc.Line{doc.Strong(t.Program.Path), doc.Text(": not judged")}
	}
	d.Add(doc.Facts{
		{Label: "Built from", Value: doc.Line{doc.Text(builtFrom(t.Program))}},
		{Label: "Built with", Value: doc.Line{doc.Text(t.Program.GoVersion, prefixed(" for ", t.Program.Platform))}},
		{Label: "Origin", Value: programOrigin(t.Origin)},
		{Label: "Take", Value: bestCopy(t)},
	})
	for _, status := range []query.ImageStatus{query.ImageAffected, query.ImageUnknown} {
		d.Add(programFindings(t, status))
	}
	caveat := "A linked package does not show that its flawed code is reached."
	if t.UnreadCopies > 0 && affected > 0 && t.Take == "" {
		caveat += fmt.Sprintf(" The copies of %s were not read, so their Go is not known (see --contents).", counted(t.UnreadCopies, "release"))
	}
	d.Add(caveats(caveat), Gaps(t.Gaps))
	return d
}

func programOrigin(o *query.ProgramOrigin) doc.Line {
	if o == nil {
		return doc.Line{doc.Unknown.Of("no indexed release is known to have this build")}
	}
	line := doc.Line{doc.Text(o.Image, " of "), doc.Some(o.Releases, briefNames)}
	if o.Basis == "commit" {
		line = append(line, doc.Text(", by its commit alone"))
	}
	return line
}

func bestCopy(t *query.TriagedProgram) doc.Line {
	affected := t.Count(query.ImageAffected)
	switch {
	case affected == 0:
		return nil
	case t.Best == nil:
		return doc.Line{doc.Unknown.Of("no indexed release is known to have a better copy")}
	}
	line := doc.Line{releaseLink(t.Best.Release), doc.Text(": its ", t.Best.Image, prefixed(" has ", t.Best.Path))}
	if t.Best.Path != "" {
		line = append(line, doc.Text(", which"))
	}
	if t.Take != "" {
		return append(line, doc.Text(" is clear of all that affects this one"))
	}
	return append(line, doc.Textf(" is clear of %d of the %d; none is known to be clear of all", t.Best.Closes, affected))
}

func programFindings(t *query.TriagedProgram, status query.ImageStatus) doc.Section {
	findings := slices.DeleteFunc(slices.Clone(t.Findings), func(f query.ProgramFinding) bool { return f.Status != status })
	table := doc.Table{Columns: []string{"Id", "Severity", "Clear in", "Summary and evidence"}}
	for _, f := range findings {
		f.Program = "" // the title names it
		row := doc.Cells(issueLink(render.Links{}, f.ID, ""), doc.Doubt.Of(f.Severity), releaseLink(f.Take), doc.Text(f.Summary))
		table.Add(row.WithNotes(doc.Line{doc.Quiet.Of(f.Evidence())}))
	}
	heading := "Affected"
	if status == query.ImageUnknown {
		heading = "Unknown"
	}
	return doc.Titled(fmt.Sprintf("%s (%d)", heading, len(findings)), table)
}
