// Package triage judges the rows of scanners' reports. It works in four steps:
//
//  1. Each cluster gets the releases that it runs (clusters.go).
//  2. Each row is tied to an image of one of them, or is set apart (images.go).
//  3. Equal rows are folded into one finding, which package vuln judges (fold.go, judge.go).
//  4. The open findings get a release to take, and each stream a target (targets.go).
//
// The result counts the findings (summary.go), and lists what was set apart (unjudged.go).
// Releases are given by their positions in the index.
package triage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// NoRelease is the position of no release.
const NoRelease = advice.None

// Options say what was scanned, and what counts.
type Options struct {
	// In is the release that was scanned. If it is [NoRelease], the images' digests tell.
	In int
	// Arch narrows the releases that the digests may tell.
	Arch string
	// Image is what the rows are about that name no image.
	Image string
	// Least leaves out the findings that are rated below it.
	Least scan.Severity
	// Statuses and Words hide the findings that do not fit them, but those still count. Either may be empty.
	Statuses []vuln.Status
	Words    []string
}

// ErrNoSuchImage is the error for an [Options].Image that the release does not have.
var ErrNoSuchImage = errors.New("no such image")

// An UnknownReleaseError says why the digests do not tell which release was scanned.
type UnknownReleaseError string

func (why UnknownReleaseError) Error() string { return string(why) }

// An UnusedImageError says why [Options].Image applies to no row.
type UnusedImageError string

func (why UnusedImageError) Error() string { return string(why) }

// A Result accounts for every row of a report.
type Result struct {
	Rows     []Row // in the report's order
	Releases []int // all that the clusters run, oldest first
	// Findings are those that count: by status, worst first, and then by severity, id and image.
	Findings []*Finding
	Targets  []Target

	ix         *index.Index
	least      scan.Severity
	isFiltered bool
	clusters   []*cluster // by name. A report that names none has one, with no name.
}

// Versions names some releases.
func (r *Result) Versions(releases []int) []string {
	versions := []string{}
	for _, release := range releases {
		versions = append(versions, r.ix.Releases()[release].Version)
	}
	return versions
}

// A Row is a report's row, and what became of it.
type Row struct {
	*scan.Row
	// Tie is nil if the row was not understood.
	Tie *Tie
	// Finding is nil if the row was not understood, or its image is outside every payload.
	Finding *Finding
}

// ListedRows returns the rows, or with a filter, only those of the findings that fit it.
// A cell with a CVE and its GHSA has given two rows of one finding, and is listed once.
func (r *Result) ListedRows() []Row {
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool {
		isShown := row.Unjudged() == "" && !row.Finding.Hidden
		return r.isFiltered && !isShown
	})
	return slices.CompactFunc(rows, func(a, b Row) bool {
		return a.Line != nil && a.Finding != nil && a.Line == b.Line && a.Finding == b.Finding
	})
}

// Run judges a report.
func Run(ctx context.Context, ix *index.Index, report *scan.Report, o Options) (*Result, error) {
	payloads := newPayloads(ix)
	r := &Result{Rows: make([]Row, len(report.Rows)), ix: ix, least: o.Least, isFiltered: len(o.Statuses)+len(o.Words) > 0}
	for i, row := range report.Rows {
		r.Rows[i].Row = row
	}
	given := scan.ImageOf(strings.TrimSpace(o.Image))
	if err := r.findClusters(payloads, given, o); err != nil {
		return nil, err
	}
	if err := r.tieRows(payloads, given); err != nil {
		return nil, err
	}
	if err := r.judge(ctx, payloads); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Findings, worstFirst)
	for _, f := range r.Findings {
		hasStatus := len(o.Statuses) == 0 || slices.Contains(o.Statuses, f.Verdict.Status)
		f.Hidden = !hasStatus || !f.hasWords(o.Words, payloads.version(f.Release))
	}
	return r, nil
}
