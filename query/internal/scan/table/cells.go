package table

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

// idsOf returns the ids in a row's column of ids. Other cells, such as a description, may
// name further ones. They count only where that column has none, and then leave a doubt.
func (t *table) idsOf(cells []string) (ids []string, doubt string) {
	h := t.header
	if len(h.names) == 0 { // a bare list may have several on a line
		for _, cell := range cells {
			if startsWithID(cell) {
				ids = append(ids, idsIn(cell)...)
			}
		}
		return ids, ""
	}
	ids = idsIn(h.cell(cells, idField))
	// Another database's id is a finding too, but a column that is only called "ID" may hold anything.
	mayHoldAnything := h.plainNameOf(h.columns[idField]) == "id"
	if mayHoldAnything && !slices.ContainsFunc(ids, startsWithID) {
		ids = nil
	}
	if len(ids) > 0 {
		return ids, ""
	}
	if column := slices.IndexFunc(cells, isOnlyIDs); column >= 0 && !t.isUnderMergedID(cells) {
		return idsIn(cells[column]), "its id stands in " + h.describe(column) + ", so its cells may have shifted"
	}
	return nil, ""
}

// isUnderMergedID reports whether a row is about the vulnerability of the row above. When a
// sheet is saved as CSV, only the first row of a merged cell keeps its text.
func (t *table) isUnderMergedID(cells []string) bool {
	h := t.header
	hasPlace := slices.ContainsFunc(placeFields, func(f field) bool { return h.cell(cells, f) != "" })
	isOfOtherWorkload := h.cell(cells, workloadField) != "" && countFilled(cells) > 1 // and no remark below the table
	isOfPrisma := slices.Contains(h.plain, "complianceid")                            // its checks of compliance have no id
	hasCVEElsewhere := slices.ContainsFunc(cells, func(cell string) bool { return scan.IsCVE(cell) && isOnlyIDs(cell) })
	mayContinue := t.above != nil && h.cell(cells, idField) == "" && !isOfPrisma && !hasCVEElsewhere
	saysWhere := hasPlace || isOfOtherWorkload
	return mayContinue && saysWhere
}

// placeFields say where a vulnerability was seen.
var placeFields = []field{imageField, digestField, imageIDField, packageField, versionField, purlField}

// filledDown returns a row with its empty fields taken from the row above. A version is not
// taken for another package, nor a digest for another image.
func (t *table) filledDown(cells []string) []string {
	h := t.header
	isOwn := func(owners ...field) bool {
		return slices.ContainsFunc(owners, func(f field) bool { return h.cell(cells, f) != "" && h.cell(cells, f) != h.cell(t.above, f) })
	}
	hasOwnPackage, hasOwnImage := isOwn(packageField, purlField), isOwn(imageField, digestField, imageIDField)
	filled := append(slices.Clone(cells), make([]string, max(0, len(t.above)-len(cells)))...)
	for column, above := range t.above {
		switch field(slices.Index(h.columns[:], column)) {
		case packageField, versionField, fixedField, kindField, purlField:
			if hasOwnPackage {
				continue
			}
		case imageField, registryField, tagField, digestField, imageIDField:
			if hasOwnImage {
				continue
			}
		}
		if filled[column] == "" {
			filled[column] = above
		}
	}
	return filled
}

// addFindings adds a row for each id, image and package that a line names.
func (t *table) addFindings(line *scan.Line, cells, ids []string, doubt string) {
	h := t.header
	h.hasRows, t.above = true, cells
	row := scan.Row{
		Line: line, Kind: t.kind, Doubt: doubt, PURL: h.cell(cells, purlField),
		Package: h.cell(cells, packageField), Version: h.cell(cells, versionField), FixedVersion: h.cell(cells, fixedField),
		Severity: h.cell(cells, severityField),
	}
	if h.has(kindField) {
		row.Kind = scan.KindOf(h.cell(cells, kindField))
	}
	if row.Doubt == "" {
		row.Doubt = h.doubtOf(cells, row)
	}
	images, packages, clusters := t.imagesOf(cells), packagesIn(row.Package, row.Version), listIn(h.cell(cells, clusterField))
	count := 1
	for _, n := range []int{len(ids), len(images), len(packages), len(clusters)} {
		if count *= n; !t.Limits.AllowRows(count) {
			return
		}
	}
	for _, row.Cluster = range clusters {
		row.Workload = path.Join(row.Cluster, h.cell(cells, namespaceField), h.cell(cells, workloadField))
		for _, row.Image = range images {
			for _, p := range packages {
				row.Package, row.Version = p.name, p.version
				for _, row.ID = range ids {
					t.Add(row)
				}
			}
		}
	}
	if cell := h.cell(cells, idField); cell != ids[0] && mistypedID.MatchString(besideIDs(cell)) {
		t.AddProblem(line, "beside its ids, it has one that cannot be read: "+besideIDs(cell))
	}
	if problem := h.unreadFinding(cells, ids); problem != "" {
		t.AddProblem(line, problem)
	}
}

// remark fits what follows a name in brackets, such as the file that Trivy found a package in.
var remark = regexp.MustCompile(`\s+\([^()]*\)`)

// listIn returns the entries of a cell that may have several, or one that is empty.
func listIn(cell string) (entries []string) {
	for entry := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;|\r\n", r) }) {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return []string{""}
	}
	return entries
}

type packageVersion struct{ name, version string }

// packagesIn pairs the packages of a cell with the versions of another. If there are not as
// many of each, every package may have every version.
func packagesIn(names, versions string) (packages []packageVersion) {
	const maxPairs = 1000
	allNames, allVersions := listIn(remark.ReplaceAllString(names, "")), listIn(versions)
	if len(allNames) != len(allVersions) && len(allNames)*len(allVersions) > maxPairs {
		allVersions = []string{versions}
	}
	for i, name := range allNames {
		own := allVersions
		if len(allNames) == len(allVersions) {
			own = allVersions[i : i+1]
		}
		for _, version := range own {
			packages = append(packages, packageVersion{name, version})
		}
	}
	return packages
}
