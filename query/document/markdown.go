package document

import (
	"io"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
)

// Markdown writes the document for a ticket or a mail.
func (d *Document) Markdown(w io.Writer, o Options) error {
	m := markdownWriter{o}
	var parts []string
	if !d.Title.isEmpty() {
		parts = append(parts, "# "+m.heading(d.Title))
	}
	if body := m.blocks(2, d.Blocks); body != "" {
		parts = append(parts, body)
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n\n")+"\n")
	return err
}

type markdownWriter struct{ Options }

// blocks returns some blocks, whose headings have a level, with empty lines between.
func (m markdownWriter) blocks(level int, blocks []Block) string {
	var parts []string
	for _, b := range filled(blocks) {
		parts = append(parts, m.block(level, b))
	}
	return paragraphs(parts...)
}

func (m markdownWriter) block(level int, b Block) string {
	switch b := b.(type) {
	case Paragraph:
		return m.line(Line(b))
	case Section:
		if b.Heading.isEmpty() {
			return m.blocks(level, b.Blocks)
		}
		marks := strings.Repeat("#", level) + " "
		if b.Folded && !m.Complete {
			return paragraphs(marks+m.heading(b.foldedHeading()), "The complete report lists them.")
		}
		return paragraphs(marks+m.heading(b.Heading), m.blocks(level+1, b.Blocks))
	case Notice:
		return paragraphs("> "+m.line(b.Line), m.blocks(level, b.Blocks))
	case Facts:
		var lines []string
		for _, fact := range b.filled() {
			lines = append(lines, "* **"+markdownEscaper.Replace(Printable(fact.Label))+":** "+m.line(fact.Value))
		}
		return strings.Join(lines, "\n")
	case List:
		return m.list(level, b)
	case Table:
		return m.table(b)
	case Code:
		// The fence is longer than any that the code has, so the code cannot close it.
		fence := "```"
		for strings.Contains(string(b), fence) {
			fence += "`"
		}
		return fence + "\n" + printableLines(b) + "\n" + fence
	}
	return ""
}

func (m markdownWriter) list(level int, l List) string {
	var lines []string
	shown, rest := cut(l.Items, l.Brief, m.Options)
	for _, item := range shown {
		lines = append(lines, "* "+m.line(item.Line))
		if under := m.blocks(level, item.Blocks); under != "" {
			lines = append(lines, "", lineStart.ReplaceAllString(under, "  $1"), "")
		}
	}
	return paragraphs(strings.TrimSuffix(strings.Join(lines, "\n"), "\n"), markdownMore(len(rest)))
}

var lineStart = regexp.MustCompile(`(?m)^(.)`)

func (m markdownWriter) table(t Table) string {
	var header Row
	for _, column := range t.Columns {
		header.Cells = append(header.Cells, Line{Text(column)})
	}
	lines := []string{m.row(header), strings.Repeat("|---", len(t.Columns)) + "|"}
	shown, rest := cut(t.Rows, t.Brief, m.Options)
	for _, row := range shown {
		lines = append(lines, m.row(row))
	}
	return paragraphs(strings.Join(lines, "\n"), markdownMore(len(rest)))
}

func (m markdownWriter) row(row Row) string {
	var cells []string
	for _, cell := range row.Cells {
		cells = append(cells, m.spans(cell))
	}
	for _, note := range row.Notes {
		cells[len(cells)-1] += "<br>" + m.spans(note)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func markdownMore(count int) string {
	if count == 0 {
		return ""
	}
	return "And " + humanize.Comma(int64(count)) + " more, which the complete report lists."
}

var (
	markdownEscaper = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "<", "&lt;", ">", "&gt;", "&", "&amp;")
	addressEscaper = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", "|", "%7C", `\`, "%5C")
	// blockMark is what would make a heading, a list or a rule of a line that starts with it.
	blockMark = regexp.MustCompile(`^(\d*)([#+=.)-])(\s|$|[#=-])`)
)

func (m markdownWriter) line(l Line) string {
	return blockMark.ReplaceAllString(m.spans(l), `$1\$2$3`)
}

// heading is strong already.
func (m markdownWriter) heading(l Line) string {
	plain := make(Line, len(l))
	for i, s := range l {
		plain[i] = s.In(Plain)
	}
	return m.spans(plain)
}

func (m markdownWriter) spans(l Line) string {
	var text strings.Builder
	for _, s := range l {
		words := markdownEscaper.Replace(s.words(m.Options))
		inner := strings.TrimSpace(words) // marks must touch their words
		marked := inner
		if address := s.webAddress(); address != "" {
			marked = "[" + marked + "](" + addressEscaper.Replace(address) + ")"
		}
		if s.Tone == Emphasis || s.Tone == Marked {
			marked = "**" + marked + "**"
		}
		if inner != "" {
			words = strings.Replace(words, inner, marked, 1)
		}
		text.WriteString(words)
	}
	return strings.TrimSpace(text.String())
}

// paragraphs joins the parts that are not empty with empty lines.
func paragraphs(parts ...string) (text string) {
	for _, part := range parts {
		if text != "" && part != "" {
			text += "\n\n"
		}
		text += part
	}
	return text
}

func printableLines(c Code) string {
	lines := strings.Split(string(c), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}
