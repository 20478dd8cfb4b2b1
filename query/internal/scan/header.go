package scan

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A field is something that a column can hold.
type field int

const (
	idField field = iota
	imageField
	digestField
	packageField
	versionField
	fixedField
	kindField
	purlField
	severityField
	clusterField
	namespaceField
	workloadField
	fields
)

// columnNames are what scanners and people call each field, the surest first, in
// lower case and with nothing but their letters.
var columnNames = [fields]string{
	idField:        "cve cveid cves cveids vulnerabilityid vulnid vulnerability vulnerabilities vuln cvename advisory id",
	imageField:     "image imagename images containerimage imageref imagereference pullspec artifactname repository",
	digestField:    "digest imagedigest manifestdigest imagesha sha imageid",
	packageField:   "package packagename pkgname pkg library module component componentname name",
	versionField:   "installedversion componentversion packageversion installed currentversion version",
	fixedField:     "fixedversion fixedin cvefixedin fixedby fixversion fixedinversion",
	kindField:      "packagetype type ecosystem",
	purlField:      "purl packageurl",
	severityField:  "severity severityrating cveseverity vulnerabilityseverity rating impact risk",
	clusterField:   "cluster",
	namespaceField: "namespace",
	workloadField:  "deployment workload pod",
}

// A header says which column holds each field, or -1.
type header struct {
	names   []string
	columns [fields]int
}

func headerOf(names []string) *header {
	h := &header{names: names}
	plain := make([]string, len(names))
	for i, name := range names {
		plain[i] = strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
	}
	for f, known := range columnNames {
		h.columns[f] = -1
		for name := range strings.FieldsSeq(known) {
			if h.columns[f] < 0 {
				h.columns[f] = slices.Index(plain, name)
			}
		}
	}
	return h
}

// isHeader reports whether a row names a column of ids, and so has none itself.
func isHeader(cells []string) bool {
	hasNumber := func(cell string) bool { return cell != "" && unicode.IsDigit(rune(cell[0])) }
	return !slices.ContainsFunc(cells, startsWithID) && !slices.ContainsFunc(cells, hasNumber) && headerOf(cells).has(idField)
}

func (h *header) has(f field) bool { return h.columns[f] >= 0 }

func (h *header) cell(cells []string, f field) string {
	if !h.has(f) || h.columns[f] >= len(cells) {
		return ""
	}
	return norm.NFKC.String(cells[h.columns[f]]) // wide letters and other spaces become plain ones
}

// learn finds by their content the columns that the names do not give away.
func (h *header) learn(cells []string) {
	if !h.has(imageField) && !h.has(digestField) {
		h.columns[imageField] = slices.IndexFunc(cells, func(cell string) bool { return strings.Contains(cell, "@sha256:") })
	}
	if h.columns[packageField] == h.columns[imageField] { // "Name" may be either
		h.columns[packageField] = -1
	}
}

// isOfSuppressed reports whether the table is Trivy's list of what its user chose to ignore.
func (h *header) isOfSuppressed() bool {
	return slices.Contains(h.names, "Statement") && slices.Contains(h.names, "Library")
}

// isOfGrype reports whether the table is Grype's.
func (h *header) isOfGrype() bool {
	return len(h.names) > 1 && h.names[0] == "NAME" && h.names[1] == "INSTALLED"
}
