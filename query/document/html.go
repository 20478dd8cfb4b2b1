package document

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"

	"github.com/dustin/go-humanize"
)

// Style is the style sheet of every document. A page that has a document's HTML needs it.
//
//go:embed style.css
var Style string

// StyleSource names [Style] in a content security policy, which must allow it wherever a whole document is served.
func StyleSource() string {
	sum := sha256.Sum256([]byte(Style))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Sign tells badges apart without colour. Only good news gets a tick.
func (t Tone) Sign() string {
	return cmp.Or(map[Tone]string{Good: "✓", Doubt: "◐", Bad: "✕", Unknown: "?", Disputed: "⇄"}[t], "–")
}

// HTML writes the document as one page, with no script and nothing to fetch.
func (d *Document) HTML(w io.Writer, o Options) error {
	h := htmlWriter{bufio.NewWriter(w), o}
	fmt.Fprintf(h, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src %s">
<title>%s</title>
<style>%s</style>
</head>
<body>
<main class="saved">
`, StyleSource(), html.EscapeString(d.Title.String()), Style)
	h.element("h1", "", d.Title)
	h.blocks(2, d.Blocks)
	h.write("</main>\n</body>\n</html>\n")
	return h.Flush()
}

// HTMLTitle writes the title as the heading of a page.
func (d *Document) HTMLTitle(w io.Writer, o Options) error {
	h := htmlWriter{bufio.NewWriter(w), o}
	h.element("h1", "", d.Title)
	return h.Flush()
}

// HTMLBlocks writes the document but for its title, to stand in a page that has its own.
func (d *Document) HTMLBlocks(w io.Writer, o Options) error {
	h := htmlWriter{bufio.NewWriter(w), o}
	h.blocks(2, d.Blocks)
	return h.Flush()
}

type htmlWriter struct {
	*bufio.Writer
	Options
}

func (h htmlWriter) write(markup ...string) {
	for _, part := range markup {
		_, _ = h.WriteString(part) // Flush has the error
	}
}

// attribute returns an attribute with its leading space, or nothing if it has no value.
func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + html.EscapeString(Printable(value)) + `"`
}

func (h htmlWriter) blocks(level int, blocks []Block) {
	for _, b := range filled(blocks) {
		h.block(level, b)
	}
}

func (h htmlWriter) block(level int, b Block) {
	switch b := b.(type) {
	case Paragraph:
		h.element("p", "", Line(b))
	case Section:
		h.section(level, b)
	case Notice:
		h.write("<div", attribute("id", b.ID), attribute("class", "callout "+string(b.Tone)), ">")
		h.element("p", "", b.Line)
		h.blocks(level, b.Blocks)
		h.write("</div>\n")
	case Facts:
		h.write(`<dl class="summary">`)
		for _, fact := range b.filled() {
			h.element("dt", "", Line{Text(fact.Label)})
			h.element("dd", "", fact.Value)
		}
		h.write("</dl>\n")
	case List:
		shown, rest := cut(b.Items, b.Brief, h.Options)
		h.list(level, b, shown)
		h.more(len(rest), func() { h.list(level, b, rest) })
	case Table:
		shown, rest := cut(b.Rows, b.Brief, h.Options)
		h.table(b.ID, b.Columns, shown)
		if hasOwnPage := h.Pages != nil && b.Whole != (Topic{}); hasOwnPage && len(rest) > 0 {
			h.element("p", "", Line{Text("Show all ", humanize.Comma(int64(len(b.Rows))), " →").About(b.Whole)})
			return
		}
		h.more(len(rest), func() { h.table("", b.Columns, rest) })
	case Code:
		h.write("<pre>", html.EscapeString(printableLines(b)), "</pre>\n")
	case Route:
		h.route(b)
	}
}

func (h htmlWriter) section(level int, s Section) {
	tag, heading, class := "section", fmt.Sprint("h", level), ""
	if s.Folded && !h.Complete {
		tag, heading, class, s.Heading = "details", "summary", "fold", s.foldedHeading()
	}
	h.write("<", tag, attribute("id", s.ID), attribute("class", class), ">")
	if !s.Heading.isEmpty() {
		h.element(heading, "", s.Heading)
		level++
	}
	h.blocks(level, s.Blocks)
	h.write("</", tag, ">\n")
}

// more folds the rest of a list or a table away.
func (h htmlWriter) more(count int, rest func()) {
	if count > 0 {
		h.write(`<details class="more"><summary>And `, humanize.Comma(int64(count)), " more</summary>")
		rest()
		h.write("</details>\n")
	}
}

func (h htmlWriter) list(level int, l List, items []Item) {
	class := "items"
	if l.Bare {
		class = "items bare"
	}
	h.write("<ul", attribute("class", class), ">\n")
	for _, item := range items {
		h.write("<li>")
		h.foldingLine(item.Line)
		h.blocks(level, item.Blocks)
		h.write("</li>\n")
	}
	h.write("</ul>\n")
}

func (h htmlWriter) table(id string, columns []string, rows []Row) {
	h.write(`<table class="rows"`, attribute("id", id), "><thead><tr>")
	for _, column := range columns {
		h.element("th", ` scope="col"`, Line{Text(column)})
	}
	h.write("</tr></thead>\n<tbody>")
	for _, row := range rows {
		h.write("<tr>")
		for i, cell := range row.Cells {
			h.write("<td", attribute("data-column", columns[i]), ">")
			h.foldingLine(cell)
			if i == len(row.Cells)-1 {
				h.notes(row.Notes)
			}
			h.write("</td>")
		}
		h.write("</tr>\n")
	}
	h.write("</tbody></table>\n")
}

func (h htmlWriter) notes(notes []Line) {
	for _, note := range notes {
		h.write(`<div class="note">`)
		h.foldingLine(note)
		h.write("</div>")
	}
}

func (h htmlWriter) route(stops Route) {
	const arrow = `<svg viewBox="0 0 160 14" aria-hidden="true"><path class="shaft" d="M6 7H152"/><path d="M145 2 153 7 145 12"/></svg>`
	h.write(`<ol class="route" aria-label="Route">`)
	for _, stop := range stops {
		h.write("<li>")
		if stop.Hop.Text != "" {
			h.write("<span", attribute("class", "hop "+string(stop.Hop.Tone)), ">", html.EscapeString(Printable(stop.Hop.Text)), arrow, "</span>")
		}
		h.write("<b>", html.EscapeString(Printable(stop.Name)), "</b></li>")
	}
	h.write("</ol>\n")
}

func (h htmlWriter) element(tag, attributes string, l Line) {
	h.write("<", tag, attributes, ">")
	for _, s := range l {
		h.span(s)
	}
	h.write("</", tag, ">\n")
}

// foldingLine writes a line where a long list of names may unfold, which HTML forbids in a paragraph.
func (h htmlWriter) foldingLine(l Line) {
	for _, s := range l {
		if s.brief == "" || h.Complete {
			h.span(s)
			continue
		}
		h.write(`<details class="names"><summary>`)
		h.span(s.Tone.Of(s.brief))
		h.write("</summary>")
		h.span(s)
		h.write("</details>")
	}
}

func (h htmlWriter) span(s Span) {
	words, class, address := html.EscapeString(Printable(s.Text)), string(s.Tone), s.webAddress()
	if h.Pages != nil && s.Topic != (Topic{}) {
		address = h.Pages(s.Topic)
	}
	if s.isBadge {
		words, class = `<span aria-hidden="true">`+s.Tone.Sign()+"</span> "+words, "badge "+class
	}
	switch {
	case s.Text == "":
	case address != "":
		h.write("<a", attribute("class", class), attribute("href", address), ">", words, "</a>")
	case s.Tone == Marked:
		h.write("<mark>", words, "</mark>")
	case class != "":
		h.write("<span", attribute("class", class), ">", words, "</span>")
	default:
		h.write(words)
	}
}
