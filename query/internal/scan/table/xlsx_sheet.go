package table

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reldex/reldex/query/internal/scan"
)

// A sheet is the rows of one worksheet that have any text.
type sheet struct {
	*workbook
	lines       []scan.Line
	row, column int // of the last cell, counted from 1
}

type sheetCell struct {
	Place  string   `xml:"r,attr"` // such as "B7"; with none, it follows the last
	Type   string   `xml:"t,attr"`
	Style  uint     `xml:"s,attr"`
	Value  string   `xml:"v"`
	Inline richText `xml:"is"`
}

func (w *workbook) readSheet(name, part string) error {
	s := &sheet{workbook: w}
	if err := w.readPart(part, s.readCells); err != nil || len(s.lines) == 0 {
		return err
	}
	w.StartFile(name)
	w.File.DeclaresUnicode = true
	t := newTable(w.Reader)
	for _, line := range s.lines {
		t.addRow(line.Number, line.Cells)
	}
	return t.finish("workbook")
}

func (s *sheet) readCells(decoder *xml.Decoder) error {
	for {
		element, err := scan.NextElement(decoder)
		switch element.Name.Local {
		case "row":
			s.row, s.column = s.row+1, 0
		case "c":
			var cell sheetCell
			if err = decoder.DecodeElement(&cell, &element); err == nil {
				err = s.addCell(cell)
			}
		case "mergeCell": // these follow all of the rows
			var merged struct {
				Range string `xml:"ref,attr"`
			}
			err = decoder.DecodeElement(&merged, &element)
			s.fillDown(merged.Range)
		}
		if err != nil {
			return err
		}
	}
}

func (s *sheet) addCell(cell sheetCell) error {
	s.column++
	if column, row := placeOfCell(cell.Place); column > 0 {
		s.column, s.row = column, row
	}
	text, err := s.textOf(cell)
	if text == "" {
		return err
	}
	if len(s.lines) == 0 || s.lines[len(s.lines)-1].Number != s.row {
		s.lines = append(s.lines, scan.Line{Number: s.row})
	}
	s.Limits.AllowRows(len(s.lines))
	s.set(&s.lines[len(s.lines)-1], s.column, text)
	return s.Limits.Err()
}

func (s *sheet) set(line *scan.Line, column int, text string) {
	missing := max(0, column-len(line.Cells))
	if s.Limits.AllowCell(text) && s.Limits.Hold(bytesPerCell*max(1, missing)) {
		line.Cells = append(line.Cells, make([]string, missing)...)
		line.Cells[column-1] = text
	}
}

func (s *sheet) textOf(cell sheetCell) (string, error) {
	switch cell.Type {
	case "inlineStr":
		return cell.Inline.String(), nil
	case "b":
		return strings.ToUpper(strconv.FormatBool(cell.Value == "1")), nil
	case "s":
		i, err := strconv.Atoi(cell.Value)
		if err != nil || i < 0 || i >= len(s.shared) {
			return "", fmt.Errorf("cell %s refers to a string that is not there", cell.Place)
		}
		return s.shared[i], nil
	case "", "n":
		isDate := cell.Style < uint(len(s.isDate)) && s.isDate[cell.Style]
		return numberAsShown(cell.Value, isDate), nil
	}
	return cell.Value, nil
}

// numberAsShown turns 7.0999999999999996 into 7.1, and a count of days into its date.
func numberAsShown(value string, isDate bool) string {
	number, err := strconv.ParseFloat(value, 64)
	switch {
	case err != nil:
		return value
	case !isDate:
		return strconv.FormatFloat(number, 'g', 15, 64)
	}
	date := time.Date(1899, 12, 30, 0, 0, int(math.Round(number*24*60*60)), 0, time.UTC)
	return strings.TrimSuffix(date.Format(time.DateTime), " 00:00:00")
}

// fillDown gives each row of a merged range, such as "A2:A5", the text of its first cell.
func (s *sheet) fillDown(merged string) {
	from, to, _ := strings.Cut(merged, ":")
	column, firstRow := placeOfCell(from)
	_, lastRow := placeOfCell(to)
	first, found := slices.BinarySearchFunc(s.lines, firstRow, func(l scan.Line, row int) int { return l.Number - row })
	if !found || column == 0 || column > len(s.lines[first].Cells) {
		return
	}
	for i := first + 1; i < len(s.lines) && s.lines[i].Number <= lastRow && s.Limits.Err() == nil; i++ {
		s.set(&s.lines[i], column, s.lines[first].Cells[column-1])
	}
}

// placeOfCell reads a place such as "AB7". The column is 0 if it is none.
func placeOfCell(place string) (column, row int) {
	letters := strings.TrimRight(place, "0123456789")
	row, err := strconv.Atoi(place[len(letters):])
	if err != nil || len(letters) > 3 || strings.Trim(letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return 0, 0
	}
	for _, letter := range letters {
		column = 26*column + int(letter-'A'+1)
	}
	return column, row
}
