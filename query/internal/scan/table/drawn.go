package table

import (
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// A drawnTable has lines between its cells, as Trivy, roxctl and Markdown draw them.
// In a box, a long cell goes on in the next line. A cell that repeats the one above is left
// empty, and so is its part of the rule between them:
//
//	│ libcurl │ CVE-2024-2398 │ 7.76.1-26.el9 │
//	│         ├───────────────┤               │
//	│         │ CVE-2024-8096 │               │
type drawnTable struct {
	*table
	bar       string
	isBox     bool // its rules have corners, which Markdown's have not
	inSummary bool // of Trivy's, which counts vulnerabilities and lists none
	number    int  // of the row's first line
	row, last []string
	repeats   []bool // by column: the last rule leaves it open
}

func (d *drawnTable) addLine(number int, line string) {
	line = strings.TrimSpace(line)
	if repeats, isRule := ruleOf(line); isRule {
		d.endRow()
		d.repeats, d.isBox = repeats, d.isBox || strings.ContainsAny(line, "+┌├")
		return
	}
	if !strings.Contains(line, d.bar) {
		d.endRow()
		d.inSummary = false
		switch text := (scan.Line{Number: number, Cells: []string{line}}); {
		case d.addHeading(line), !mentionsID(line):
		case d.started:
			d.addUnreadRow(&text)
		case d.Limits.AllowRows(len(d.titles)):
			d.titles = append(d.titles, text)
		}
		return
	}
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, d.bar), d.bar), d.bar)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	if !d.continuesRow(cells) {
		d.endRow()
		d.row, d.number = cells, number
		return
	}
	for i, cell := range cells {
		if cell != "" && d.Limits.Hold(len(d.row[i])) {
			d.row[i] = strings.TrimSpace(d.row[i] + " " + cell)
		}
	}
}

// continuesRow reports whether a line has the rest of some long cells. Where no rule
// parts the rows, an id or an image starts the next.
func (d *drawnTable) continuesRow(cells []string) bool {
	h := d.header
	return d.isBox && !d.inSummary && len(cells) == len(d.row) && h.has(idField) && h.cell(cells, idField) == "" && h.cell(cells, imageField) == ""
}

func (d *drawnTable) endRow() {
	row := d.row
	if row == nil {
		return
	}
	for i := range min(len(row), len(d.repeats), len(d.last)) {
		if d.repeats[i] && row[i] == "" {
			row[i] = d.last[i]
		}
	}
	d.row, d.last, d.repeats = nil, row, nil
	switch isSummaryHeader := len(row) > 1 && row[0] == "Target" && row[1] == "Type" && len(headerOf(row, nil).taken()) <= 2; {
	case isSummaryHeader:
		d.inSummary = true
	case d.inSummary && !mentionsID(strings.Join(row, " ")):
		d.addHeading(row[0]) // it names the image even if that has no findings of its own
	default:
		d.addRow(d.number, row)
	}
}

// ruleOf reads a line between rows, and returns the columns that it leaves open.
func ruleOf(line string) (open []bool, isRule bool) {
	const strokes, joints = "─-=:", "│├┼┤┌┬┐└┴┘+|"
	if !strings.ContainsAny(line, strokes) || strings.Trim(line, strokes+joints+" ") != "" {
		return nil, false
	}
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(joints, r) }) {
		open = append(open, strings.TrimSpace(part) == "")
	}
	return open, true
}
