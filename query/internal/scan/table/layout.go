package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// The separators of cells, in the order in which they are tried.
const (
	boxBar     = '│'
	bar        = '|'
	aligned    = ' ' // two spaces or more
	separators = "│\t|;, "
)

// ReadText finds how a text's cells are separated, and reads its rows.
func (r *Reader) ReadText(source *bufio.Reader) error {
	head, text := string(scan.HeadOf(source)), io.Reader(source)
	if !strings.Contains(head, "\n") { // Excel for the Mac once ended lines with CR
		head, text = strings.ReplaceAll(head, "\r", "\n"), withLineFeeds(text)
	}
	t := newTable(r)
	var err error
	switch separator, line := separatorOf(plainSpaces(head), r.choices); separator {
	case boxBar, bar:
		d := &drawnTable{table: t, bar: string(separator)}
		err = r.readLines(text, d.addLine)
		d.endRow()
	case aligned:
		err = r.readLines(text, (&alignedTable{table: t}).addLine)
	default:
		err = t.readSeparated(text, cmp.Or(separator, ','), isPadded(line, separator))
	}
	if err != nil {
		return err
	}
	return t.finish("table")
}

func withLineFeeds(text io.Reader) io.Reader {
	return scan.ReaderFunc(func(p []byte) (int, error) {
		n, err := text.Read(p)
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
		return n, err
	})
}

// plainSpaces undoes the spaces that a table pasted from a page is aligned with.
func plainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// isPadded reports whether a line was typed with a space after each separator.
func isPadded(line string, separator rune) bool {
	return separator != '\t' && strings.Contains(line, string(separator)+" ") && !strings.Contains(line, string(separator)+`"`)
}

// separatorOf returns the separator of the last header above the first row with an id, or
// else of that row, and the line that shows it. It returns 0 if there is neither.
func separatorOf(head string, choices columnChoices) (separator rune, shownBy string) {
	const longestLine, lastLine = 64 << 10, 2000
	count := 0
	for line := range strings.Lines(head) {
		if count++; len(line) > longestLine || count > lastLine {
			break
		}
		if ofRow := bestSeparator(line, func(cells []string) bool { return slices.ContainsFunc(cells, isOnlyIDs) }); ofRow != 0 {
			return cmp.Or(separator, ofRow), cmp.Or(shownBy, line)
		}
		if ofHeader := bestSeparator(line, func(cells []string) bool { return isHeader(cells, choices) }); ofHeader != 0 {
			separator, shownBy = ofHeader, line
		}
	}
	return separator, shownBy
}

// bestSeparator returns the one that cuts a line into the most cells that fit, or 0.
func bestSeparator(line string, fits func(cells []string) bool) (best rune) {
	most := 0
	for _, separator := range separators {
		if separator == aligned && most > 1 {
			break // those spaces only pad the cells
		}
		if cells := cut(line, separator); len(cells) > most && fits(cells) {
			best, most = separator, len(cells)
		}
	}
	if most == 1 {
		return ','
	}
	return best
}

// cut returns the clean cells of one line.
func cut(line string, separator rune) (cells []string) {
	switch {
	case separator == aligned:
		cells = alignedCell.FindAllString(line, -1)
	case separator == boxBar, separator == bar, !strings.Contains(line, `"`):
		cells = strings.Split(line, string(separator))
	default:
		cells, _ = newCSVReader(strings.NewReader(line), separator, separator != '\t').Read() // a line that it cannot cut has no cells
	}
	for i, cell := range cells {
		cells[i] = cleanCell(cell)
	}
	return cells
}

func newCSVReader(text io.Reader, separator rune, isPadded bool) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, isPadded
	return reader
}

func (r *Reader) readLines(text io.Reader, add func(number int, line string)) error {
	var end int64
	lines := bufio.NewReader(r.Limits.InPieces(text, func() int64 { return end }))
	for number := 1; ; number++ {
		line, err := lines.ReadString('\n')
		if scan.UnlessEOF(err) != nil {
			return err
		}
		end += int64(len(line))
		add(number, plainSpaces(strings.TrimRight(line, "\r\n")))
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
}

func (t *table) readSeparated(text io.Reader, separator rune, isPadded bool) error {
	var end int64
	reader := newCSVReader(t.Limits.InPieces(text, func() int64 { return end }), separator, isPadded)
	for {
		cells, err := reader.Read()
		if err != nil {
			return scan.UnlessEOF(err)
		}
		end = reader.InputOffset()
		if i := slices.IndexFunc(cells, func(cell string) bool { return t.holdsRows(cell, separator) }); i >= 0 {
			line, _ := reader.FieldPos(i)
			return fmt.Errorf("line %d opens a quotation and does not close it", line)
		}
		line, _ := reader.FieldPos(0)
		t.addRow(line, cells)
	}
}

// holdsRows reports whether a cell has swallowed the rows below it.
func (t *table) holdsRows(cell string, separator rune) bool {
	_, below, _ := strings.Cut(cell, "\n")
	for line := range strings.Lines(below) {
		cells := cut(line, separator)
		hasOtherCells := slices.ContainsFunc(cells, func(cell string) bool { return !isOnlyIDs(cell) })
		isAsWide := len(cells) > 1 && len(cells) >= len(t.header.names)
		if isAsWide && hasOtherCells && isOnlyIDs(t.header.cell(cells, idField)) {
			return true
		}
	}
	return false
}
