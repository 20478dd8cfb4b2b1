package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Contents words what one image holds.
func Contents(c *query.ImageContents) *doc.Document {
	d := doc.New(doc.Strong(c.Image), doc.Text(" of "), releaseLink(c.Release.Version))
	if !c.Read {
		d.Add(doc.P(doc.Unknown.Of("What it holds is not known.")), Gaps(c.Gaps))
		return d
	}
	d.Title = append(d.Title, doc.Text(": ", counted(len(c.Programs), "Go program")))
	if c.RPMProblem == "" {
		d.Title = append(d.Title, doc.Text(", ", counted(len(c.RPMs), "RPM")))
	}
	d.Add(doc.Facts{
		{Label: "Read from", Value: doc.Line{doc.Text(c.Digest)}},
		{Label: "Architecture", Value: doc.Line{doc.Text(c.Arch)}},
		{Label: "Red Hat's name", Value: doc.Line{doc.Text(c.Name)}},
		{Label: "System", Value: doc.Line{doc.Text(c.OS)}},
	})
	programs := doc.Table{Columns: []string{"Path", "Go", "Built from"}, ID: "programs"}
	for _, p := range c.Programs {
		programs.Add(programRow(p))
	}
	rpms := doc.Table{Columns: []string{"Name", "Version"}, ID: "rpms"}
	for _, p := range c.RPMs {
		rpms.Add(doc.Cells(doc.Text(p.Name), doc.Text(p.Version)))
	}
	d.Add(doc.Titled("Go programs", programs), doc.Titled("RPMs", rpms))
	if c.RPMProblem != "" {
		d.Add(doc.Notice{Tone: doc.Doubt, Line: doc.Line{doc.Doubt.Of("Its RPMs are not known: ", c.RPMProblem, ".")}})
	}
	return d
}

func programRow(p query.Program) doc.Row {
	if p.Problem != "" {
		return doc.Cells(doc.Name.Of(p.Path), doc.Unknown.Of("unknown"), doc.Doubt.Of(p.Problem))
	}
	row := doc.Cells(doc.Name.Of(p.Path), doc.Text(p.GoVersion), doc.Text(builtFrom(p)))
	if p.RPM != "" {
		row = row.WithNotes(doc.Line{doc.Quiet.Of("installed by the RPM ", p.RPM)})
	}
	if len(p.OtherPaths) > 0 {
		row = row.WithNotes(doc.Line{doc.Quiet.Of("also at "), doc.Some(p.OtherPaths, briefNames).In(doc.Quiet)})
	}
	return row
}

// builtFrom words a program's source, as in "github.com/openshift/oc at 0c63f9da2694, with 212 modules".
func builtFrom(p query.Program) string {
	source := strings.TrimSpace(cmp.Or(p.Module, p.Package, "a source that it does not name") + " " + p.Version)
	if p.Commit != "" {
		source += fmt.Sprintf(" at %.12s", p.Commit)
	}
	if len(p.Modules) > 0 {
		source += ", with " + counted(len(p.Modules), "module")
	}
	return source
}

// ContentsDiff words how one image differs inside between two releases.
func ContentsDiff(c *query.ContentsDiff) *doc.Document {
	d := doc.New(doc.Strong(c.Image), doc.Text(" from "), releaseLink(c.From.Version), doc.Text(" to "), releaseLink(c.To.Version))
	changes := doc.Table{Columns: []string{"Name", "Change"}, Headless: true}
	for _, change := range c.Changes {
		changes.Add(doc.Cells(doc.Text(change.Name), doc.Text(render.PackageChange(change.Change))))
	}
	switch {
	case len(c.Gaps) > 0:
		d.Add(doc.P(doc.Unknown.Of("It is not compared, for it was not read in both.")), Gaps(c.Gaps))
	case len(c.Changes) == 0:
		d.Add(doc.P(doc.Text("No change was found in its Go, its programs' commits or its RPMs.")))
	}
	d.Add(changes)
	return d
}
