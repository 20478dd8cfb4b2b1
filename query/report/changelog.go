package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
)

// Changelog words what changed between two releases. Package render writes it as oc does.
func Changelog(log *query.Log, links render.Links) *doc.Document {
	d := doc.New(doc.Strong(log.To.Version), doc.Text(": changes from ", log.From.Version))
	d.Add(doc.P(doc.Quiet.Of("Created ", cmp.Or(day(log.To.Created), "on an unknown day"), ", digest ", cmp.Or(log.To.Digest, "unknown"))))
	d.Add(notes(log.Notes...)...)
	d.Add(payloadChanges(log)...)
	for _, s := range log.Sections {
		d.Add(changesOfImages(log, s, entryTable(log, s, links)))
	}
	d.Add(contentChanges(log)...)
	if len(log.Closed) > 0 {
		d.Add(CVESections(&query.CVEList{To: log.CVEs.To, Closed: log.Closed}, links, 0)...)
	}
	d.Add(Gaps(log.Gaps))
	return d
}

// payloadChanges words how two payloads differ, but for their commits.
func payloadChanges(log *query.Log) []doc.Block {
	var components doc.Facts
	for _, c := range log.Components {
		components = append(components, doc.Fact{Label: c.Name, Value: doc.Line{doc.Text(strings.TrimPrefix(c.From+" → "+c.Version, " → "))}})
	}
	removed := doc.Table{Columns: []string{"Image"}, Headless: true, NamesOnly: true}
	for _, name := range log.Removed {
		removed.Add(doc.Cells(doc.Text(name)))
	}
	return []doc.Block{
		withID("components", doc.Titled("Components", components)),
		foldedList("gates", "Feature gates", len(log.Gates.Rows), gateTable(log.Gates)),
		foldedList("new", "New images", len(log.New), imageList(log.New)),
		foldedList("removed", "Removed images", len(log.Removed), removed),
		foldedList("rebuilt", "Rebuilt without code change", len(log.Rebuilt), rebuilt(log)),
	}
}

// contentChanges words what changed in the operating system, and inside the images that were read.
func contentChanges(log *query.Log) []doc.Block {
	contents := doc.Table{Columns: []string{"Name", "Change"}, Headless: true}
	for _, c := range log.Contents {
		contents.Add(doc.Cells(doc.Text(c.Name), doc.Quiet.Of(render.ContentChange(c))))
	}
	return []doc.Block{
		foldedList("packages", "Packages of the operating system", len(log.Packages), packageChanges(log.Packages)),
		foldedList("contents", "Changes inside the images", len(log.Contents), contents),
	}
}

// SectionID is the ID of a section of a changelog, for a page's links to it.
func SectionID(s query.Section) string { return "image-" + s.Images[0] }

func changesOfImages(log *query.Log, s query.Section, entries doc.Table) doc.Section {
	commits := doc.Quiet.Of(fmt.Sprintf("%s %.8s..%.8s", s.Source, s.From, s.To))
	if repo := repoPage(s.Source); repo != "" {
		commits.URL = repo + "/compare/" + s.From + "..." + s.To
	}
	section := doc.Section{ID: SectionID(s), Heading: doc.Line{doc.Text(strings.Join(s.Images, ", "), "  "), commits}}
	section.Blocks = []doc.Block{doc.P(doc.Doubt.Of(render.Remark(s))), entries}
	if s.Published && log.Complete {
		section.Blocks = append(section.Blocks, doc.P(doc.Quiet.Of("From a published changelog, for want of history.")))
	}
	if s.Elided > 0 {
		where := doc.Action(", which --complete lists", " from squash or rebase merges").In(doc.Quiet)
		section.Blocks = append(section.Blocks, doc.P(doc.Quiet.Of("and ", counted(s.Elided, "elided commit")), where))
	}
	return section
}

func entryTable(log *query.Log, s query.Section, links render.Links) doc.Table {
	table := doc.Table{Columns: []string{"Change", "Title"}, Headless: true, FirstWidth: len("abcdef12 ")}
	for _, e := range s.Entries {
		change := s.Ref(e)
		if log.Complete { // the number stands beside it
			e.Title = strings.TrimSuffix(e.Title, fmt.Sprintf(" (#%d)", e.PR))
		}
		table.Add(doc.Row{Cells: []doc.Line{{doc.Name.Of(change.Label()).To(change.URL())}, entryLine(e, change, log.To.Version, links)}})
	}
	return table
}

// entryLine is a change's ids and its title. On a page, each leads to the answer for its fix.
func entryLine(e query.Entry, change query.Ref, release string, links render.Links) doc.Line {
	line := WhichOptions{Links: links}.issues(e.Issues)
	if len(line) > 0 {
		line = append(line, doc.Text(": "))
	}
	for _, piece := range linkedTitle(e.Title, release, links) {
		// The commit names a change best, for a fork has its upstream's pull request numbers too.
		piece.Topic = cmp.Or(piece.Topic, doc.Topic{Fix: cmp.Or(change.Commit, change.URL())})
		line = append(line, piece)
	}
	if e.Reverted != nil {
		line = append(line, doc.Bad.Of(" (reverted by "), doc.Bad.Of(e.Reverted.Label()).To(e.Reverted.URL()), doc.Bad.Of(")"))
	}
	return line
}

// repoPage returns the page of a repository that a payload names, or "".
func repoPage(source string) string { return prefixed("https://", release.RepoName(source)) }

// rebuilt gives each image a row of its own, if there is something to say of why it was rebuilt.
func rebuilt(log *query.Log) doc.Block {
	if len(log.Contents) == 0 {
		return imageList(log.Rebuilt)
	}
	table := doc.Table{Columns: []string{"Image", "Why"}, Headless: true}
	for _, image := range log.Rebuilt {
		table.Add(doc.Cells(doc.Text(image.Name).About(doc.Topic{Fix: image.Digest()}), doc.Quiet.Of(render.WhyRebuilt(log, image.Name))))
	}
	return table
}

func gateTable(gates release.GateTable) doc.Table {
	table := doc.Table{Columns: []string{"Gate", "State"}, Headless: true}
	for _, row := range gates.Rows {
		gate := doc.Action(row.Gate, row.Gate+" ("+counted(row.Tests, "test")+")")
		table.Add(doc.Cells(gate, doc.Quiet.Of(gateStates(gates.Columns, row))))
	}
	return table
}

// gateStates gives a gate's state in each feature set. It names profiles only where they differ.
func gateStates(columns []release.GateColumn, row release.GateRow) string {
	type state struct {
		release.GateColumn
		words string
	}
	var states []state
	for i, column := range columns[:min(len(columns), len(row.Status))] {
		states = append(states, state{column, row.Status[i]})
	}
	var parts []string
	for _, set := range groupBy(states, func(s state) string { return s.FeatureSet }) {
		if !slices.ContainsFunc(set, func(s state) bool { return s.words != set[0].words }) {
			parts = append(parts, set[0].FeatureSet+": "+set[0].words)
			continue
		}
		for _, s := range set {
			parts = append(parts, s.FeatureSet+"/"+s.Profile+": "+s.words)
		}
	}
	return strings.Join(parts, "; ")
}
