package query

import "github.com/reldex/reldex/query/internal/scan"

// Triaged is the answer of [Triage].
type Triaged struct {
	// Release is the one that was scanned, or the oldest of several. A report with no findings may have none.
	Release Release `json:"release,omitzero"`
	// Releases are set if findings were judged by several.
	Releases []Release     `json:"releases,omitempty"`
	Inferred bool          `json:"inferred,omitempty"` // the releases were told from the images' digests
	Summary  TriageSummary `json:"summary"`
	// Clusters are set if the reports say which cluster a finding is in.
	Clusters []ScannedCluster `json:"clusters,omitempty"`
	// Targets has, for each release with affected or unknown findings, an entry for its own stream and for the next two.
	Targets []Target `json:"targets"`
	// Findings are by status, worst first, and then by severity, id and image.
	Findings []*Finding `json:"findings"`
	// Outside are the images that no indexed payload is known to have. Their findings are not judged.
	Outside []OutsideImage `json:"outside"`
	// NotUnderstood are the rows and the files that could not be read, and the scans that failed.
	NotUnderstood []NotUnderstood `json:"notUnderstood"`
	// Notes say the same in sentences, for the first of them.
	Notes []string `json:"notes,omitempty"`
	// Files say how each file was read.
	Files  []*ScannedFile `json:"files"`
	Caveat string         `json:"caveat"`
	Gaps   []Gap          `json:"gaps,omitempty"`

	// Rows are the reports' own, in their order.
	Rows []ReportRow `json:"-"`
}

// TriageSummary counts findings, of which equal ones count once.
type TriageSummary struct {
	StatusCounts
	// BySeverity has the severities that occur, worst first.
	BySeverity []SeverityCounts `json:"bySeverity"`
	// Reported is how many findings the reports have in all. Of those, Outside are of
	// images in no payload, and BelowSeverity were left out by [TriageOptions].Severity.
	Reported      int `json:"reported"`
	Outside       int `json:"outside"`
	BelowSeverity int `json:"belowSeverity"`
	// Unidentified counts those of Outside that are serious enough to count, and whose image may be a payload's after all.
	Unidentified  int `json:"unidentified"`
	NotUnderstood int `json:"notUnderstood"`
	// Hidden counts the findings that [TriageOptions].Status and Words keep from being listed.
	Hidden int `json:"hidden,omitempty"`
}

// IsSettled reports whether every row is accounted for, no finding is unknown, and the index has
// no gap. Only then does it mean that nothing is open if none is affected.
func (t *Triaged) IsSettled() bool {
	s := t.Summary
	noneInAPayload := s.Reported > 0 && s.Outside == s.Reported
	return s.Unknown+s.Unidentified+s.NotUnderstood+len(t.Gaps) == 0 && !noneInAPayload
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
	Severity string `json:"severity"` // as in [Finding]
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

// Finding is a scanner's finding, judged. Its package and version are the scanner's, if it gives them.
type Finding struct {
	// ID is the CVE if the reports have that. A finding that they also have under an alias is listed once.
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	Summary string   `json:"summary,omitempty"`
	// Severity is the scanner's or else the advisory's: "critical", "important", "moderate", "low" or "unrated".
	Severity string `json:"severity"`
	Release  string `json:"release"` // that it was judged by
	// Image is the payload's name for it. It is empty if the finding is judged for the whole
	// release, and Images then are those that give it its status.
	Image  string   `json:"image"`
	Images []string `json:"images,omitempty"`
	// Scanned is the report's name for the image.
	Scanned string      `json:"scanned,omitempty"`
	Package string      `json:"package"`
	Version string      `json:"version,omitempty"`
	PURL    string      `json:"purl,omitempty"` // of the package, if its kind is known
	Status  ImageStatus `json:"status"`
	// Disputed is set if the status is unknown because the evidence disagrees, and NoEvidence if there is none.
	Disputed   bool `json:"disputed,omitempty"`
	NoEvidence bool `json:"noEvidence,omitempty"`
	// Basis is that of the evidence, or "none".
	Basis string `json:"basis"`
	// Evidence is what decides, and Others is what else speaks.
	Evidence Claim   `json:"evidence"`
	Others   []Claim `json:"others,omitempty"`
	// Justification is why it is not affected, in the words of OpenVEX and CSAF, if that is known.
	Justification string `json:"justification,omitempty"`
	// Take is the release to update to, chosen as [Advice] says. It is empty if none is known or needed.
	Take   string `json:"take"`
	Advice Advice `json:"advice,omitzero"`
	// Candidate is the first release that closes it, if there is none to take and that is a pre-release.
	Candidate string `json:"candidate,omitempty"`
	// ClosedBy are the targets that close it.
	ClosedBy []string `json:"closedBy,omitempty"`
	// Count is how often the reports have it. Clusters and Workloads are where, if they say.
	Count     int      `json:"count"`
	Clusters  []string `json:"clusters,omitempty"`
	Workloads []string `json:"workloads,omitempty"`
	// PullSpecs are those of the images that it is about, under each name that the reports give them.
	PullSpecs []string `json:"-"`
}

// Target is the lowest release of a stream that closes as many findings as any. Only those
// count that could be a release to take, as [Advice] says.
type Target struct {
	From   string `json:"from"` // the scanned release
	Stream string `json:"stream"`
	// Release is empty if no such release is known to close anything.
	Release string `json:"release"`
	Advice  Advice `json:"advice,omitzero"`
	// Closes counts the affected and unknown findings that it closes, and Leaves the others.
	Closes int `json:"closes"`
	Leaves int `json:"leaves"`
	// BySeverity counts those that it closes, by their status today.
	BySeverity []SeverityCounts `json:"bySeverity"`
}

// OutsideImage is an image that no indexed payload is known to have, such as an operator's.
type OutsideImage struct {
	Image    string `json:"image"`
	Findings int    `json:"findings"`
	Reason   string `json:"reason"`
	// Unidentified is set if it may be a payload's all the same, as one with no digest may.
	Unidentified bool `json:"unidentified,omitempty"`
}

// NotUnderstood is a row or a file that gave no finding, though it may have one.
type NotUnderstood struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"` // of a table's row
	Reason string `json:"reason"`
}

// ScannedFile says how a file was read: in which format, and which column was taken for what.
type ScannedFile = scan.File

// ReportRow is a row as its report has it. One with several findings is given once for each.
type ReportRow struct {
	// Columns names the cells. Either may be the longer. A report in JSON or XML is given columns.
	Columns, Cells []string
	// Finding is nil if the row was not judged, and Unjudged then says why.
	Finding  *Finding
	Unjudged string
	// IsUnderstood is false for a row that is among [Triaged].NotUnderstood.
	IsUnderstood bool
}
