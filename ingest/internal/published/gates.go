package published

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/release"
)

// blankStatus is the status that oc leaves out of its table.
const blankStatus = "Disabled (New)"

// readGates reads the FeatureGate table as one run of cells. Between two rows
// lies what looks like a blank cell, and the first of those gives the width.
func (d *document) readGates(table string, last bool) error {
	cells := strings.Split(table, "|")[1:]
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	width := slices.Index(cells, "")
	if width < 1 || len(cells)%(width+1) != 0 {
		return unexpected("### "+gatesTitle, last)
	}
	for _, cell := range cells[1:width] {
		featureSet, profile, _ := strings.Cut(cell, "<br/>")
		d.Gates.Columns = append(d.Gates.Columns, release.GateColumn{FeatureSet: featureSet, Profile: profile})
	}
	for row := range slices.Chunk(cells[width+1:], width+1) {
		if strings.HasPrefix(row[0], ":-") {
			continue
		}
		m := patterns.gate.FindStringSubmatch(row[0])
		if m == nil || row[width] != "" {
			return unexpected(strings.Join(row, " | "), last)
		}
		gate := release.GateRow{GateTests: release.GateTests{Gate: m[1], Tests: number(m[2])}}
		for _, cell := range row[1:width] {
			gate.Status = append(gate.Status, cmp.Or(strings.ReplaceAll(cell, "<br/>", " "), blankStatus))
		}
		d.Gates.Rows = append(d.Gates.Rows, gate)
	}
	return nil
}

// number reads digits that the grammar has matched, or none as zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// jsonGate is a row of the table in JSON, which counts no tests.
type jsonGate struct {
	Name   string
	Status map[string]map[string]string // by profile, then by feature set
}

// maxGateColumns bounds a table whose size is the product of three lists. Real
// ones have about eight columns.
const maxGateColumns = 100

// gateTable lays gates out as oc does: a column for each feature set and profile.
func gateTable(gates []jsonGate) (table release.GateTable, err error) {
	profiles, featureSets := map[string]bool{}, map[string]bool{}
	for _, gate := range gates {
		for profile, statuses := range gate.Status {
			profiles[profile] = true
			for featureSet := range statuses {
				featureSets[featureSet] = true
			}
		}
	}
	if len(profiles)*len(featureSets) > maxGateColumns {
		return table, unexpected("featureGates", false)
	}
	for _, featureSet := range slices.Sorted(maps.Keys(featureSets)) {
		for _, profile := range slices.Sorted(maps.Keys(profiles)) {
			table.Columns = append(table.Columns, release.GateColumn{FeatureSet: featureSet, Profile: profile})
		}
	}
	for _, gate := range gates {
		row := release.GateRow{GateTests: release.GateTests{Gate: gate.Name}}
		for _, column := range table.Columns {
			row.Status = append(row.Status, gate.Status[column.Profile][column.FeatureSet])
		}
		table.Rows = append(table.Rows, row)
	}
	return table, nil
}
