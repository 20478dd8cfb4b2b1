// Package scan holds the reports of vulnerability scanners as rows of one kind. It judges nothing.
//
// Package reader fills a report from files, within its limits. What is not understood
// becomes a row too, so that nothing is lost on the way.
package scan

import (
	"fmt"
)

// A Report is all that some files hold.
type Report struct {
	Files []*File
	Rows  []*Row

	Limits Limits
	// File is the one that is being read.
	File *File
	// LastImage is the one that the file last named, where the findings below do not repeat it.
	LastImage Image
}

// A File says how one file, or one sheet of a workbook, was read.
type File struct {
	Name string `json:"name"`
	// Format is such as "Trivy JSON". It is empty if the file is no report.
	Format   string `json:"format"`
	Findings int    `json:"findings"`
	// Columns say which column of a table was taken for what.
	Columns []Column `json:"columns,omitempty"`
	// FilledDown counts the rows whose empty id was taken from the row above, as under a merged cell.
	FilledDown int `json:"filledDown,omitempty"`
	// Suppressed counts the findings that the scanner was told to ignore. They are not judged.
	Suppressed int `json:"suppressed,omitempty"`
	// OtherChecks counts the findings that are no vulnerabilities, such as misconfigurations.
	OtherChecks int `json:"otherChecks,omitempty"`
	// DeclaresUnicode is set for a workbook, and for text that starts with a byte order mark.
	DeclaresUnicode bool `json:"-"`
}

// New returns an empty report. All that is read into it may have up to maxBytes, packed or unpacked.
func New(maxBytes int64) *Report { return &Report{Limits: Limits{maxBytes: maxBytes}} }

// StartFile makes a file the one that rows are added to.
func (r *Report) StartFile(name string) {
	r.File, r.LastImage = &File{Name: name}, Image{}
	r.Files = append(r.Files, r.File)
}

// Add takes in a finding. Past a limit it does nothing, and the reading ends with that error.
func (r *Report) Add(row Row) {
	if row.ID == "" {
		r.AddProblem(row.Line, "a finding has no id")
		return
	}
	row.normalise()
	r.File.Findings++
	r.keep(row)
}

// AddProblem takes in something that is not understood. The line is nil unless it is a table's row.
func (r *Report) AddProblem(line *Line, problem string) { r.keep(Row{Line: line, Problem: problem}) }

func (r *Report) keep(row Row) {
	if r.Limits.AllowRows(len(r.Rows) + 1) {
		row.File = r.File
		r.Rows = append(r.Rows, &row)
	}
}

// NotRead refuses a format by its name.
func NotRead(what string) error {
	return fmt.Errorf("it is %s. Have the scanner export SARIF or CycloneDX", what)
}

// OnlySBOM refuses a list of packages, which must not pass for a clean report.
func OnlySBOM(format string) error {
	return fmt.Errorf("it is an SBOM (%s) with no findings. Scan it first, as with `grype sbom:FILE -o json`", format)
}

// AddUnreadFile counts a file as not understood, if there is an error.
func (r *Report) AddUnreadFile(name string, err error) {
	if err == nil {
		return
	}
	if r.File == nil || r.File.Name != name {
		r.StartFile(name)
	}
	r.AddProblem(nil, err.Error())
}

// AddFailedScan takes in a scan that the scanner itself says it could not make.
func (r *Report) AddFailedScan(cause string) {
	r.AddProblem(nil, "the scan failed or has not ended: "+cause)
}

// A Column is a column of a table, and what it was taken for.
type Column struct {
	Field  string `json:"field"`  // such as "version"
	Header string `json:"header"` // empty if the table has none
	Number int    `json:"number"` // counted from 1
}
