package scan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A table turns rows into findings, however they were cut from the text.
type table struct {
	*Report
	header *header
	// awaitsHeader is set if some row names a column of ids, and hasHeader once that is read.
	awaitsHeader, hasHeader bool
	// image and kind are what the headings above the rows say.
	image Image
	kind  Kind
	// images spares reading the digest of an image on each of its rows.
	images map[[2]string]Image
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

func (r *Report) readTable(text string) error {
	if strings.Contains(text, "\x1b") {
		text = colours().ReplaceAllString(text, "")
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	text = strings.ReplaceAll(text, "\u00a0", " ") // a table that is pasted from a page is aligned with these
	t := &table{Report: r, header: headerOf(nil), images: map[[2]string]Image{}}
	before := len(r.Findings)
	if err := t.readRows(text); err != nil {
		return err
	}
	isEmptyTable := t.hasHeader && len(r.PassedOver) == 0
	isClean := strings.Contains(text, "No vulnerabilities found") || strings.Contains(text, "Total: 0 (") || strings.Contains(text, "'0': Clean")
	if len(r.Findings) == before && !isEmptyTable && !isClean {
		return ErrNoReport
	}
	r.Format = "table"
	return nil
}

// target is Trivy's heading of an image's own packages, "NAME (redhat 9.4)", or of a program's, "PATH (gobinary)".
var target = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\S+) \(([a-z-]+)( [^)]+)?\)$`) })

// addHeading takes in a line that is no row.
func (t *table) addHeading(line string) {
	line = strings.TrimSpace(line)
	named, isRoxctl := strings.CutPrefix(line, "Scan results for image: ")
	switch match := target().FindStringSubmatch(line); {
	case isRoxctl:
		t.image = ImageOf(named)
	case line == "Report Summary", strings.HasPrefix(line, "namespace: "): // Trivy turns to another image
		t.image = Image{}
	case match != nil && match[3] != "":
		t.image, t.kind = ImageOf(match[1]), kindOf(match[2])
	case match != nil:
		t.kind = kindOf(match[2])
	default:
		for word := range strings.FieldsSeq(line) {
			if strings.Contains(word, "@sha256:") {
				t.image = ImageOf(word)
			}
		}
	}
}

// addRow takes in a header, a finding, or something else that tables have, such as totals.
func (t *table) addRow(cells []string) error {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	ids := t.idsOf(cells)
	if isTitle := t.awaitsHeader && !t.hasHeader; isTitle || len(ids) == 0 {
		t.addOtherRow(cells)
		return nil
	}
	if t.header.isOfSuppressed() {
		return nil
	}
	f := t.findingOf(cells)
	for _, f.ID = range ids {
		if err := t.add(f); err != nil {
			return err
		}
	}
	return nil
}

// idsOf returns the ids in a row's column of ids. Other cells, such as a description,
// may name further ones, and count only where that column has none.
func (t *table) idsOf(cells []string) (ids []string) {
	named := idsIn(t.header.cell(cells, idField))
	if len(named) > 0 && startsWithID(named[0]) {
		return named
	}
	for _, cell := range cells {
		isWanted := ids == nil || t.header.names == nil // a bare list may have several on a line
		if isWanted && startsWithID(cell) {
			ids = append(ids, idsIn(cell)...)
		}
	}
	// Another database's id is a finding too, but a column that is only called "ID" may hold anything.
	isOnlyID := t.header.has(idField) && strings.EqualFold(t.header.names[t.header.columns[idField]], "id")
	if len(named) > 0 && !isOnlyID {
		return named
	}
	return ids
}

func (t *table) addOtherRow(cells []string) {
	const told = 5
	text := strings.Join(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" }), " ")
	isTotals := strings.Contains(strings.ToLower(text), "total")
	switch cell := t.header.cell(cells, idField); {
	case isHeader(cells):
		t.header, t.hasHeader = headerOf(cells), true
	case cell != "" && !isTotals && len(t.PassedOver) < told:
		t.PassedOver = append(t.PassedOver, fmt.Sprintf("%.60s", cell))
	case !t.hasHeader && len(cells) > 0:
		t.addHeading(cells[0])
	}
}

func (t *table) findingOf(cells []string) Finding {
	h := t.header
	h.learn(cells)
	f := Finding{
		Image: t.image, Kind: t.kind, Version: h.cell(cells, versionField), FixedVersion: h.cell(cells, fixedField),
		PURL: h.cell(cells, purlField), Severity: h.cell(cells, severityField), columns: h.names, cells: cells,
		Workload: path.Join(h.cell(cells, clusterField), h.cell(cells, namespaceField), h.cell(cells, workloadField)),
	}
	f.Package, _, _ = strings.Cut(h.cell(cells, packageField), " (") // Trivy adds the file's name
	if h.has(kindField) {
		f.Kind = kindOf(h.cell(cells, kindField))
	}
	names := [2]string{h.cell(cells, imageField), h.cell(cells, digestField)}
	if names == [2]string{} {
		return f
	}
	if _, known := t.images[names]; !known {
		t.images[names] = imageWithDigest(names[0], withAlgorithm(names[1]))
	}
	f.Image = t.images[names]
	return f
}

// withAlgorithm completes a digest that is only its digits.
func withAlgorithm(digest string) string {
	if len(digest) == 64 {
		return "sha256:" + digest
	}
	return digest
}
