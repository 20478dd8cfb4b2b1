package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/triage"
	"github.com/reldex/reldex/query/internal/vuln"
)

func findingOf(ix *index.Index, judged *triage.Finding) *Finding {
	verdict, first, c := judged.Verdict, judged.Rows[0], componentOf(judged.Verdict.Finding)
	isEmpty := func(name string) bool { return name == "" }
	f := &Finding{
		ID: judged.ID, Aliases: judged.Aliases, Summary: judged.Summary, Severity: judged.Severity.String(),
		Release: versionOf(ix, judged.Release), Image: judged.Image, Images: verdict.Images, Scanned: first.Tie.Scanned, PullSpecs: judged.PullSpecs,
		Package: judged.Package, Version: judged.Version, PURL: first.PackageURL(),
		Status: c.Status, Disputed: c.Disputed, NoEvidence: verdict.Basis == vuln.NoBasis, Basis: c.Basis, Evidence: c.Claim, Others: c.Others,
		ClosedBy: versionsAt(ix, judged.ClosedBy), Count: len(judged.Rows),
		Clusters:  slices.DeleteFunc(distinctIn(judged.Rows, func(row *triage.Row) string { return row.Cluster }), isEmpty),
		Workloads: slices.DeleteFunc(distinctIn(judged.Rows, func(row *triage.Row) string { return row.Workload }), isEmpty),
	}
	if f.Status == ImageNotAffected {
		f.Justification = verdict.Justification
		if isOfCode := verdict.Basis == vuln.ByVersion || verdict.Basis == vuln.ByBinary; isOfCode && f.Justification == "" { // the flawed code is not there
			f.Justification = "vulnerable_code_not_present"
		}
	}
	if f.Package == "" {
		f.Package, f.PURL = c.Package, scan.PackageOf(c.Package, c.Version).PackageURL()
	}
	if len(f.Images) > 0 { // the verdict is on the package at whatever version each of them has
		f.PURL, _, _ = strings.Cut(f.PURL, "@")
	}
	f.Take, f.Advice = adviceOf(ix, judged.Advice)
	f.Advice.Gone = judged.Gone
	if later := judged.Advice.OutOfReach; later != triage.NoRelease && !ix.Releases()[later].Stable() {
		f.Candidate = f.Advice.OutOfReach
	}
	return f
}

func targetOf(ix *index.Index, found triage.Target) Target {
	target := Target{
		From: versionOf(ix, found.From), Stream: found.Stream.String(),
		Closes: len(found.Closes), Leaves: found.Leaves, BySeverity: countBySeverity(found.Closes),
	}
	target.Release, target.Advice = adviceOf(ix, found.Advice)
	target.Advice.Gone = found.Gone
	return target
}

func versionsAt(ix *index.Index, releases []int) []string {
	versions := []string{}
	for _, release := range releases {
		versions = append(versions, versionOf(ix, release))
	}
	return versions
}

// distinctIn returns the values that some rows have in one field, sorted.
func distinctIn(rows []*triage.Row, field func(*triage.Row) string) (values []string) {
	for _, row := range rows {
		values = append(values, field(row))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func compareFindings(a, b *Finding) int {
	if a.Status != b.Status {
		return vuln.Status(a.Status).Compare(vuln.Status(b.Status))
	}
	if a.Severity != b.Severity {
		return cmp.Compare(scan.SeverityOf(b.Severity), scan.SeverityOf(a.Severity))
	}
	return cmp.Or(strings.Compare(a.ID, b.ID), strings.Compare(a.Image, b.Image), strings.Compare(a.Package, b.Package), strings.Compare(a.Version, b.Version))
}

// hasWords reports whether each of some words, which are in lower case, is in what names the finding or its place.
func (f *Finding) hasWords(words []string) bool {
	names := slices.Concat([]string{f.ID, f.Release, f.Image, f.Package, f.Version, f.Summary}, f.Aliases, f.Images, f.Workloads)
	text := strings.ToLower(strings.Join(names, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// gapsOfTriage names what was never collected, if findings are unknown that it could settle.
// A partial feed is a gap whatever the verdicts are, for what it lacks may dispute them.
func gapsOfTriage(ix *index.Index, result *triage.Result) ([]Gap, error) {
	var gaps uncollected
	lacksEvidence := map[scan.Kind]bool{}
	for _, f := range result.Findings {
		gaps.add(ix, f.Release, []vuln.Finding{f.Verdict.Finding})
		if f.Verdict.Basis == vuln.NoBasis {
			lacksEvidence[f.Kind] = true
		}
	}
	add := func(cause, remedy string, kinds ...scan.Kind) {
		if slices.ContainsFunc(kinds, func(kind scan.Kind) bool { return lacksEvidence[kind] }) {
			gaps = append(gaps, Gap{Releases: versionsAt(ix, result.Releases), Cause: cause, Remedy: remedy})
		}
	}
	hasGo, err := hasFeed(ix, "go")
	if !hasGo {
		add("the index has no Go advisories", advisoriesRemedy, "", scan.GoModule, scan.GoToolchain)
	}
	if !ix.HasBulletins() {
		add("the index has none of Red Hat's advisories", held.RedHatRemedy, "", scan.RPM, scan.Other)
	}
	if err != nil || len(result.Findings) == 0 {
		return gaps, err
	}
	return withAdvisoryGaps(ix, gaps, versionsAt(ix, result.Releases)...)
}

// Explain words a finding's evidence in one line, with any that disagrees.
func (f *Finding) Explain() string {
	line := f.Evidence.Evidence()
	if len(f.Images) > 0 {
		line = "in " + f.Images[0] + ", " + line
	}
	if !strings.Contains(line, f.Package) {
		line = strings.TrimSpace(f.Package+" "+f.Version) + ": " + line
	}
	for _, other := range f.Others {
		disagrees := f.Disputed || other.Status.Clear() != f.Status.Clear()
		if other.Basis != f.Basis && disagrees {
			line += "; but " + other.Evidence()
		}
	}
	return line
}
