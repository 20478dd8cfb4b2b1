package document

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
)

// colours are the parameters of a terminal's escape sequences.
var colours = map[Tone]string{
	Emphasis: "1", Quiet: "2", Name: "36", Marked: "1;4", Good: "32", Doubt: "33", Bad: "31", Unknown: "33", Disputed: "35",
}

const textIndent = "  "

// Text writes the document for a terminal, or a plain file.
func (d *Document) Text(w io.Writer, o Options) error {
	t := textWriter{bufio.NewWriter(w), o}
	var last Block
	if !d.Title.isEmpty() {
		t.line("", d.Title)
		last = Paragraph(d.Title)
	}
	for _, block := range filled(d.Blocks) {
		if _, isPicture := block.(Route); isPicture {
			continue
		}
		if last != nil && !runsOn(last, block) {
			t.line("", nil)
		}
		t.block(topIndent(block), block)
		last = block
	}
	return t.Flush()
}

// runsOn reports whether a block follows another with no empty line between, as an answer does its question.
func runsOn(last, next Block) bool {
	switch last.(type) {
	case Paragraph, List:
	default:
		return false
	}
	switch next := next.(type) {
	case Paragraph, List, Code:
		return true
	case Notice:
		return next.ID != GapsID
	}
	return false
}

// GapsID is the ID of the notice that names what an answer lacks. Text sets it apart.
const GapsID = "gaps"

// topIndent sets off a block that stands under no heading.
func topIndent(b Block) string {
	switch b := b.(type) {
	case Facts, List, Code:
		return textIndent
	case Table:
		if b.Headless {
			return textIndent
		}
	}
	return ""
}

type textWriter struct {
	*bufio.Writer
	Options
}

func (t textWriter) blocks(indent string, blocks []Block) {
	for _, b := range filled(blocks) {
		t.block(indent, b)
	}
}

func (t textWriter) block(indent string, b Block) {
	switch b := b.(type) {
	case Paragraph:
		t.line(indent, Line(b))
	case Section:
		t.section(indent, b)
	case Notice:
		t.line(indent, b.Line)
		for _, under := range filled(b.Blocks) {
			if _, isRemedy := under.(Paragraph); isRemedy && b.ID == GapsID {
				t.block(indent, under)
			} else {
				t.block(indent+textIndent, under)
			}
		}
	case Facts:
		var rows [][]Line
		for _, fact := range b.filled() {
			rows = append(rows, []Line{{Text(fact.Label)}, fact.Value})
		}
		t.aligned(indent, rows)
	case List:
		t.list(indent, b)
	case Table:
		t.table(indent, b)
	case Code:
		for line := range strings.SplitSeq(string(b), "\n") {
			t.line(indent+textIndent, Line{Text(line)})
		}
	}
}

func (t textWriter) section(indent string, s Section) {
	if s.Heading.isEmpty() {
		t.blocks(indent, s.Blocks)
		return
	}
	isFolded := s.Folded && !t.Complete
	heading := slices.Clone(s.Heading)
	if isFolded {
		heading = slices.Clone(s.foldedHeading())
	}
	for i := range heading {
		heading[i].Tone = cmp.Or(heading[i].Tone, Emphasis)
	}
	if isFolded {
		t.line(indent, append(heading, t.showAll()))
		return
	}
	t.line(indent, heading)
	t.blocks(indent+textIndent, s.Blocks)
}

func (t textWriter) list(indent string, l List) {
	bullet := "- "
	if l.Bare {
		bullet = ""
	}
	shown, rest := cut(l.Items, l.Brief, t.Options)
	for _, item := range shown {
		t.line(indent+bullet, item.Line)
		t.blocks(indent+textIndent, item.Blocks)
	}
	t.more(indent, len(rest))
}

func (t textWriter) table(indent string, table Table) {
	var rows [][]Line
	if !table.Headless {
		var header []Line
		for _, column := range table.Columns {
			header = append(header, Line{Quiet.Of(strings.ToUpper(column))})
		}
		rows = append(rows, header)
	}
	shown, rest := cut(table.Rows, table.Brief, t.Options)
	switch {
	case table.NamesOnly:
		shown = severalToALine(shown)
	case table.FirstWidth > 0:
		shown = t.withFirstWidth(shown, table.FirstWidth)
	}
	for _, row := range shown {
		rows = append(rows, row.Cells)
		for _, note := range row.Notes {
			rows = append(rows, append(make([]Line, len(row.Cells)-1), note))
		}
	}
	t.aligned(indent, rows)
	t.more(indent, len(rest))
}

// severalToALine fills lines with the first cells of some rows.
func severalToALine(rows []Row) (lines []Row) {
	const lineWidth = 76
	for _, row := range rows {
		name, last := row.Cells[0], len(lines)-1
		if last >= 0 && len(lines[last].Cells[0].String())+len(name.String()) < lineWidth {
			lines[last].Cells[0] = slices.Concat(lines[last].Cells[0], Line{Text(textIndent)}, name)
		} else {
			lines = append(lines, Row{Cells: []Line{name}})
		}
	}
	return lines
}

// withFirstWidth joins the first two cells of each row. A first cell that is too wide pushes only its own row.
func (t textWriter) withFirstWidth(rows []Row, width int) (joined []Row) {
	for _, row := range rows {
		padding := Text(strings.Repeat(" ", max(1, width-t.width(row.Cells[0]))))
		row.Cells = append([]Line{slices.Concat(row.Cells[0], Line{padding}, row.Cells[1])}, row.Cells[2:]...)
		joined = append(joined, row)
	}
	return joined
}

// aligned writes rows with their cells in columns. A column with nothing in it takes no room.
func (t textWriter) aligned(indent string, rows [][]Line) {
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for i, cell := range row {
			widths[i] = max(widths[i], t.width(cell))
		}
	}
	for _, row := range rows {
		var line Line
		padding := 0 // is written only before a cell that has words
		for i, cell := range row {
			if !cell.isEmpty() {
				line, padding = append(append(line, Text(strings.Repeat(" ", padding))), cell...), 0
			}
			if widths[i] > 0 {
				padding += widths[i] - t.width(cell) + len(textIndent)
			}
		}
		t.line(indent, line)
	}
}

// cells is the width of characters in a terminal, whatever its locale.
var cells = runewidth.Condition{StrictEmojiNeutral: true}

func (t textWriter) width(l Line) (width int) {
	for _, s := range l {
		width += cells.StringWidth(t.words(s))
	}
	return width
}

func (t textWriter) more(indent string, count int) {
	if count > 0 {
		t.line(indent, Line{Quiet.Of("And ", humanize.Comma(int64(count)), " more"), t.showAll()})
	}
}

func (t textWriter) showAll() Span {
	if t.CompleteFlag == "" {
		return Span{}
	}
	return Quiet.Of(": ", t.CompleteFlag, " lists them.")
}

func (t textWriter) words(s Span) string {
	if s.inTerminal == "" || t.NoCommands {
		return s.words(t.Options)
	}
	return Printable(s.inTerminal)
}

func (t textWriter) line(indent string, l Line) {
	text := indent
	for _, s := range l {
		words := t.words(s)
		if colour := colours[s.Tone]; t.Colour && colour != "" && words != "" {
			words = "\x1b[" + colour + "m" + words + "\x1b[0m"
		}
		text += words
	}
	_, _ = t.WriteString(text + "\n") // Flush has the error
}
