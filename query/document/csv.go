package document

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
)

// CSV writes every table of the document, whole. Each row starts with the heading of its
// section, and ends with its notes. Tables with the same columns share one header.
//
// Nothing else has a place in a spreadsheet, so show the reader [Document.Warnings] too.
func (d *Document) CSV(w io.Writer) error {
	c := csvWriter{Writer: csv.NewWriter(w)}
	c.blocks(d.Title, d.Blocks)
	c.Flush()
	return c.Error()
}

// Warnings returns a document of only the notices that qualify this one, such as its gaps.
func (d *Document) Warnings() *Document {
	warnings := New()
	for _, b := range d.Blocks {
		if notice, isNotice := b.(Notice); isNotice && notice.ID == GapsID {
			warnings.Add(notice)
		}
	}
	return warnings
}

type csvWriter struct {
	*csv.Writer
	columns []string // of the last header
}

func (c *csvWriter) blocks(heading Line, blocks []Block) {
	for _, b := range filled(blocks) {
		switch b := b.(type) {
		case Section:
			c.blocks(b.Heading, b.Blocks)
		case Notice:
			c.blocks(b.Line, b.Blocks)
		case Table:
			c.table(heading, b)
		}
	}
}

func (c *csvWriter) table(heading Line, t Table) {
	if !slices.Equal(c.columns, t.Columns) {
		if c.columns != nil {
			c.record()
		}
		c.columns = t.Columns
		c.record(slices.Concat([]string{"Section"}, t.Columns, []string{"Notes"})...)
	}
	for _, row := range t.Rows {
		record := []string{heading.String()}
		for _, cell := range row.Cells {
			record = append(record, cell.String())
		}
		var notes []string
		for _, note := range row.Notes {
			notes = append(notes, strings.TrimSpace(note.String()))
		}
		c.record(append(record, strings.Join(notes, "\n"))...)
	}
}

func (c *csvWriter) record(cells ...string) {
	for i, cell := range cells {
		cells[i] = SpreadsheetText(cell)
	}
	_ = c.Write(cells) // Error has it
}

// SpreadsheetText puts an apostrophe before a cell that a spreadsheet would take for a formula.
func SpreadsheetText(cell string) string {
	if trimmed := strings.TrimLeft(cell, " \t\r\n"); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + cell
	}
	return cell
}
