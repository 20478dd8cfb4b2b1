// Package scan reads the reports of vulnerability scanners, and tells their formats
// apart by their content. It judges nothing.
//
// A file is first unpacked (unpack.go). What comes out is JSON, XML, a workbook or a
// table in text (text.go). Each format has a small adapter that turns it into rows. What
// an adapter does not understand becomes a row too, so that nothing is lost on the way.
package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Report is all that some files hold.
type Report struct {
	Files []*File
	Rows  []*Row

	choices     Choices
	choiceFound [fieldCount]bool
	limits      limits
	file        *File // the one that is being read
	text        *textBuffer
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

	image Image // that was last named, where the findings below do not repeat it
}

// New returns an empty report. All that is read into it may have up to maxBytes, packed or unpacked.
func New(maxBytes int64, choices Choices) *Report {
	return &Report{choices: choices, limits: limits{maxBytes: maxBytes}}
}

// Read adds a file, which may be compressed or an archive. The name is for messages.
func (r *Report) Read(ctx context.Context, name string, source io.Reader) error {
	return r.readNamed(func() error { return r.unpack(ctx, name, source, 0) })
}

// ReadDir adds all the files below a directory.
func (r *Report) ReadDir(ctx context.Context, dir string) error {
	files := os.DirFS(dir)
	return r.readNamed(func() error {
		return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && entry.Name() == ".git" && name != ".":
				return fs.SkipDir
			case entry.IsDir():
				return nil
			}
			return r.readMember(ctx, filepath.Join(dir, name), 0, func() (fs.File, error) { return openRegular(files, name) })
		})
	})
}

// openRegular follows links, and refuses a pipe, which would wait for ever.
func openRegular(files fs.FS, name string) (fs.File, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is no regular file")
	}
	return files.Open(name)
}

// readNamed reads something that the user named. Unlike a member of an archive, it must hold a report.
func (r *Report) readNamed(read func() error) error {
	files, rows := len(r.Files), len(r.Rows)
	err := read()
	if r.limits.exceeded != nil { // which a decoder may have wrapped in its own words
		return r.limits.exceeded
	}
	if err != nil {
		return err
	}
	hasReport := slices.ContainsFunc(r.Files[files:], func(f *File) bool { return f.Format != "" })
	added := r.Rows[rows:]
	isOnlyAFailedScan := len(r.Files) == files+1 && len(added) == 1 && added[0].Line == nil && added[0].Problem != ""
	switch {
	case !hasReport && len(added) == 0:
		return notRead("empty")
	case !hasReport:
		return fmt.Errorf("it holds no report: %s: %s", added[0].File.Name, added[0].Problem)
	case isOnlyAFailedScan:
		return errors.New(added[0].Problem)
	}
	return nil
}

// startFile makes a file the one that rows are added to.
func (r *Report) startFile(name string) {
	r.file = &File{Name: name}
	r.Files = append(r.Files, r.file)
}

// add takes in a finding. Past a limit it does nothing, and the reading ends with that error.
func (r *Report) add(row Row) {
	if row.ID == "" {
		r.addProblem(row.Line, "a finding has no id")
		return
	}
	row.normalise()
	r.file.Findings++
	r.keep(row)
}

// addProblem takes in something that is not understood. The line is nil unless it is a table's row.
func (r *Report) addProblem(line *Line, problem string) { r.keep(Row{Line: line, Problem: problem}) }

func (r *Report) keep(row Row) {
	if r.limits.allowRows(len(r.Rows) + 1) {
		row.File = r.file
		r.Rows = append(r.Rows, &row)
	}
}

// errNoReport is the error for a file whose format has no name that is known here.
var errNoReport = notRead("no scanner's report, and no table with a column of CVE, GHSA or GO ids")

// notRead refuses a format by its name.
func notRead(what string) error {
	return fmt.Errorf("it is %s. Have the scanner export SARIF or CycloneDX", what)
}

// onlySBOM refuses a list of packages, which must not pass for a clean report.
func onlySBOM(format string) error {
	return fmt.Errorf("it is an SBOM (%s) with no findings. Scan it first, as with `grype sbom:FILE -o json`", format)
}
