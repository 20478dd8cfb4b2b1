// Package triage judges the rows of scanners' reports. It works in four steps:
//
//  1. Each cluster gets the releases that it runs (clusters.go).
//  2. Each row is tied to an image of one of them, or is set apart (images.go).
//  3. Equal rows are folded into one finding, which package vuln judges (fold.go, judge.go).
//  4. The open findings get a release to take, and each stream a target (targets.go).
//
// Releases are given by their positions in the index.
package triage

import (
	"context"
	"errors"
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
	Rows     []Row      // in the report's order
	Clusters []*Cluster // by name. A report that names none has one, with no name.
	Releases []int      // all that the clusters run, oldest first
	// Findings are those that count, in no particular order.
	Findings []*Finding
	Targets  []Target
}

// A Row is a report's row, and what became of it.
type Row struct {
	*scan.Row
	// Tie is nil if the row was not understood.
	Tie *Tie
	// Finding is nil if the row was not understood, or its image is outside every payload.
	Finding *Finding
}

// A Finding is the rows that are equal but for their workload, their mirror, or which alias they use.
type Finding struct {
	// ID is the CVE if any row has that, and else the first row's id.
	ID      string
	Release int
	vuln.Reported
	Rows     []*Row
	Severity scan.Severity
	// Counts is false if it is below [Options].Least. Nothing below here is then set.
	Counts bool

	Aliases []string
	Summary string
	Verdict vuln.ReportedVerdict
	// PullSpecs are those of the images that the verdict is about, under each name that the rows give them.
	PullSpecs []string
	Advice    advice.Advice
	// Gone are those of its images that the release to take does not have.
	Gone []string
	// ClosedBy are the targets that close it.
	ClosedBy []int
}

// Run judges a report.
func Run(ctx context.Context, ix *index.Index, report *scan.Report, o Options) (*Result, error) {
	payloads := newPayloads(ix)
	r := &Result{Rows: make([]Row, len(report.Rows))}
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
	return r, r.judge(ctx, payloads, o.Least)
}
