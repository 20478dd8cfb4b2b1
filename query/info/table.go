package info

import (
	"bytes"
	"strings"
	"text/tabwriter"
	"unicode"
)

// table aligns rows of text. A column is as wide as its widest cell in a run of
// rows, which ends at a row with no cell after that column.
type table struct {
	text    bytes.Buffer
	columns tabwriter.Writer
}

// newTable returns a table with gap spaces between its columns.
func newTable(gap int) *table {
	t := &table{}
	t.columns.Init(&t.text, 0, 0, gap, ' ', 0)
	return t
}

func (t *table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = printable(cell)
	}
	_, _ = t.columns.Write([]byte(strings.Join(cells, "\t") + "\n")) // a buffer takes everything
}

// section starts a part of the output, after an empty line.
func (t *table) section(heading string) {
	t.row()
	t.row(heading)
}

func (t *table) String() string {
	_ = t.columns.Flush()
	return t.text.String()
}

// printable keeps a payload's text from steering a terminal or breaking a table.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
