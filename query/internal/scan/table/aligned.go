package table

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var alignedCell = regexp.MustCompile(`\S+( \S+)*`)

// An alignedTable is one such as Grype's. An empty cell leaves only spaces, so each
// cell belongs to the column whose name starts nearest to it.
type alignedTable struct {
	*table
	starts []int // of the header's names
}

func (a *alignedTable) addLine(number int, line string) {
	var remark string
	if a.header.isOfGrype() {
		line, remark = cutGrypeRemark(line)
	}
	if strings.Contains(remark, "suppressed") { // its user chose to ignore it
		a.File.Suppressed++
		return
	}
	var cells []string
	var at []int
	position, last := 0, 0 // in characters, and in bytes
	for _, span := range alignedCell.FindAllStringIndex(line, -1) {
		position, last = position+utf8.RuneCountInString(line[last:span[0]]), span[0]
		cells, at = append(cells, line[span[0]:span[1]]), append(at, position)
	}
	switch {
	case isHeader(cells, a.choices):
		a.starts = at
	case len(cells) == 1 && a.addHeading(cells[0]):
		return
	case len(cells) > 0 && len(cells) < len(a.starts):
		cells = spread(cells, at, a.starts)
	}
	if remark != "" {
		cells = append(cells, remark)
	}
	a.addRow(number, cells)
}

// spread puts cells that start at some positions into the columns that start nearest.
func spread(cells []string, at, starts []int) []string {
	row, column := make([]string, len(starts)), 0
	for i, cell := range cells {
		for column+1 < len(starts) && at[i] > (starts[column]+starts[column+1])/2 {
			column++
		}
		row[column] = strings.TrimSpace(row[column] + " " + cell)
	}
	return row
}

var grypeRemark = regexp.MustCompile(`( +KEV)?( +\([^()]*\))?\s*$`)

// cutGrypeRemark cuts off what Grype writes after a row's last column, such as "(kev, suppressed)".
// Counted as a cell, it would hide that another cell is empty.
func cutGrypeRemark(line string) (row, remark string) {
	start := grypeRemark.FindStringIndex(line)[0] // it fits the end of any line
	return line[:start], strings.TrimSpace(line[start:])
}
