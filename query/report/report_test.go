package report_test

import (
	"encoding/csv"
	"io"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/testdata/rig"
)

// inEveryFormat writes a report in each medium, and checks that each is well made and has some words.
func inEveryFormat(t *testing.T, d *document.Document, words ...string) {
	t.Helper()
	whole := document.Options{Complete: true}
	for medium, text := range map[string]string{
		"text":     written(t, d.Text, whole),
		"Markdown": html.UnescapeString(strings.NewReplacer(`\`, "", "**", "").Replace(written(t, d.Markdown, whole))),
		"HTML":     textOfHTML(t, written(t, d.HTML, whole)),
	} {
		for _, want := range words {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", medium, want, text)
			}
		}
		for _, slip := range []string{"%!", "<nil>"} {
			if strings.Contains(text, slip) {
				t.Errorf("%s has %q:\n%s", medium, slip, text)
			}
		}
	}
	var table strings.Builder
	rig.Must(t, d.CSV(&table))
	for part := range strings.SplitSeq(table.String(), "\n\n") {
		if _, err := csv.NewReader(strings.NewReader(part)).ReadAll(); err != nil {
			t.Errorf("CSV: %v:\n%s", err, part)
		}
	}
}

func written(t *testing.T, write func(io.Writer, document.Options) error, o document.Options) string {
	t.Helper()
	var text strings.Builder
	rig.Must(t, write(&text, o))
	return text.String()
}

func textOfHTML(t *testing.T, markup string) string {
	t.Helper()
	page, err := html.Parse(strings.NewReader(markup))
	rig.Must(t, err)
	var text strings.Builder
	for node := range page.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "style" {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}
