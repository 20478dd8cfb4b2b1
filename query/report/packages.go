package report

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Modules words the Go modules of images, or how they changed. Images with the same ones stand together.
func Modules(listing *query.ModuleListing) *doc.Document {
	d := doc.New(doc.Strong("Go modules of ", listing.To.Version))
	if listing.From != nil {
		d = doc.New(doc.Strong("Go modules that changed from ", listing.From.Version, " to ", listing.To.Version))
	}
	firstAlike := func(image query.ImageModules) int {
		return slices.IndexFunc(listing.Images, func(other query.ImageModules) bool {
			return other.Note == image.Note && slices.Equal(other.Modules, image.Modules)
		})
	}
	for _, alike := range groupBy(listing.Images, firstAlike) {
		var names []string
		for _, image := range alike {
			names = append(names, image.Image)
		}
		table := doc.Table{Columns: []string{"Module", "Version", "Directory"}, Headless: true}
		for _, m := range alike[0].Modules {
			table.Add(doc.Cells(doc.Text(m.Path), moduleVersion(m, listing.From != nil), doc.Quiet.Of(m.Directory)))
		}
		d.Add(doc.Titled(strings.Join(names, ", "), table, doc.P(doc.Doubt.Of(alike[0].Note))))
	}
	d.Add(Gaps(listing.Gaps))
	return d
}

func moduleVersion(m query.Module, isChange bool) doc.Span {
	switch {
	case !isChange:
		return doc.Text(m.Version)
	case m.Was == "":
		return doc.Text("added ", m.Version)
	case m.Version == "":
		return doc.Text("removed ", m.Was)
	}
	return doc.Text(m.Was, " → ", m.Version)
}

// RPMs words the packages of a release's operating system.
func RPMs(version string, list *fact.RPMList) *doc.Document {
	d := doc.New(doc.Strong(version), doc.Text(": ", counted(len(list.Packages), "package"), " in the operating system"))
	d.Add(packageTable(list))
	return d
}

// RPMChanges words how the packages of two releases differ.
func RPMChanges(from, to string, changed []query.PackageChange) *doc.Document {
	d := doc.New(doc.Strong(from, " to ", to), doc.Text(": ", counted(len(changed), "package"), " of the operating system changed"))
	d.Add(packageChanges(changed))
	return d
}

func packageTable(list *fact.RPMList) doc.Table {
	table := doc.Table{Columns: []string{"Package", "Version"}, Headless: true}
	for _, p := range list.Packages {
		table.Add(doc.Cells(doc.Text(p.Name), doc.Quiet.Of(p.Version)))
	}
	return table
}

func packageChanges(changed []query.PackageChange) doc.Table {
	table := doc.Table{Columns: []string{"Package", "Change"}, Headless: true}
	for _, c := range changed {
		table.Add(doc.Cells(doc.Text(c.Name), doc.Quiet.Of(render.PackageChange(c))))
	}
	return table
}
