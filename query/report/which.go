package report

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// WhichOptions are the settings of [Which].
type WhichOptions struct {
	Links render.Links
	// Streams are the index's. Neighbours of which there is the same to say share a row.
	Streams []index.StreamSize
	// EveryStream adds the other streams, and every change, to an answer for one release.
	EveryStream bool
	// SilentStreams names the streams of which there is nothing to say, too.
	SilentStreams bool
}

// StreamsID is the section of a [Which] that goes through the streams. A page puts its picture before it.
const StreamsID = "streams"

// Which words the answer for one subject.
func Which(a *query.Answer, o WhichOptions) *doc.Document {
	d := o.answer(a)
	d.Add(caveats(a.NotSearched, a.Caveat), Gaps(a.Gaps))
	return d
}

// answer leaves out what several answers may have in common: their caveats and their gaps.
func (o WhichOptions) answer(a *query.Answer) *doc.Document {
	d := doc.New(doc.Strong(a.Query))
	if a.Disputed {
		d.Title = append(d.Title, doc.Disputed.Of("  (disputed)"))
	}
	switch {
	case a.Title != "":
		d.Title = append(d.Title, doc.Text("  ", oneLine(a.Title)))
	case a.NotSearched != "":
		d.Title = append(d.Title, doc.Doubt.Of("  no evidence"))
	}
	d.Add(about(a)...)
	if a.In != nil {
		d.Add(o.in(a))
	}
	for _, other := range a.SameNumber {
		d.Add(doc.P(doc.Quiet.Of("Its upstream has a pull request of that number too, "), changeLink(other), doc.Quiet.Of(": ", other.Title)))
	}
	d.Add(o.related(a))
	if a.Risk != nil {
		d.Add(riskStreams(a.Risk))
	}
	if a.In == nil || o.EveryStream {
		d.Add(o.streams(a))
		if o.SilentStreams && len(a.Streams) > 0 {
			d.Add(doc.P(doc.Quiet.Of(sentences(prefixed("No evidence of it in ", strings.Join(silentStreams(o.Streams, a.Streams), ", "))))))
		}
		d.Add(o.evidenceAtLarge(a)...)
	}
	return d
}

// silentStreams names the streams that have no verdict, run by run.
func silentStreams(streams []index.StreamSize, verdicts []query.Verdict) (runs []string) {
	var first *release.Stream // of the run so far
	for _, s := range streams {
		switch {
		case slices.ContainsFunc(verdicts, func(v query.Verdict) bool { return v.Stream == s.String() }):
			first = nil
		case first != nil && first.Product == s.Product && first.Build == s.Build:
			runs[len(runs)-1] = first.String() + " to " + s.String()
		default:
			first, runs = &s.Stream, append(runs, s.String())
		}
	}
	return runs
}

// about says what the subject is.
func about(a *query.Answer) (blocks []doc.Block) {
	if v := a.Vulnerability; v != nil {
		blocks = append(blocks, doc.P(doc.Quiet.Of(sentences(prefixed("Also ", strings.Join(v.Aliases, ", ")), prefixed("Severity: ", v.Severity)))))
	}
	if e := a.Erratum; e != nil {
		facts := sentences(prefixed("The erratum of ", e.Release), prefixed("Issued ", day(e.Issued)), prefixed("Severity: ", e.Severity),
			prefixed("Other evidence disputes the fix of ", strings.Join(e.DisputedBugs, ", ")))
		blocks = append(blocks, doc.P(doc.Quiet.Of(strings.TrimLeft(facts+" ", " ")), doc.Quiet.Of(e.URL).To(e.URL)))
	}
	remarks := doc.List{Bare: true}
	for i, n := range a.Notes {
		if i == 0 || n.KnownIssue { // the first describes the bug
			remarks.Items = append(remarks.Items, noteItem(n, a.Title))
		}
	}
	for _, risk := range a.LinkedRisks {
		remarks.Add(doc.Doubt.Of("The update risk "), doc.Doubt.Of(risk.Name).To(risk.URL).About(doc.Topic{Fix: risk.Name}), doc.Doubt.Of(" links to it"))
	}
	if a.Risk != nil {
		remarks.Items = append(remarks.Items, doc.Item{Line: doc.Line{doc.Text(a.Risk.URL).To(a.Risk.URL)}}, riskExposure(a.Risk.Risk))
	}
	return append(blocks, remarks)
}

// noteItem is a release note's source and summary, unless that is the title above, and any workaround.
func noteItem(n query.Note, title string) doc.Item {
	source := doc.Quiet.Of(noteSource(n)).To(n.Source)
	if n.KnownIssue {
		source.Tone = doc.Doubt
	}
	item := doc.Item{Line: doc.Line{source}, Blocks: []doc.Block{doc.P(doc.Text(oneLine(n.Workaround)))}}
	if n.Summary != title {
		item.Line = append(item.Line, doc.Text(": ", n.Summary))
	}
	return item
}

// related gives the verdict of each related advisory.
func (o WhichOptions) related(a *query.Answer) doc.Block {
	table := doc.Table{Columns: []string{"Advisory", "Verdict"}, Headless: true, ID: "related"}
	for _, r := range a.Related {
		id, verdict := issueLink(o.Links, r.ID, ""), doc.Line{doc.Text(streamsInBrief(r.Streams))}
		if a.In != nil {
			id.Topic.Release = a.In.Release
			verdict = doc.Line{vulnerabilityBadge(r.Status), doc.Text(" in ", a.In.Release)}
		}
		if len(r.Affected) > 0 {
			verdict = append(verdict, doc.Text(": "), doc.Some(r.Affected, briefNames))
		}
		summary := doc.Line{doc.Quiet.Of(sentences(r.Summary, prefixed("Also ", strings.Join(r.Aliases, ", "))))}
		table.Add(doc.Row{Cells: []doc.Line{{id}, verdict}}.WithNotes(summary))
	}
	return doc.Titled("Related advisories, which are not of the same flaw", table)
}

// evidenceAtLarge lists all that the verdicts rest on, whatever its stream.
func (o WhichOptions) evidenceAtLarge(a *query.Answer) (blocks []doc.Block) {
	if e := a.Erratum; e != nil {
		cves := doc.Table{Columns: []string{"Id", "Severity", "Summary"}, Headless: true}
		for _, cve := range e.CVEs {
			cves.Add(doc.Cells(issueLink(o.Links, cve.ID, ""), doc.Doubt.Of(cve.Severity), doc.Text(cve.Summary)))
		}
		var bugs doc.List
		for some := range slices.Chunk(e.Bugs, briefNames*2) {
			bugs.Add(o.issues(some)...)
		}
		bugs.Bare = true
		blocks = append(blocks, doc.Titled("Vulnerabilities", cves), doc.Titled("Bugs", bugs))
	}
	listings := doc.Table{Columns: []string{"Word", "Source"}, Headless: true}
	for _, l := range a.Listings {
		listings.Add(doc.Cells(vendorsWord(l), doc.Quiet.Of(l.URL).To(l.URL)))
	}
	blocks = append(blocks, doc.Titled("The vendor's word", listings),
		doc.Titled("Changes", o.matches(a.Matches)), doc.Titled("Mentioned in passing, which counts for nothing", o.matches(a.Mentions)))
	if len(a.Unsearched) > 0 {
		blocks = append(blocks, doc.P(doc.Quiet.Of("Not searched for more changes of this fix, as they have gaps: "), doc.Some(a.Unsearched, briefNames).In(doc.Quiet), doc.Quiet.Of(".")))
	}
	return blocks
}

func (o WhichOptions) matches(matches []query.Match) doc.Table {
	const mostIssues = 3
	table := doc.Table{Columns: []string{"Merged", "Change", "Branch", "Bugs", "Evidence"}, Headless: true}
	for _, m := range matches {
		evidence := doc.Text(m.Evidence)
		if m.Undoes {
			evidence.Tone = doc.Bad
		}
		issues := o.issues(m.Issues[:min(len(m.Issues), mostIssues)])
		table.Add(doc.Row{Cells: []doc.Line{{doc.Quiet.Of(day(m.Merged))}, {changeLink(m.Ref)}, {doc.Text(m.Branch)}, issues, {evidence}}})
	}
	return table
}

func (o WhichOptions) issues(ids []string) (line doc.Line) {
	for i, id := range ids {
		if i > 0 {
			line = append(line, doc.Text(", "))
		}
		line = append(line, issueLink(o.Links, id, ""))
	}
	return line
}
