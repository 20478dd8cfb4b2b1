package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// SearchOptions are the settings of [Search].
type SearchOptions struct {
	Links render.Links
	// Streams are the index's. Neighbours that inherited a fix are named together.
	Streams []index.StreamSize
	// Stream, if it is set, is the only one whose good news stands out.
	Stream string
}

// Search words what a search found. What fits well comes first, and what is weak comes last.
func Search(r *query.Results, o SearchOptions) *doc.Document {
	d := doc.New(searchTitle(r)...)
	d.Add(searchCautions(r)...)
	which := WhichOptions{Links: o.Links, Streams: o.Streams}
	for _, answer := range r.Answers {
		worded := Which(answer, which)
		d.Add(doc.Section{Heading: worded.Title, Blocks: worded.Blocks})
	}
	if e := r.Erratum; e != nil {
		d.Add(doc.Section{
			Heading: doc.Line{issueLink(o.Links, e.ID, ""), doc.Text(prefixed("  ", e.Title))},
			Blocks:  about(&query.Answer{Erratum: e}),
		})
	}
	d.Add(o.knownProblems(r)...)
	changed := []doc.Block{changedPackages(r.Packages), changedGates(r.FeatureGates)}
	if r.Weak {
		d.Add(append(changed, o.hits(r)...)...)
	} else {
		d.Add(append(o.hits(r), changed...)...)
	}
	d.Add(weakProblems(r), leads(r.Leads))
	unseen := append(slices.Clone(r.NotCompared), r.NotSearched)
	if len(r.Gaps) > 0 {
		unseen = append(unseen, "A gap could hide a match.")
	}
	d.Add(caveats(unseen...), Gaps(r.Gaps))
	return d
}

func searchTitle(r *query.Results) doc.Line {
	const longest = 60
	words := []rune(oneLine(r.Query))
	if len(words) > longest {
		words = append(words[:longest-1], '…')
	}
	quoted := "“" + strings.TrimSpace(string(words)) + "”"
	switch {
	case r.Found() && r.From != "":
		return doc.Line{doc.Strong("Suspects between ", r.From, " and ", r.To, " for ", quoted)}
	case r.Found():
		return doc.Line{doc.Strong("Search for ", quoted)}
	case r.From != "":
		return doc.Line{doc.Doubt.Of("Nothing between ", r.From, " and ", r.To, " fits ", quoted, " well")}
	case r.Unfiltered != nil:
		return doc.Line{doc.Doubt.Of("The filters leave no hit for ", quoted)}
	case r.Weak:
		return doc.Line{doc.Doubt.Of("Nothing fits ", quoted, " well")}
	}
	return doc.Line{doc.Doubt.Of("No evidence of ", quoted)}
}

// searchCautions says how far to trust what follows.
func searchCautions(r *query.Results) (blocks []doc.Block) {
	caution := func(words ...string) {
		blocks = append(blocks, doc.Notice{Tone: doc.Doubt, Line: doc.Line{doc.Text(words...)}})
	}
	if r.From != "" && r.Found() {
		caution("These are leads, not findings: they came with the update, and share words with the symptom. The cause may be none of them.")
	}
	switch {
	case r.Weak && r.Found():
		caution("No change fits well. The hits below are weak: each has only a few of the words.")
	case r.Weak:
		caution("The hits below are weak: each has only a few of the words.")
	case r.Unfiltered != nil && r.Unfiltered.Partial:
		caution("No change passes the filters. Without them, the search gives over ", counted(r.Unfiltered.Hits, "hit"), ".")
	case r.Unfiltered != nil:
		caution("No change passes the filters. Without them, the search gives ", counted(r.Unfiltered.Hits, "hit"), ".")
	}
	for _, id := range r.Unmatched {
		caution(id, "  matches nothing in the index.")
	}
	crossesStreams := r.From != "" && release.StreamOf(r.From) != release.StreamOf(r.To)
	if crossesStreams {
		hint := doc.Action("run `reldex missing "+r.From+" "+r.To+"`", "see the comparison").About(doc.Topic{From: r.From, Release: r.To})
		blocks = append(blocks, doc.P(doc.Text("The update may also have lost a fix: "), hint, doc.Text(".")))
	}
	return blocks
}

func changedPackages(packages []query.PackageHit) doc.Block {
	table := doc.Table{Columns: []string{"Package", "From", "To", "In"}, ID: "packages"}
	for _, p := range packages {
		where := doc.Text("the operating system")
		if p.Kind != "rpm" {
			where = doc.Some(p.Images, briefNames)
		}
		table.Add(doc.Cells(doc.Name.Of(p.Name), doc.Text(cmp.Or(p.From, "(new)")), doc.Text(cmp.Or(p.To, "(removed)")), where))
	}
	return doc.Titled("Changed packages whose names fit", table)
}

func changedGates(gates []query.GateHit) doc.Block {
	table := doc.Table{Columns: []string{"Gate", "Change"}, Headless: true}
	for _, gate := range gates {
		table.Add(doc.Cells(doc.Name.Of(gate.Name), doc.Text(strings.Join(gate.Changes, "; "))))
	}
	return doc.Titled("Changed feature gates whose names fit", table)
}

func leads(all []query.Lead) doc.Block {
	table := doc.Table{Columns: []string{"Subject", "What it is"}, Headless: true}
	for _, lead := range all {
		table.Add(doc.Cells(doc.Name.Of(lead.Subject).About(doc.Topic{Fix: lead.Subject}), doc.Text(lead.Title)))
	}
	return doc.Section{Heading: doc.Line{doc.Action("Ask `reldex which` about", "Advisories and modules")}, Blocks: []doc.Block{table}}
}
