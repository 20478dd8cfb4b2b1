package report

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// ChangelogID is the section of a [Comparison] or a [Release] that lists every change. A page puts its index beside it.
const ChangelogID = "changelog"

// Comparison words all that differs between two releases.
func Comparison(c *query.Comparison, links render.Links) *doc.Document {
	d := doc.New(releaseOf(c.From), doc.Text(" to "), releaseOf(c.To), doc.Text(prefixed(", in ", strings.Join(c.Images, ", "))))
	if c.Log.Reversed {
		swapped := doc.Text("Compare ", c.To.Version, " to ", c.From.Version, " instead.")
		swapped.Topic = doc.Topic{From: c.To.Name, Release: c.From.Name, Image: strings.Join(c.Images, ",")}
		d.Add(doc.Notice{ID: "reversed", Tone: doc.Doubt, Line: doc.Line{doc.Text(query.Reversal(c.From.Version, c.To.Version), " "), swapped}})
		back := doc.Titled("What going back would change", append([]doc.Block{comparisonFacts(c)}, comparisonSections(c, links)...)...)
		back.Folded = true
		d.Add(Gaps(c.Gaps), back)
		return d
	}
	created := doc.Fact{Label: "Created", Value: doc.Line{doc.Text(dayOrUnknown(c.From.Created), " and ", dayOrUnknown(c.To.Created))}}
	facts := append(doc.Facts{created}, comparisonFacts(c)...)
	var risks doc.List
	if c.Update != nil {
		facts, risks = append(facts, doc.Fact{Label: "This update", Value: doc.Line{risksInBrief(*c.Update)}}), Risks(c.Update.Risks)
	} else {
		facts = append(facts, doc.Fact{Label: "Risks", Value: doc.Line{doc.Text("The index knows of no single update between them. A plan finds the route, and its risks.")}})
	}
	d.Add(facts, Gaps(c.Gaps), withID("risks", doc.Titled("Known risks of this update", risks)))
	d.Add(comparisonSections(c, links)...)
	return d
}

// comparisonFacts sum up the sections.
func comparisonFacts(c *query.Comparison) doc.Facts {
	lost := counted(len(c.Losses.Fixes), "known fix") + " would be lost" + prefixed(" in ", strings.Join(c.Images, ", "))
	if len(c.Losses.Reverted) > 0 {
		lost += ", besides " + removedOnPurpose(len(c.Losses.Reverted))
	}
	if len(c.Losses.Gaps) > 0 {
		lost += "; gaps may hide more"
	}
	vulnerabilities := doc.Unknown.Of("not known")
	switch {
	case c.CVEs == nil:
	case len(c.CVEs.Gaps) > 0:
		vulnerabilities = alarming(len(c.CVEs.Opened)).Of("not known in full; so far ", cveChanges(c.CVEs))
	default:
		vulnerabilities = alarming(len(c.CVEs.Opened)).Of(cveChanges(c.CVEs))
	}
	return doc.Facts{
		{Label: "Changes", Value: doc.Line{doc.Text(CountOfChanges(c.Log.Changes(), len(c.Log.Gaps) > 0), " from ", c.From.Version)}},
		{Label: "Fixes", Value: doc.Line{alarming(len(c.Losses.Fixes)).Of(lost)}},
		{Label: "Vulnerabilities", Value: doc.Line{vulnerabilities}},
	}
}

// comparisonSections puts first what should hold an upgrade up.
func comparisonSections(c *query.Comparison, links render.Links) []doc.Block {
	var vulnerabilities []doc.Block
	if c.CVEs != nil {
		vulnerabilities = CVESections(c.CVEs, links, briefList)
	}
	_, remarks := split(c.Notes, func(note string) bool { return note == query.Reversal(c.From.Version, c.To.Version) })
	payload := doc.Titled("The payload", slices.Concat(notes(remarks...), payloadChanges(c.Log), contentChanges(c.Log))...)
	return []doc.Block{
		doc.Section{ID: "losses", Blocks: lossSections(c.Losses, links)},
		doc.Section{ID: "vulnerabilities", Blocks: vulnerabilities},
		withID("payload", payload),
		withID(ChangelogID, everyChange(c, links)),
	}
}

// A comparison with more than longChangelog changes shows briefSection of each section at first.
const (
	longChangelog = 1000
	briefSection  = 25
)

func everyChange(c *query.Comparison, links render.Links) doc.Section {
	changes := c.Log.Changes()
	all := doc.Titled("Changes from " + c.From.Version)
	for _, s := range c.Log.Sections {
		entries := entryTable(c.Log, s, links)
		if changes > longChangelog && len(c.Images) == 0 {
			entries.Brief, entries.Whole = briefSection, doc.Topic{From: c.From.Name, Release: c.To.Name, Image: s.Images[0]}
		}
		all.Blocks = append(all.Blocks, changesOfImages(c.Log, s, entries))
	}
	return all
}

// CountOfChanges words a count. With atLeast, gaps may have kept it too low.
func CountOfChanges(n int, atLeast bool) string {
	switch {
	case atLeast && n == 0:
		return "an unknown number of changes"
	case atLeast:
		return "at least " + counted(n, "change")
	}
	return counted(n, "change")
}
