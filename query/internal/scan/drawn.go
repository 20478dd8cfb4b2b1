package scan

import (
	"strings"
)

// A drawing is a table with lines between its cells, as Trivy, roxctl and Markdown have it.
// A long cell goes on in the next line. A cell that repeats the one above is left
// empty, and so is its part of the rule between them:
//
//	│ libcurl │ CVE-2024-2398 │ 7.76.1-26.el9 │
//	│         ├───────────────┤               │
//	│         │ CVE-2024-8096 │               │
type drawing struct {
	*table
	row, above []string
	repeats    []bool // by column: the last rule leaves it open
}

func (t *table) readDrawn(text, bar string) error {
	d := &drawing{table: t}
	for line := range strings.Lines(text) {
		if err := d.addLine(strings.TrimSpace(line), bar); err != nil {
			return err
		}
	}
	return d.endRow()
}

func (d *drawing) addLine(line, bar string) error {
	if repeats, isRule := ruleOf(line); isRule {
		err := d.endRow()
		d.repeats = repeats
		return err
	}
	if !strings.Contains(line, bar) {
		err := d.endRow()
		d.addHeading(line)
		return err
	}
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, bar), bar), bar)
	// Where no rule parts the rows, an id starts the next. So does any line of Trivy's summary.
	startsRow := len(cells) != len(d.row) || !d.header.has(idField) || strings.TrimSpace(d.header.cell(cells, idField)) != ""
	if startsRow {
		err := d.endRow()
		d.row = cells
		return err
	}
	for i, cell := range cells {
		d.row[i] = strings.TrimSpace(d.row[i]) + " " + strings.TrimSpace(cell)
	}
	return nil
}

func (d *drawing) endRow() error {
	row := d.row
	if row == nil {
		return nil
	}
	for i := range min(len(row), len(d.repeats), len(d.above)) {
		if d.repeats[i] && strings.TrimSpace(row[i]) == "" {
			row[i] = d.above[i]
		}
	}
	d.row, d.above, d.repeats = nil, row, nil
	// Trivy's summary has a column that counts vulnerabilities, and names the image even if it has none of its own.
	if strings.TrimSpace(row[0]) == "Target" {
		d.header = headerOf(nil)
		return nil
	}
	if d.header.names == nil {
		d.addHeading(row[0])
	}
	return d.addRow(row)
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
