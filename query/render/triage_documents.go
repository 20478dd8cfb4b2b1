package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// Markdown writes the report as a document.
func (r TriageReport) Markdown(w io.Writer) error {
	out := bufio.NewWriter(w)
	paragraphs := func(texts ...string) {
		for _, text := range texts {
			if text != "" {
				fmt.Fprintf(out, "\n%s\n", text)
			}
		}
	}
	fmt.Fprintln(out, "#", asText().Replace(r.Headline))
	for _, remark := range r.Remarks {
		paragraphs(asText().Replace(remark))
	}
	r.Counts.markdown(out)
	r.Targets.markdown(out)
	paragraphs(r.Advice)
	for _, list := range r.Lists {
		list.markdown(out)
	}
	paragraphs(r.Caveat)
	if len(r.Gaps) > 0 {
		paragraphs("## Gaps", "* "+asText().Replace(strings.Join(Gaps(r.Gaps), "\n* ")))
		paragraphs(Remedies(r.Gaps)...)
	}
	return out.Flush()
}

func (t TriageTable) markdown(out *bufio.Writer) {
	if len(t.Rows) == 0 {
		return
	}
	fmt.Fprintf(out, "\n## %s\n\n| %s |\n|%s\n", t.Heading, strings.Join(t.Columns, " | "), strings.Repeat("---|", len(t.Columns)))
	for _, row := range t.Rows {
		for _, cell := range row {
			fmt.Fprintf(out, "| %s ", strings.ReplaceAll(asText().Replace(cell), "|", `\|`))
		}
		fmt.Fprintln(out, "|")
	}
}

// HTML writes the report as one page, with no script and nothing to fetch.
func (r TriageReport) HTML(w io.Writer) error {
	out := bufio.NewWriter(w)
	if err := documents().ExecuteTemplate(out, "triage.html", r); err != nil {
		return err
	}
	return out.Flush()
}
