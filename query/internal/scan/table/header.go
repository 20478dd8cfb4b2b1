package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/reldex/reldex/query/internal/scan"
)

const noColumn = -1

// A header says which column holds each field.
type header struct {
	names   []string // as they came
	plain   []string // see plainName
	columns [fieldCount]int
	choices columnChoices
	hasRows bool
	width   int // of its widest row
	fits    map[nameQuestion]bool
}

func headerOf(names []string, choices columnChoices) *header {
	h := &header{names: names, choices: choices, width: len(names), fits: map[nameQuestion]bool{}}
	for _, name := range names {
		h.plain = append(h.plain, plainName(cleanCell(name)))
	}
	for f := range fieldCount {
		h.columns[f] = h.chosenColumn(f)
	}
	for f := range fieldCount {
		h.findByName(f, noColumn)
	}
	return h
}

func (h *header) chosenColumn(f field) int {
	choice := h.choices[f]
	if number, err := strconv.Atoi(choice); err == nil && number > 0 {
		return number - 1
	}
	return slices.IndexFunc(h.names, func(name string) bool { return choice != "" && strings.EqualFold(cleanCell(name), choice) })
}

// isChosen reports whether the user has settled a field, for this table.
func (h *header) isChosen(f field) bool {
	choice, isGiven := h.choices[f]
	meansNone := isGiven && choice == ""
	return meansNone || h.chosenColumn(f) != noColumn
}

// findByName gives a field the free column with its surest name, other than one.
func (h *header) findByName(f field, except int) {
	if h.isChosen(f) {
		return
	}
	h.columns[f] = noColumn
	for _, name := range fields[f].headers {
		if column := slices.Index(h.plain, name); column >= 0 && column != except && !h.isTaken(column) {
			h.columns[f] = column
			return
		}
	}
}

func (h *header) isTaken(column int) bool { return slices.Contains(h.columns[:], column) }

func (h *header) has(f field) bool { return h.columns[f] != noColumn }

// cell returns a field of a row whose cells are clean. A word for "nothing" counts as an empty cell.
func (h *header) cell(cells []string, f field) string {
	if !h.has(f) || h.columns[f] >= len(cells) {
		return ""
	}
	cell := cells[h.columns[f]]
	if f != idField && slices.Contains([]string{"-", "–", "—", "n/a", "none", "null", "<none>"}, strings.ToLower(cell)) {
		return ""
	}
	return cell
}

// cleanCell returns a cell as UTF-8, with wide letters and other spaces made plain.
func cleanCell(cell string) string {
	if !utf8.ValidString(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().String(cell) // it has a character for every byte
	}
	return strings.TrimFunc(norm.NFKC.String(cell), func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// isHeader reports whether a row names a column of ids, and so has none itself.
// The letters of "**CVE-2024-45338**" spell such a name too, but it has a year.
func isHeader(cells []string, choices columnChoices) bool {
	isData := func(cell string) bool { return startsWithID(cell) || isCount.MatchString(cell) }
	namesIDs := func(cell string) bool {
		isChosen := cell != "" && strings.EqualFold(cell, choices[idField])
		return isChosen || slices.Contains(fields[idField].headers, plainName(cell)) && !mistypedID.MatchString(cell)
	}
	return slices.ContainsFunc(cells, namesIDs) && !slices.ContainsFunc(cells, isData)
}

var isCount = regexp.MustCompile(`^\d[\d,]{0,8}( \w+)?$`)

// learn corrects by a row's content what the names have suggested.
func (h *header) learn(cells []string) {
	// Wiz has its own "ID", and the CVE under "Name".
	if !h.hasRows && !startsWithID(h.cell(cells, idField)) && !h.namesIDsSurely() {
		h.take(idField, slices.IndexFunc(cells, isOnlyIDs))
	}
	h.hasRows, h.width = true, max(h.width, len(cells))
	// ACS's exports have "Images" and "Clusters", and mean how many.
	for _, f := range []field{imageField, packageField, clusterField} {
		isPlural := h.has(f) && strings.HasSuffix(h.plainNameOf(h.columns[f]), "s")
		if isPlural && isCount.MatchString(h.cell(cells, f)) {
			h.findByName(f, h.columns[f])
		}
	}
	if h.has(digestField) || h.has(imageIDField) || strings.Contains(h.cell(cells, imageField), "sha256") {
		return
	}
	for column, cell := range cells {
		isPullSpec := strings.Contains(cell, "@sha256:") && !strings.Contains(cell, " ")
		switch {
		case h.isTaken(column) && h.plainNameOf(column) != "name": // "Name" may be the package's or the image's
		case isPullSpec && !h.has(imageField):
			h.take(imageField, column)
		case isPullSpec:
			h.take(digestField, column)
		case h.plainNameOf(column) == "id" && strings.HasPrefix(cell, "sha256:"): // Prisma's
			h.take(imageIDField, column)
		}
	}
}

// namesIDsSurely reports whether the column of ids can hold nothing else, as "ID" and "Vulnerability" can.
func (h *header) namesIDsSurely() bool {
	name := h.plainNameOf(h.columns[idField])
	return strings.Contains(name, "cve") || name == "vulnerabilityid"
}

// take gives a column to a field, unless the user has settled that. A field that had it looks for another.
func (h *header) take(f field, column int) {
	if column == noColumn || h.isChosen(f) {
		return
	}
	former := slices.Index(h.columns[:], column)
	h.columns[f] = column
	if former >= 0 && field(former) != f {
		h.findByName(field(former), column)
	}
}

func (h *header) plainNameOf(column int) string {
	if column < 0 || column >= len(h.plain) {
		return ""
	}
	return h.plain[column]
}

func (h *header) nameOf(column int) string {
	if column >= len(h.names) {
		return ""
	}
	return cleanCell(h.names[column])
}

// describe names a column in a message.
func (h *header) describe(column int) string {
	return fmt.Sprintf("column %.60q", cmp.Or(h.nameOf(column), strconv.Itoa(column+1)))
}

// taken lists the columns that were taken.
func (h *header) taken() (columns []scan.Column) {
	for f, column := range h.columns {
		if column != noColumn {
			columns = append(columns, scan.Column{Field: fields[f].name, Header: h.nameOf(column), Number: column + 1})
		}
	}
	return columns
}

// isOfSuppressed reports whether the table is Trivy's list of what its user chose to ignore.
func (h *header) isOfSuppressed() bool {
	return slices.Contains(h.plain, "statement") && slices.Contains(h.plain, "library")
}

// isOfGrype reports whether the table is Grype's.
func (h *header) isOfGrype() bool {
	return len(h.plain) > 1 && h.plain[0] == "name" && h.plain[1] == "installed"
}
