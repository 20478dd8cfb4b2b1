package render

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/reldex/reldex/query"
)

// TriageCSV writes each row of the reports with its own columns, and then the verdict's.
// A cell that a spreadsheet would take for a formula starts with an apostrophe.
func TriageCSV(w io.Writer, t *query.Triaged) error {
	var columns sheetColumns
	for row := range t.Rows() {
		columns.placesOf(row)
	}
	out := csv.NewWriter(w)
	write := func(cells []string) {
		for i, cell := range cells {
			cells[i] = noFormula(cell)
		}
		_ = out.Write(cells) // Error has it
	}
	write(slices.Concat(columns.names, []string{"reldex_status", "reldex_basis", "reldex_image", "reldex_take", "reldex_evidence"}))
	for row := range t.Rows() {
		cells := make([]string, len(columns.names))
		for i, place := range columns.placesOf(row)[:len(row.Cells)] {
			cells[place] = row.Cells[i]
		}
		if f := row.Finding; f != nil {
			write(append(cells, string(f.Status), f.Basis, f.Image, f.Take, rowEvidence(row)))
		} else {
			write(append(cells, "not_judged", "", "", "", row.Unjudged))
		}
	}
	out.Flush()
	return out.Error()
}

// rowEvidence names the id too if the row has several, for it is then written once for each.
func rowEvidence(row query.ReportRow) string {
	f := row.Finding
	if slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.EqualFold(cell, f.ID) }) {
		return findingEvidence(f)
	}
	return publishedID(f.ID) + ": " + findingEvidence(f)
}

// sheetColumns are the columns of several reports, joined by their names.
type sheetColumns struct {
	names  []string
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
	for i, name := range names {
		name = cmp.Or(name, fmt.Sprint("Column ", i+1))
		place := 0
		for place < len(s.names) && !s.isFree(place, name) {
			place++
		}
		if place == len(s.names) {
			s.names = append(s.names, name)
		}
		s.places = append(s.places, place)
	}
	return s.places
}

// isFree reports whether a column has a name, and the row has not filled it: two of its own may share one.
func (s *sheetColumns) isFree(place int, name string) bool {
	return s.names[place] == name && !slices.Contains(s.places, place)
}

func noFormula(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}
