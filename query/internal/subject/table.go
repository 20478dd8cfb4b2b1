package subject

import (
	"encoding/csv"
	"slices"
	"strings"
	"unicode"
)

// A table is what a header says of the rows below it.
type table struct {
	separator rune // 0 if the columns are aligned with spaces
	drawn     bool // it is drawn with lines, for a terminal
	column    int  // the one that holds the subjects, counted from 1; 0 if none is named so
}

// subjectColumns are the names that trackers and scanners give the column of ids, the surest first.
var subjectColumns = [...]string{"issuekey", "key", "cve", "cveid", "vulnerabilityid", "vulnerability", "bugid", "bug", "issue", "id"}

func tableOf(header string) (t table) {
	for _, separator := range boxBars + "\t|;," {
		if strings.ContainsRune(header, separator) {
			t = table{separator: separator, drawn: strings.ContainsRune(boxBars, separator)}
			break
		}
	}
	names := t.cells(strings.ToLower(header))
	for i, name := range names {
		names[i] = strings.Join(wordsOf(name), "")
	}
	for _, name := range subjectColumns {
		if t.column == 0 {
			t.column = slices.Index(names, name) + 1
		}
	}
	return t
}

func (t table) cells(row string) []string {
	if t.separator == 0 {
		return nil
	}
	reader := csv.NewReader(strings.NewReader(row))
	reader.Comma, reader.LazyQuotes = t.separator, true
	cells, _ := reader.Read() // a row that it cannot cut is read as a whole
	return cells
}

// subjectCell returns a row's cell in the column of ids. The other cells may name
// further ids, as a bug's summary does, and are not what the row is about.
func (t table) subjectCell(row string) (cell string, found bool) {
	cells := t.cells(row)
	if t.column == 0 || t.column > len(cells) {
		return "", false
	}
	return strings.TrimSpace(cells[t.column-1]), true
}

// endsInsideCell reports whether a spreadsheet's row goes on in the next line: a
// cell opens a quotation and does not close it.
func (t table) endsInsideCell(row string) bool {
	opensCell := t.separator != 0 && strings.Contains(string(t.separator)+row, string(t.separator)+`"`)
	return opensCell && !t.drawn && strings.Count(row, `"`)%2 == 1
}

// isHeader reports whether a line is the names of several columns, or of one. A
// name may have a digit, as "CVSS v3" has, but a mistyped id is no name.
func isHeader(line string) bool {
	words := wordsOf(line)
	hasNumber := slices.ContainsFunc(words, func(word string) bool {
		return unicode.IsDigit(rune(word[0])) || strings.ContainsAny(word[:len(word)-1], digits)
	})
	if len(words) == 0 || hasNumber || asksSomething(line) {
		return false
	}
	hasColumns := strings.ContainsAny(line, separators+boxBars) || strings.Contains(line, "  ")
	return hasColumns || len(words) == 1 || slices.Contains(subjectColumns[:], strings.ToLower(words[len(words)-1]))
}

// isTotals reports whether a line is like "Total,2" or "Total: 5 (HIGH: 5)".
func isTotals(line string) bool {
	words := wordsOf(strings.ToLower(line))
	if len(words) < 2 || !slices.Contains([]string{"total", "totals", "sum", "count"}, words[0]) {
		return false
	}
	return slices.ContainsFunc(words, isNumber) && !asksSomething(line)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isLetterOrDigit(r) })
}
