package render

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/reldex/reldex/query/document"
)

// joinParts joins those of some texts that are not empty.
func joinParts(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

// CodeLines returns the lines of the item's code, each [document.Printable].
func (item PlanItem) CodeLines() []string {
	if item.Code == "" {
		return nil
	}
	return mapped(strings.Split(item.Code, "\n"), document.Printable)
}

// Link returns the item's URL if that is a web page's, and else "". A feed may state anything.
func (item PlanItem) Link() string {
	u, err := url.Parse(item.URL)
	if err != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return ""
	}
	return u.String()
}

// Text writes the report for a terminal, or a plain file.
func (r PlanReport) Text(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(indent string, cells ...string) {
		fmt.Fprintln(out, indent+strings.Join(mapped(cells, document.Printable), "\t"))
	}
	line("", r.Headline)
	line("")
	for _, l := range r.Summary {
		line("  ", l.Label, l.Text)
	}
	for _, s := range r.Sections {
		line("")
		line("", s.Heading)
		for _, paragraph := range s.Paragraphs {
			line("  ", paragraph)
		}
		for _, row := range s.Table {
			line("  ", row...)
		}
		for _, item := range s.Items {
			parts := []string{item.Text, item.Remark}
			if item.ShowURL { // and so it has lines of its own
				line("  - ", joinParts("  ", item.Name, item.URL))
			} else {
				line("  - ", joinParts(": ", item.Name, joinParts("  ", parts...)))
				parts = nil
			}
			for _, part := range slices.Concat(parts, mapped(item.CodeLines(), func(code string) string { return "  " + code })) {
				if part != "" {
					line("    ", part)
				}
			}
		}
		if s.More != "" {
			line("  ", s.More)
		}
	}
	return out.Flush()
}

// Markdown writes the report as a document.
func (r PlanReport) Markdown(w io.Writer) error {
	lines := []string{"# " + markdownText(r.Headline), ""}
	for _, l := range r.Summary {
		lines = append(lines, "* **"+l.Label+":** "+markdownText(l.Text))
	}
	for _, s := range r.Sections {
		lines = append(lines, "", "## "+markdownText(s.Heading))
		block := func(block ...string) {
			if strings.Join(block, "") != "" {
				lines = append(append(lines, ""), block...)
			}
		}
		for _, paragraph := range s.Paragraphs {
			block(markdownText(paragraph))
		}
		block(markdownTable(s.Table)...)
		var items []string
		for _, item := range s.Items {
			items = append(items, item.markdown()...)
		}
		block(items...)
		block(markdownText(s.More))
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func markdownText(text string) string { return asText().Replace(document.Printable(text)) }

func markdownTable(table [][]string) (lines []string) {
	cell := func(text string) string { return strings.ReplaceAll(markdownText(text), "|", `\|`) }
	for i, row := range table {
		lines = append(lines, "| "+strings.Join(mapped(row, cell), " | ")+" |")
		if i == 0 {
			lines = append(lines, strings.Repeat("|---", len(row))+"|")
		}
	}
	return lines
}

func (item PlanItem) markdown() []string {
	name := markdownText(item.Name)
	if link := item.Link(); link != "" {
		name = "[" + name + "](" + strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E").Replace(link) + ")"
	}
	remark := markdownText(item.Remark)
	if remark != "" {
		remark = "*" + remark + "*"
	}
	lines := []string{"* " + joinParts(": ", name, joinParts(" ", markdownText(item.Text), remark))}
	if item.Code == "" {
		return lines
	}
	// Indented code has no fence that its text could close.
	return slices.Concat(lines, []string{""}, mapped(item.CodeLines(), func(code string) string { return "      " + code }), []string{""})
}

// HTML writes the report as one page, with no script and nothing to fetch.
func (r PlanReport) HTML(w io.Writer) error { return documents().ExecuteTemplate(w, "plan.html", r) }
