package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// A Finding is the rows that are equal but for their workload, their mirror, or which alias they use.
type Finding struct {
	// ID is the CVE if any row has that, and else the first row's id.
	ID      string
	Release int
	vuln.Reported
	Rows     []*Row
	Severity scan.Severity
	// counts is false if it is below [Options].Least. Nothing below here is then set.
	counts bool
	// Hidden is set if it has none of [Options].Statuses, or lacks one of the Words.
	Hidden bool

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

// images returns the names of the images that a finding is about.
func (f *Finding) images() []string {
	if f.Image != "" {
		return []string{f.Image}
	}
	return f.Verdict.Images
}

// Clusters returns the clusters that the report has it in.
func (f *Finding) Clusters() []string {
	return slices.DeleteFunc(f.distinct(func(row *Row) string { return row.Cluster }), isEmpty)
}

// Workloads returns the workloads that the report has it in.
func (f *Finding) Workloads() []string {
	return slices.DeleteFunc(f.distinct(func(row *Row) string { return row.Workload }), isEmpty)
}

func isEmpty(name string) bool { return name == "" }

// distinct returns the values that its rows have in one field, sorted.
func (f *Finding) distinct(field func(*Row) string) (values []string) {
	for _, row := range f.Rows {
		values = append(values, field(row))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// PackageName returns the scanner's package, or else the one that the verdict is about.
func (f *Finding) PackageName() string { return cmp.Or(f.Package, f.Verdict.Package) }

// PURL returns that package's URL, or "" if its kind is not known.
func (f *Finding) PURL() string {
	purl := f.Rows[0].PackageURL()
	if f.Package == "" {
		purl = scan.PackageOf(f.Verdict.Package, f.Verdict.Version).PackageURL()
	}
	if len(f.Verdict.Images) > 0 { // the verdict is on the package at whatever version each of them has
		purl, _, _ = strings.Cut(purl, "@")
	}
	return purl
}

// Justification says why it is not affected, in the words of OpenVEX and CSAF, if that is known.
func (f *Finding) Justification() string {
	switch v := f.Verdict; {
	case v.Status != vuln.NotAffected:
		return ""
	case v.Basis == vuln.ByVersion, v.Basis == vuln.ByBinary: // the flawed code is not there
		return cmp.Or(v.Justification, "vulnerable_code_not_present")
	default:
		return v.Justification
	}
}

func worstFirst(a, b *Finding) int {
	return cmp.Or(a.Verdict.Status.Compare(b.Verdict.Status), cmp.Compare(b.Severity, a.Severity),
		strings.Compare(a.ID, b.ID), strings.Compare(a.Image, b.Image),
		strings.Compare(a.PackageName(), b.PackageName()), strings.Compare(a.Version, b.Version))
}

// hasWords reports whether each of some words is in what names the finding or its place.
func (f *Finding) hasWords(words []string, release string) bool {
	if len(words) == 0 {
		return true
	}
	names := slices.Concat([]string{f.ID, release, f.PackageName(), f.Version, f.Summary}, f.Aliases, f.images(), f.Workloads())
	text := strings.ToLower(strings.Join(names, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) })
}
