package document_test

import (
	"encoding/csv"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	doc "github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/testdata/rig"
)

func Example() {
	open := doc.Table{Columns: []string{"Id", "Images"}, Brief: 1}
	open.Add(doc.Cells(doc.Name.Of("CVE-2025-1111"), doc.Some([]string{"cli", "console", "etcd"}, 2)))
	open.Add(doc.Cells(doc.Name.Of("CVE-2025-2222"), doc.Text("thanos")))

	d := doc.New(doc.Strong("4.1.0: 2 open"))
	d.Add(doc.Titled("Open", open), doc.Titled("Closed", doc.Table{}))
	_ = d.Text(os.Stdout, doc.Options{CompleteFlag: "--all"})
	// Output:
	// 4.1.0: 2 open
	//
	// Open
	//   ID             IMAGES
	//   CVE-2025-1111  cli and 2 more
	//   And 1 more: --all lists them.
}

func written(t *testing.T, write func(io.Writer, doc.Options) error, o doc.Options) string {
	t.Helper()
	var text strings.Builder
	rig.Must(t, write(&text, o))
	return text.String()
}

// everyBlock has some words in every place that a document has for them.
func everyBlock(words string) *doc.Document {
	line := doc.Line{doc.Text(words).To("javascript:alert(1)")}
	d := doc.New(line...)
	d.Add(doc.Paragraph(line), doc.Route{{Name: words}, {Name: words, Hop: line[0]}}, doc.Facts{{Label: words, Value: line}},
		doc.Section{Heading: line, ID: words, Blocks: []doc.Block{
			doc.Notice{Line: line},
			doc.List{Items: []doc.Item{{Line: line, Blocks: []doc.Block{doc.Paragraph(line)}}}},
			doc.Table{Columns: []string{words}, Rows: []doc.Row{{Cells: []doc.Line{line}, Notes: []doc.Line{line}}}},
		}})
	return d
}

func TestWordsStayText(t *testing.T) {
	d := everyBlock("=1 <script>\x1b[2J [a](b) | *c*\n# d")
	for medium, c := range map[string]struct {
		text      string
		forbidden []string
	}{
		"text":     {written(t, d.Text, doc.Options{}), []string{"\n# d"}},
		"Markdown": {written(t, d.Markdown, doc.Options{}), []string{"<script", " [a]", ") | ", " *c", "\n# d"}},
		"HTML":     {written(t, d.HTML, doc.Options{}), []string{"<script"}},
	} {
		for _, forbidden := range append(c.forbidden, "\x1b", "javascript:") {
			if strings.Contains(c.text, forbidden) {
				t.Errorf("%s has %q:\n%s", medium, forbidden, c.text)
			}
		}
	}
}

func TestEachMediumWordsItsOwnHints(t *testing.T) {
	d := doc.New(doc.Action("give --in", "name a release"))
	d.Add(doc.Section{Heading: doc.Line{doc.Text("Others (1)")}, Folded: true, Blocks: []doc.Block{doc.P(doc.Text("hidden"))}})
	o := doc.Options{CompleteFlag: "--all"}
	if diff := cmp.Diff("give --in\n\nOthers (1): --all lists them.\n", written(t, d.Text, o)); diff != "" {
		t.Error(diff)
	}
	for _, saved := range []string{written(t, d.Markdown, o), written(t, d.HTMLBlocks, o)} {
		if strings.Contains(saved, "--") {
			t.Errorf("a saved document names a flag:\n%s", saved)
		}
	}
	for _, unfolded := range []string{written(t, d.Text, doc.Options{Complete: true}), written(t, d.HTML, o)} {
		if !strings.Contains(unfolded, "hidden") {
			t.Errorf("the folded part is lost:\n%s", unfolded)
		}
	}
}

func TestColumnsAlignByWidth(t *testing.T) {
	d := doc.New()
	d.Add(doc.Table{Headless: true, Columns: []string{"A", "B"}, Rows: []doc.Row{
		doc.Cells(doc.Bad.Of("日本"), doc.Text("x")), doc.Cells(doc.Text("abc"), doc.Text("y")).WithNotes(doc.Line{doc.Text("note")}),
	}})
	want := "  \x1b[31m日本\x1b[0m  x\n  abc   y\n        note\n"
	if diff := cmp.Diff(want, written(t, d.Text, doc.Options{Colour: true})); diff != "" {
		t.Error(diff)
	}
}

func TestCSVHasEveryRowWhole(t *testing.T) {
	table := func(id string) doc.Table {
		row := doc.Cells(doc.Text(id), doc.Some([]string{"a", "b", "c"}, 2))
		return doc.Table{Columns: []string{"Id", "Images"}, Rows: []doc.Row{row, row}, Brief: 1}
	}
	d := doc.New(doc.Text("Title"))
	d.Add(doc.Titled("Open", table("=1+1")), doc.Section{Heading: doc.Line{doc.Text("Closed")}, Folded: true, Blocks: []doc.Block{table("2")}})
	var text strings.Builder
	rig.Must(t, d.CSV(&text))
	got, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	rig.Must(t, err)
	open, closed := []string{"Open", "'=1+1", "a, b, c", ""}, []string{"Closed", "2", "a, b, c", ""}
	if diff := cmp.Diff([][]string{{"Section", "Id", "Images", "Notes"}, open, open, closed, closed}, got); diff != "" {
		t.Error(diff)
	}
}
