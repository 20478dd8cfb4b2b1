// Package scan reads the reports of vulnerability scanners, and tells their formats
// apart by their content. It judges nothing.
package scan

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNoReport is the error for a file in none of the formats.
var ErrNoReport = errors.New("it is no scanner's report. These are read: Trivy's JSON and table, Grype's JSON and table, " +
	"roxctl's JSON, CSV and table, ACS's report CSV or its zip, Clair's and Quay's JSON, " +
	"and any CSV, TSV or pasted table with a column of CVE, GHSA or GO ids")

// maxFindings is far above a large cluster's report, and bounds the memory that one can take.
const maxFindings = 1_000_000

// A Report is what one file holds.
type Report struct {
	Format   string // such as "Trivy JSON"
	Findings []*Finding
	// PassedOver are the first rows that have text in the column of ids, but no id.
	PassedOver []string
	// Failures are the scans that the scanner itself says it could not make.
	Failures []string

	left, limit int64 // bytes
}

// Read reads a report. It refuses one of more than limit bytes, packed or unpacked.
func Read(source io.Reader, limit int64) (*Report, error) {
	r := &Report{left: limit, limit: limit}
	buffered := bufio.NewReader(source)
	read := r.readText
	if magic, _ := buffered.Peek(4); string(magic) == "PK\x03\x04" { // an error comes again with the next read
		read = r.readZip
	}
	if err := read(buffered); err != nil {
		return nil, err
	}
	if len(r.Findings) == 0 && len(r.Failures) > 0 { // it must not pass for a clean one
		return nil, errors.New("the scan failed or has not ended: " + r.Failures[0])
	}
	return r, nil
}

// readZip reads the archive in which ACS sends a report.
func (r *Report) readZip(source io.Reader) error {
	packed, err := io.ReadAll(limited{source, r})
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		switch {
		case file.Name == "xl/workbook.xml":
			return errors.New("it is a workbook: save its sheet as CSV")
		case strings.HasPrefix(path.Base(file.Name), "."), !IsNamedAsReport(file.Name):
			continue
		}
		member, err := file.Open()
		if err == nil {
			err = errors.Join(r.readText(member), member.Close())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if r.Format == "" {
		return ErrNoReport
	}
	return nil
}

// IsNamedAsReport reports whether a file's name ends as that of a report in text does.
func IsNamedAsReport(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".json", ".csv", ".tsv", ".txt":
		return true
	}
	return false
}

func (r *Report) readText(source io.Reader) error {
	const headSize = 64 << 10
	text := bufio.NewReaderSize(transform.NewReader(limited{source, r}, unicode.BOMOverride(transform.Nop)), headSize)
	head, err := text.Peek(headSize) // any other error comes again with the next read
	if errors.Is(err, io.EOF) && len(bytes.TrimSpace(head)) == 0 {
		return fmt.Errorf("it is empty, so %w", ErrNoReport)
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return fmt.Errorf("it has a NUL byte, so %w", ErrNoReport)
	}
	if start := startOfJSON(head); start >= 0 {
		_, _ = text.Discard(start) // it is buffered
		return r.readJSON(text)
	}
	var whole strings.Builder
	if _, err := io.Copy(&whole, text); err != nil {
		return err
	}
	return r.readTable(whole.String())
}

func (r *Report) add(f Finding) error {
	if len(r.Findings) == maxFindings {
		return fmt.Errorf("it has more than %s findings: split it", humanize.Comma(maxFindings))
	}
	f.normalise()
	r.Findings = append(r.Findings, &f)
	return nil
}

// limited counts what is read against a report's limit.
type limited struct {
	io.Reader
	report *Report
}

func (l limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.report.left -= int64(n)
	if l.report.left < 0 {
		return 0, TooLargeError(l.report.limit)
	}
	return n, err
}

// A TooLargeError is the limit, in bytes, that a report exceeds.
type TooLargeError int64

func (limit TooLargeError) Error() string {
	return fmt.Sprintf("it is larger than %s: split it", humanize.IBytes(uint64(limit)))
}
