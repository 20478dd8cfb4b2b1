package render

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// TriageCSV writes each row of the reports with its own cells, byte for byte, and then the verdict's.
// Only a cell that a spreadsheet would take for a formula is changed: it gains an apostrophe.
func TriageCSV(w io.Writer, t *query.Triaged) error {
	columns := sheetColumns{byName: map[sheetColumn]int{}}
	for _, row := range t.Rows {
		columns.placesOf(row)
	}
	if needsMark(t) {
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
	}
	out := csv.NewWriter(w)
	write := func(cells []string) {
		for i, cell := range cells {
			if !numberOrDash.MatchString(cell) {
				cells[i] = document.SpreadsheetText(cell)
			}
		}
		_ = out.Write(cells) // Error has it
	}
	own := []string{"reldex_status", "reldex_basis", "reldex_image", "reldex_take", "reldex_evidence"}
	if len(t.Releases) > 0 {
		own = append(own, "reldex_release")
	}
	write(slices.Concat(columns.names, own))
	for _, row := range t.Rows {
		cells := make([]string, len(columns.names), len(columns.names)+len(own))
		for i, place := range columns.placesOf(row)[:len(row.Cells)] {
			cells[place] = row.Cells[i]
		}
		write(append(cells, verdictCells(row)[:len(own)]...))
	}
	out.Flush()
	return out.Error()
}

// numberOrDash fits the cells that start as a formula does, but are none.
var numberOrDash = regexp.MustCompile(`^-(\d+([.,]\d+)?)?$`)

// needsMark reports whether Excel read a report as Unicode, and would misread its cells with no byte order mark.
func needsMark(t *query.Triaged) bool {
	isBeyondASCII := func(cell string) bool { return utf8.RuneCountInString(cell) != len(cell) }
	return slices.ContainsFunc(t.Files, func(f *query.ScannedFile) bool { return f.DeclaresUnicode }) &&
		slices.ContainsFunc(t.Rows, func(row query.ReportRow) bool {
			return slices.ContainsFunc(row.Cells, isBeyondASCII) || slices.ContainsFunc(row.Columns, isBeyondASCII)
		})
}

func verdictCells(row query.ReportRow) []string {
	f := row.Finding
	switch {
	case !row.IsUnderstood:
		return []string{"not_understood", "", "", "", row.Unjudged, ""}
	case f == nil:
		return []string{"not_judged", "", "", "", row.Unjudged, ""}
	}
	evidence := f.Explain()
	// A row with several ids is written once for each, so the evidence says which it is about.
	if !slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.EqualFold(cell, f.ID) }) {
		evidence = PublishedID(f.ID) + ": " + evidence
	}
	return []string{string(f.Status), f.Basis, f.Image, f.Take, evidence, f.Release}
}

// sheetColumns are the columns of several reports, joined by their names.
type sheetColumns struct {
	names  []string
	byName map[sheetColumn]int
	last   []string // the columns of the row before, which most rows share
	places []int
}

// placesOf returns where each of a row's cells goes, and adds the columns that are new.
func (s *sheetColumns) placesOf(row query.ReportRow) []int {
	if slices.Equal(row.Columns, s.last) && len(row.Cells) <= len(s.places) {
		return s.places
	}
	s.last, s.places = row.Columns, nil
	names := make([]string, max(len(row.Columns), len(row.Cells)))
	copy(names, row.Columns)
	repeats := map[string]int{}
	for i, name := range names {
		name = cmp.Or(name, fmt.Sprint("Column ", i+1))
		column := sheetColumn{name, repeats[name]}
		repeats[name]++
		if _, isKnown := s.byName[column]; !isKnown {
			s.byName[column], s.names = len(s.names), append(s.names, name)
		}
		s.places = append(s.places, s.byName[column])
	}
	return s.places
}

// A sheetColumn is the first column of a report with some name, or a later one with the same.
type sheetColumn struct {
	name   string
	repeat int
}
