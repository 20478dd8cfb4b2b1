// Package table reads reports that are tables: separated, aligned or drawn text (layout.go),
// and workbooks (xlsx.go). Their rows are sorted into headers, findings and what is not
// understood (table.go). A header says which column holds what (header.go).
package table

import (
	"fmt"

	"github.com/reldex/reldex/query/internal/scan"
)

// A Reader adds tables to a report.
type Reader struct {
	*scan.Report
	choices     columnChoices
	choiceFound [fieldCount]bool
}

// NewReader takes the user's choices of columns, such as "version=Vuln Version", "id=3" or "image=".
func NewReader(report *scan.Report, columns []string) (*Reader, error) {
	chosen, err := parseChoices(columns)
	return &Reader{Report: report, choices: chosen}, err
}

// CheckChoices returns an error for a chosen column that no table has.
func (r *Reader) CheckChoices() error {
	for f := range fieldCount {
		if header := r.choices[f]; header != "" && !r.choiceFound[f] {
			return fmt.Errorf("no table has the column %q", header)
		}
	}
	return nil
}

// errNoReport is the error for a file whose format has no name that is known here.
var errNoReport = scan.NotRead("no scanner's report, and no table with a column of CVE, GHSA or GO ids")
