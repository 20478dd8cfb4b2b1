package scan

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// The separators of cells, in the order in which they are tried.
const (
	boxBar     = '│'
	bar        = '|'
	aligned    = ' ' // two spaces or more
	separators = "│\t|;, "
)

// readRows finds how a text's cells are separated, and reads its rows.
func (t *table) readRows(text string) error {
	separator, names := layoutOf(text)
	t.header, t.awaitsHeader = headerOf(names), isHeader(names)
	if t.awaitsHeader {
		t.header = headerOf(nil)
	}
	switch separator {
	case 0:
		return nil
	case boxBar, bar:
		return t.readDrawn(text, string(separator))
	case aligned:
		return t.readAligned(text)
	}
	return t.readSeparated(text, separator)
}

// layoutOf returns the separator and the names of the last header above the first row with
// an id. If there is none, the line above that row may name the columns in words of its own.
func layoutOf(text string) (separator rune, names []string) {
	const longestLine, lastLine = 64 << 10, 2000
	above, count := "", 0
	for line := range strings.Lines(text) {
		count++
		if len(line) > longestLine || count > lastLine {
			break
		}
		ofRow, cells := bestCut(line, func(cells []string) bool { return slices.ContainsFunc(cells, isOnlyIDs) })
		switch {
		case ofRow != 0 && separator != 0:
			return separator, names
		case ofRow != 0 && len(cells) == len(cut(above, ofRow)):
			return ofRow, cut(above, ofRow)
		case ofRow != 0:
			return ofRow, nil
		}
		if ofHeader, cells := bestCut(line, isHeader); ofHeader != 0 {
			separator, names = ofHeader, cells
		}
		if strings.Trim(line, separators+"-+=─┼├┤\r\n") != "" {
			above = line
		}
	}
	return separator, names
}

// isOnlyIDs tells a cell of ids from a title that starts with one.
func isOnlyIDs(cell string) bool {
	return startsWithID(cell) && strings.Trim(idShape().ReplaceAllString(plainHyphens(cell), ""), " ,;") == ""
}

// bestCut returns the separator that cuts a line into the most cells that fit, or 0.
func bestCut(line string, fits func(cells []string) bool) (best rune, most []string) {
	for _, separator := range separators {
		if separator == aligned && len(most) > 1 {
			break // those spaces only pad the cells
		}
		if cells := cut(line, separator); len(cells) > len(most) && fits(cells) {
			best, most = separator, cells
		}
	}
	if len(most) == 1 {
		best = ','
	}
	return best, most
}

// cut returns the cells of one line.
func cut(line string, separator rune) (cells []string) {
	switch separator {
	case aligned:
		cells = alignedCell().FindAllString(line, -1)
	case boxBar, bar:
		cells = strings.Split(strings.Trim(strings.TrimSpace(line), string(separator)), string(separator))
	default:
		cells, _ = newCSVReader(line, separator).Read() // a line that it cannot cut has no cells
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return reader
}

func (t *table) readSeparated(text string, separator rune) error {
	for reader := newCSVReader(text, separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(cells, func(cell string) bool { return t.holdsRows(cell, separator) }); i >= 0 {
			line, _ := reader.FieldPos(i)
			return fmt.Errorf("line %d opens a quotation and does not close it", line)
		}
		if err := t.addRow(cells); err != nil {
			return err
		}
	}
}

// holdsRows reports whether a cell has swallowed the rows below it.
func (t *table) holdsRows(cell string, separator rune) bool {
	_, below, _ := strings.Cut(cell, "\n")
	for line := range strings.Lines(below) {
		if cells := cut(line, separator); len(cells) > 1 && len(cells) == len(t.header.names) && isOnlyIDs(t.header.cell(cells, idField)) {
			return true
		}
	}
	return false
}

var alignedCell = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S+( \S+)*`) })

// readAligned reads a table such as Grype's. An empty cell leaves only spaces, so each
// cell belongs to the column whose name starts nearest to it.
func (t *table) readAligned(text string) error {
	var starts []int // of the header's names
	for line := range strings.Lines(text) {
		var remark string
		if t.header.isOfGrype() {
			line, remark = cutGrypeRemark(line)
		}
		if strings.Contains(remark, "suppressed") { // its user chose to ignore it
			continue
		}
		var cells []string
		var at []int
		for _, span := range alignedCell().FindAllStringIndex(line[:min(len(line), 4096)], -1) {
			cells, at = append(cells, line[span[0]:span[1]]), append(at, utf8.RuneCountInString(line[:span[0]]))
		}
		switch {
		case isHeader(cells):
			starts = at
		case len(cells) < len(starts):
			cells = spread(cells, at, starts)
		}
		if remark != "" {
			cells = append(cells, remark)
		}
		if err := t.addRow(cells); err != nil {
			return err
		}
	}
	return nil
}

func spread(cells []string, at, starts []int) []string {
	row := make([]string, len(starts))
	for i, cell := range cells {
		column := 0
		for column+1 < len(starts) && at[i] > (starts[column]+starts[column+1])/2 {
			column++
		}
		row[column] += " " + cell
	}
	return row
}
