package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

const bytesPerCell = 16

// A table sorts rows into headers, findings and what is not understood, however they were cut from the file.
type table struct {
	*Reader
	header *header
	// started is set at the first header or finding. The rows above that wait in titles.
	started bool
	titles  []scan.Line
	// titlesWithIDs stood above the header. Each of their ids should be some row's.
	titlesWithIDs []scan.Line
	// above is the last finding's row, if no empty row or heading has come since.
	above []string
	// kind is what the heading above the rows says, as is the file's image.
	kind scan.Kind
	// saysClean is set if a scanner says in words that it found nothing.
	saysClean bool
	firstRow  int // of the report's rows
	images    map[imageCells][]scan.Image
}

func newTable(r *Reader) *table {
	return &table{Reader: r, header: headerOf(nil, r.choices), firstRow: len(r.Rows), images: map[imageCells][]scan.Image{}}
}

// finish names the file's format, or refuses it if it was no table of findings.
func (t *table) finish(format string) error {
	t.setHeader(nil)
	t.addTitlesOfNoRow()
	isEmptyTable := t.started && len(t.Rows) == t.firstRow
	if t.File.Findings == 0 && !isEmptyTable && !t.saysClean {
		t.Rows = t.Rows[:t.firstRow]
		return errNoReport
	}
	t.File.Format = format
	return nil
}

// addTitlesOfNoRow takes a title for a row that is not understood, if it has an id that no finding has.
func (t *table) addTitlesOfNoRow() {
	if len(t.titlesWithIDs) == 0 {
		return
	}
	isListed := map[string]bool{}
	for _, row := range t.Rows[t.firstRow:] {
		isListed[row.ID] = true
	}
	isMissing := func(id string) bool { return startsWithID(id) && !isListed[id] }
	for _, title := range t.titlesWithIDs {
		if slices.ContainsFunc(idsIn(cleanCell(strings.Join(title.Cells, " "))), isMissing) {
			t.addUnreadRow(&title)
		}
	}
}

// setHeader starts a table, and notes how the one before it was read.
func (t *table) setHeader(names []string) {
	for f := range fieldCount {
		if column := t.header.chosenColumn(f); column != noColumn && column < t.header.width {
			t.choiceFound[f] = true
		}
	}
	for _, column := range t.header.taken() {
		if t.header.hasRows && !slices.Contains(t.File.Columns, column) && t.Limits.Hold(1<<10) {
			t.File.Columns = append(t.File.Columns, column)
		}
	}
	t.header, t.above = headerOf(names, t.choices), nil
}

// addRow takes in a row of any kind, with its cells as they came.
func (t *table) addRow(number int, raw []string) {
	isFence := len(raw) == 1 && strings.HasPrefix(raw[0], "```") && !mentionsID(raw[0]) // of a table that was pasted from a chat
	if isFence || !slices.ContainsFunc(raw, isFilled) {
		t.above = nil
		return
	}
	if !t.Limits.Hold(bytesPerCell * len(raw)) {
		return
	}
	cells := make([]string, len(raw))
	for i, cell := range raw {
		cells[i] = cleanCell(cell)
	}
	line := &scan.Line{Number: number, Columns: t.header.names, Cells: raw}
	switch {
	case t.isNewHeader(cells):
		t.setHeader(raw)
		hasNoID := func(title scan.Line) bool { return !slices.ContainsFunc(title.Cells, mentionsID) }
		t.started, t.titles, t.titlesWithIDs = true, nil, append(t.titlesWithIDs, slices.DeleteFunc(t.titles, hasNoID)...)
	case t.started:
		t.addBodyRow(line, cells)
	case slices.ContainsFunc(cells, isOnlyIDs):
		t.startWithOwnWords()
		line.Columns = t.header.names
		t.addBodyRow(line, cells)
	case !t.addHeading(cells[0]) && t.Limits.AllowRows(len(t.titles)):
		t.titles = append(t.titles, *line)
	}
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func countFilled(cells []string) int {
	return len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !isFilled(cell) }))
}

// isNewHeader asks more of a header among the findings, where a cell may just say "Vulnerability".
func (t *table) isNewHeader(cells []string) bool {
	if startsWithID(t.header.cell(cells, idField)) || !isHeader(cells, t.choices) {
		return false
	}
	next := headerOf(cells, t.choices)
	return !t.header.hasRows || slices.Equal(next.plain, t.header.plain) || len(next.taken()) > 1
}

// startWithOwnWords starts a table in which no row has named a column of ids. The widest
// row above the first finding is then its header, in words of its own.
func (t *table) startWithOwnWords() {
	t.started = true
	widest, width := -1, 0
	for i, title := range t.titles {
		if filled := countFilled(title.Cells); filled > width && !slices.ContainsFunc(title.Cells, mentionsID) {
			widest, width = i, filled
		}
	}
	if width > 1 {
		t.setHeader(t.titles[widest].Cells)
	}
	for i, title := range t.titles {
		isBelowHeader := width > 1 && i > widest
		if isBelowHeader || slices.ContainsFunc(title.Cells, mentionsID) {
			title.Columns = t.header.names
			t.addUnreadRow(&title)
		}
	}
	t.titles = nil
}

var totalsRow = regexp.MustCompile(`(?i)^\(?((grand |sub-?)?totals?|sum|summe|gesamt|count)([ :)]|$)`)

// addBodyRow takes in a row below the header.
func (t *table) addBodyRow(line *scan.Line, cells []string) {
	h := t.header
	if slices.ContainsFunc(cells, startsWithID) {
		h.learn(cells)
	}
	ids, doubt := t.idsOf(cells)
	first := cells[max(0, slices.IndexFunc(cells, isFilled))]
	switch {
	case len(ids) > 0 && h.isOfSuppressed():
		t.File.Suppressed++
	case len(ids) > 0:
		t.addFindings(line, cells, ids, doubt)
	case totalsRow.MatchString(first) && !slices.ContainsFunc(cells, mentionsID):
		t.above = nil
	case t.isUnderMergedID(cells):
		t.File.FilledDown++
		cells = t.filledDown(cells)
		t.addFindings(line, cells, idsIn(h.cell(cells, idField)), "")
	case countFilled(cells) == 1 && t.addHeading(first):
	default:
		t.addUnreadRow(line)
	}
}

func (t *table) addUnreadRow(line *scan.Line) {
	t.above = nil
	text := strings.Join(strings.Fields(cleanCell(strings.Join(line.Cells, " "))), " ")
	t.AddProblem(line, fmt.Sprintf("no id is found where one belongs: %.80q", text))
}

var (
	// trivyTarget is Trivy's heading of an image's own packages, "NAME (redhat 9.4)", or of a program's, "PATH (gobinary)".
	trivyTarget = regexp.MustCompile(`^(\S+) \(([a-z-]+)( [^)]+)?\)$`)
	cleanScan   = regexp.MustCompile(`No vulnerabilities found|Total: 0 \(|'0': Clean`)
	logLine     = regexp.MustCompile(`^[^{<"]{0,40}\b(INFO|WARN|WARNING|DEBUG)\b|^\s*$|^Flag --\S+ has been deprecated`)
	pullSpecIn  = regexp.MustCompile(`[\w./:-]+@sha256:[0-9a-f]{64}`)
)

// addHeading takes in a line that stands between rows, and reports whether it is known what it says.
func (t *table) addHeading(line string) (isKnown bool) {
	t.above = nil
	named, isRoxctl := strings.CutPrefix(line, "Scan results for image: ")
	switch target := trivyTarget.FindStringSubmatch(line); {
	case mentionsID(line):
		return false
	case cleanScan.MatchString(line):
		t.saysClean = true
	case isRoxctl:
		t.LastImage = scan.ImageOf(named)
	case line == "Report Summary", strings.HasPrefix(line, "namespace: "): // Trivy turns to another image
		t.LastImage = scan.Image{}
	case target != nil && target[3] != "":
		t.LastImage, t.kind = scan.ImageOf(target[1]), scan.KindOf(target[2])
	case target != nil:
		t.kind = scan.KindOf(target[2])
	case pullSpecIn.MatchString(line):
		t.LastImage = scan.ImageOf(pullSpecIn.FindString(line))
	default:
		return IsLogLine(line)
	}
	return true
}

// IsLogLine reports whether a line is empty, or is of a scanner's log.
func IsLogLine(line string) bool { return logLine.MatchString(line) }
