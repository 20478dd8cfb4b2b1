package triage

import (
	"slices"

	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln"
)

// Summary counts findings, of which equal ones count once.
type Summary struct {
	StatusCounts
	// BySeverity has the severities that occur, worst first.
	BySeverity []SeverityCounts `json:"bySeverity"`
	// Reported is how many findings the reports have in all. Of those, Outside are of
	// images in no payload, and BelowSeverity were left out by [Options].Least.
	Reported      int `json:"reported"`
	Outside       int `json:"outside"`
	BelowSeverity int `json:"belowSeverity"`
	// Unidentified counts those of Outside that are serious enough to count, and whose image may be a payload's after all.
	Unidentified  int `json:"unidentified"`
	NotUnderstood int `json:"notUnderstood"`
	// Hidden counts the findings that [Options].Statuses and Words keep from being listed.
	Hidden int `json:"hidden,omitempty"`
}

// StatusCounts counts findings by their status.
type StatusCounts struct {
	Affected    int `json:"affected"`
	Unknown     int `json:"unknown"`
	Fixed       int `json:"fixed"`
	NotAffected int `json:"not_affected"`
}

// SeverityCounts counts the findings of one severity.
type SeverityCounts struct {
	Severity string `json:"severity"` // a word of [scan.Severity]
	StatusCounts
}

// ScannedCluster sums up the findings of one cluster.
type ScannedCluster struct {
	Name string `json:"name"`
	// Releases has two while the cluster updates, and none if the index has none of its images.
	Releases []string `json:"releases"`
	// Alike are later releases with the same scanned images. The cluster may run one of those instead.
	Alike []string `json:"alike,omitempty"`
	StatusCounts
	Outside int `json:"outside"`
}

// Summary counts the findings, and the rows that gave none.
func (r *Result) Summary() Summary {
	s := Summary{BySeverity: CountBySeverity(r.Findings)}
	for _, f := range r.Findings {
		s.add(f)
		if f.Hidden {
			s.Hidden++
		}
	}
	for _, row := range r.Rows {
		if row.Problem != "" {
			s.NotUnderstood++
			continue
		}
		s.Reported++
		if row.Tie.Unidentified && Counts(scan.SeverityOf(row.Severity), r.least) {
			s.Unidentified++
		}
		if row.Finding == nil {
			s.Outside++
		} else if !row.Finding.counts {
			s.BelowSeverity++
		}
	}
	return s
}

// ScannedClusters sums up each cluster, or returns nil if the report names none.
func (r *Result) ScannedClusters() []ScannedCluster {
	if !slices.ContainsFunc(r.clusters, func(c *cluster) bool { return c.name != "" }) {
		return nil
	}
	clusters, byName := make([]ScannedCluster, len(r.clusters)), map[string]*ScannedCluster{}
	for i, c := range r.clusters {
		clusters[i] = ScannedCluster{Name: c.name, Releases: r.Versions(c.releases), Alike: r.Versions(c.alike)}
		byName[c.name] = &clusters[i]
	}
	for _, f := range r.Findings {
		for _, name := range f.distinct(func(row *Row) string { return row.Cluster }) {
			byName[name].add(f)
		}
	}
	for _, row := range r.Rows {
		if row.isOutside() {
			byName[row.Cluster].Outside++
		}
	}
	return clusters
}

func (c *StatusCounts) add(f *Finding) {
	switch f.Verdict.Status {
	case vuln.Affected:
		c.Affected++
	case vuln.Unknown:
		c.Unknown++
	case vuln.Fixed:
		c.Fixed++
	case vuln.NotAffected:
		c.NotAffected++
	}
}

// CountBySeverity has the severities that occur, worst first.
func CountBySeverity(findings []*Finding) []SeverityCounts {
	var counts [scan.Critical + 1]StatusCounts
	for _, f := range findings {
		counts[f.Severity].add(f)
	}
	occurring := []SeverityCounts{}
	for severity, count := range slices.Backward(counts[:]) {
		if count != (StatusCounts{}) {
			occurring = append(occurring, SeverityCounts{scan.Severity(severity).String(), count})
		}
	}
	return occurring
}
