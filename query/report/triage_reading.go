package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// TriageRemarks words what a judged report's CSV and OpenVEX have no place for:
// what was left out or not understood, and how the files were read.
func TriageRemarks(t *query.Triaged) *doc.Document {
	d := doc.New()
	d.Add(triageRemarks(t)...)
	d.Add(unreadRows(t), scannedFiles(t), Gaps(t.Gaps))
	return d
}

func triageRemarks(t *query.Triaged) (remarks []doc.Block) {
	s := t.Summary
	say := func(applies bool, words ...string) {
		if applies {
			remarks = append(remarks, doc.P(doc.Text(words...)))
		}
	}
	var suppressed, otherChecks int
	for _, f := range t.Files {
		suppressed, otherChecks = suppressed+f.Suppressed, otherChecks+f.OtherChecks
	}
	judged, distinct := s.Reported-s.Outside-s.BelowSeverity, len(t.Findings)+s.Hidden
	isOfOneRelease := len(t.Releases) == 0 && len(t.Clusters) == 0

	say(s.Reported+s.NotUnderstood == 0, "The report has no findings.")
	say(t.Inferred && isOfOneRelease, "The release is inferred: ", t.Release.Name, " alone has the images' digests.")
	say(t.Inferred && !isOfOneRelease, "Each finding is judged by the release that has its image's digest.")
	say(judged > distinct, fmt.Sprintf("Equal findings are folded: %d count as %d.", judged, distinct))
	say(s.Outside > 0, "Not judged: ", counted(s.Outside, "finding"), " of ", counted(len(t.Outside), "image"), " that no indexed payload is known to have.")
	say(s.Unidentified > 0, "Of those, ", strconv.Itoa(s.Unidentified), " may be of a payload's image all the same.")
	say(s.BelowSeverity > 0, "Left out: ", counted(s.BelowSeverity, "finding"), " of a lower severity.")
	say(suppressed > 0, "Left out: ", counted(suppressed, "finding"), " that the scanner was told to ignore.")
	say(otherChecks > 0, "Left out: ", counted(otherChecks, "result"), " of other checks, such as for secrets or misconfigurations.")
	say(s.Hidden > 0, "The filter hides ", counted(s.Hidden, "finding"), " of ", strconv.Itoa(distinct), ". The counts above the lists include them.")
	return remarks
}

func unreadRows(t *query.Triaged) doc.Block {
	list := doc.List{Brief: briefList}
	for _, entry := range t.NotUnderstood {
		list.Add(doc.Text(entry.String()))
	}
	heading := doc.Doubt.Of("Not understood (", strconv.Itoa(len(t.NotUnderstood)), ")")
	return doc.Section{Heading: doc.Line{heading}, Blocks: []doc.Block{list}, ID: "not-understood"}
}

func outsideImages(t *query.Triaged) doc.Block {
	table := doc.Table{Columns: []string{"Image", "Findings", "Why"}, Brief: briefList}
	for _, image := range t.Outside {
		why := doc.Text(image.Reason)
		if image.Unidentified {
			why = why.In(doc.Doubt)
		}
		table.Add(doc.Cells(doc.Text(cmp.Or(image.Image, "(not named)")), doc.Text(strconv.Itoa(image.Findings)), why))
	}
	return doc.Titled("Not judged: images that no payload is known to have", table)
}

// scannedFiles says how the files were read. Those that were read alike share an entry.
func scannedFiles(t *query.Triaged) doc.Block {
	reports := slices.DeleteFunc(slices.Clone(t.Files), func(f *query.ScannedFile) bool { return f.Format == "" })
	list := doc.List{Bare: true}
	for _, alike := range groupBy(reports, func(f *query.ScannedFile) string { return f.Format + columnsTaken(f) }) {
		name, findings, filledDown := alike[0].Name, 0, 0
		if len(alike) > 1 {
			name += " and " + counted(len(alike)-1, "other file")
		}
		for _, f := range alike {
			findings, filledDown = findings+f.Findings, filledDown+f.FilledDown
		}
		item := doc.Item{Line: doc.Line{doc.Text(name, ": ", alike[0].Format, ", ", counted(findings, "finding"))}}
		item.Blocks = []doc.Block{doc.P(doc.Text(prefixed("Columns: ", columnsTaken(alike[0]))))}
		if filledDown > 0 {
			item.Blocks = append(item.Blocks, doc.P(doc.Text("An empty id is taken from the row above, as under a merged cell, in ", counted(filledDown, "row"), ".")))
		}
		list.Items = append(list.Items, item)
	}
	var hint doc.Paragraph
	if slices.ContainsFunc(reports, func(f *query.ScannedFile) bool { return len(f.Columns) > 0 }) {
		hint = doc.P(doc.Action("To take another column, give --column FIELD=HEADER.", "Another column can be named, as FIELD=HEADER.").In(doc.Quiet))
	}
	return doc.Section{Heading: doc.Line{doc.Text("How it was read")}, Blocks: []doc.Block{list, hint}, ID: "read"}
}

// columnsTaken words a table's columns as the user would choose them, such as "id=CVE, version=Installed".
func columnsTaken(f *query.ScannedFile) string {
	var taken []string
	for _, c := range f.Columns {
		taken = append(taken, c.Field+"="+cmp.Or(c.Header, strconv.Itoa(c.Number)))
	}
	return strings.Join(taken, ", ")
}
