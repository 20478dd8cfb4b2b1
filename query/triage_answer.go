package query

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/triage"
	"github.com/reldex/reldex/query/internal/vuln"
)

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
	// Hidden are the findings that [TriageOptions].Status and Words keep from being listed.
	Hidden []*Finding `json:"-"`
}

// IsSettled reports whether every row is accounted for, no finding is unknown, and the index has
// no gap. Only then does it mean that nothing is open if none is affected.
func (t *Triaged) IsSettled() bool {
	s := t.Summary
	noneInAPayload := s.Reported > 0 && s.Outside == s.Reported
	return s.Unknown+s.Unidentified+s.NotUnderstood+len(t.Gaps) == 0 && !noneInAPayload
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

// The parts of [Triaged] that only count, or say what was set apart.
type (
	// TriageSummary counts findings, of which equal ones count once.
	TriageSummary = triage.Summary
	// StatusCounts counts findings by their status.
	StatusCounts = triage.StatusCounts
	// SeverityCounts counts the findings of one severity.
	SeverityCounts = triage.SeverityCounts
	// ScannedCluster sums up the findings of one cluster.
	ScannedCluster = triage.ScannedCluster
	// OutsideImage is an image that no indexed payload is known to have, such as an operator's.
	OutsideImage = triage.OutsideImage
	// NotUnderstood is a row or a file that gave no finding, though it may have one.
	NotUnderstood = triage.NotUnderstood
	// ScannedFile says how a file was read: in which format, and which column was taken for what.
	ScannedFile = scan.File
)

const triageCaveat = "Versions show what is shipped, not whether its code is reached. What closes a finding in Go itself, " +
	"or in an RPM inside a component's image, is known only where Red Hat says so."

func triagedOf(ix *index.Index, result *triage.Result) *Triaged {
	const maxNotes = 5
	t := &Triaged{
		Summary: result.Summary(), Clusters: result.ScannedClusters(), Targets: []Target{}, Findings: []*Finding{},
		Outside: result.OutsideImages(), NotUnderstood: result.NotUnderstood(), Caveat: triageCaveat,
	}
	for _, release := range result.Releases {
		t.Releases = append(t.Releases, Describe(ix, release))
		t.Release = t.Releases[0]
	}
	if len(t.Releases) == 1 {
		t.Releases = nil
	}
	for _, entry := range t.NotUnderstood[:min(maxNotes, len(t.NotUnderstood))] {
		t.Notes = append(t.Notes, entry.String())
	}
	for _, found := range result.Targets {
		target := Target{
			From: versionOf(ix, found.From), Stream: found.Stream.String(),
			Closes: len(found.Closes), Leaves: found.Leaves, BySeverity: triage.CountBySeverity(found.Closes),
		}
		target.Release, target.Advice = adviceOf(ix, found.Advice)
		target.Advice.Gone = found.Gone
		t.Targets = append(t.Targets, target)
	}
	findings := map[*triage.Finding]*Finding{}
	for _, judged := range result.Findings {
		findings[judged] = findingOf(ix, result, judged)
		if judged.Hidden {
			t.Hidden = append(t.Hidden, findings[judged])
		} else {
			t.Findings = append(t.Findings, findings[judged])
		}
	}
	if slices.ContainsFunc(t.Findings, func(f *Finding) bool { return f.Evidence.OwnProgramsOnly }) {
		t.Caveat += " " + ownProgramsOnly
	}
	for _, row := range result.ListedRows() {
		columns, cells := row.Cells()
		t.Rows = append(t.Rows, ReportRow{columns, cells, findings[row.Finding], row.Unjudged(), row.Problem == ""})
	}
	return t
}

func findingOf(ix *index.Index, result *triage.Result, judged *triage.Finding) *Finding {
	verdict, c := judged.Verdict, componentOf(judged.Verdict.Finding)
	f := &Finding{
		ID: judged.ID, Aliases: judged.Aliases, Summary: judged.Summary, Severity: judged.Severity.String(),
		Release: versionOf(ix, judged.Release), Image: judged.Image, Images: verdict.Images, Scanned: judged.Rows[0].Tie.Scanned,
		Package: judged.PackageName(), Version: judged.Version, PURL: judged.PURL(), PullSpecs: judged.PullSpecs,
		Status: c.Status, Disputed: c.Disputed, NoEvidence: verdict.Basis == vuln.NoBasis, Justification: judged.Justification(),
		Basis: c.Basis, Evidence: c.Claim, Others: c.Others, ClosedBy: result.Versions(judged.ClosedBy),
		Count: len(judged.Rows), Clusters: judged.Clusters(), Workloads: judged.Workloads(),
	}
	f.Take, f.Advice = adviceOf(ix, judged.Advice)
	f.Advice.Gone = judged.Gone
	if later := judged.Advice.OutOfReach; later != triage.NoRelease && !ix.Releases()[later].Stable() {
		f.Candidate = f.Advice.OutOfReach
	}
	return f
}
