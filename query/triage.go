package query

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/scan"
)

// MaxScanBytes is the size of the largest report that [ReadScan] reads.
const MaxScanBytes = 512 << 20

// ErrNoReport is the error for a file in none of the formats that [ReadScan] reads. It names them.
var ErrNoReport = scan.ErrNoReport

// A Scan is a scanner's report, as [Triage] takes it.
type Scan struct {
	name   string
	report *scan.Report
}

// ReadScan reads a report of Trivy, Grype, ACS, Clair or Quay, or any table with a column of ids.
// The name is for messages. It refuses more than limit bytes, packed or unpacked, or if that
// is 0, than [MaxScanBytes]. Every error is an [ErrInvalid].
func ReadScan(name string, r io.Reader, limit int64) (*Scan, error) {
	report, err := scan.Read(r, cmp.Or(limit, MaxScanBytes))
	if err != nil {
		return nil, fmt.Errorf("%s is %w: %w", name, ErrInvalid, err)
	}
	return &Scan{name, report}, nil
}

// TriageOptions are the settings of [Triage].
type TriageOptions struct {
	// In is the release that was scanned. If it is empty, the images' digests must allow only one.
	In string
	// Image is the image, by its name in the release or by a pull spec, that findings which
	// name none are about. If it is empty, they are judged for the whole release.
	Image string
	// Severity leaves out the findings below it: low, moderate (or medium), important
	// (or high) or critical. Of a list, the lowest counts. A finding with no rating stays.
	Severity string
	Arch     string
}

// Triaged is the answer of [Triage].
type Triaged struct {
	Release  Release       `json:"release"`
	Inferred bool          `json:"inferred,omitempty"` // the release was told from the images' digests
	Summary  TriageSummary `json:"summary"`
	// Targets has an entry for the release's own stream and for each of the next two,
	// unless nothing is affected or unknown.
	Targets []Target `json:"targets"`
	// Findings are by status, worst first, and then by severity, id and image.
	Findings []*Finding `json:"findings"`
	// Outside are the images that are in no indexed payload. Their findings are not judged.
	Outside []OutsideImage `json:"outside"`
	// Notes say what was amiss in the reports.
	Notes  []string `json:"notes,omitempty"`
	Caveat string   `json:"caveat"`
	Gaps   []Gap    `json:"gaps,omitempty"`

	rows []triagedRow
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

// Finding is a scanner's finding, judged. Its package and version are the scanner's, if it gives them.
type Finding struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	Summary string   `json:"summary,omitempty"`
	// Severity is the scanner's or else the advisory's: "critical", "important", "moderate", "low" or "unrated".
	Severity string `json:"severity"`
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
	// Basis is "vendor", "version", "commit", or "none" if there is no evidence.
	Basis string `json:"basis"`
	// Evidence is what decides, and Others is what that outweighed.
	Evidence Claim   `json:"evidence"`
	Others   []Claim `json:"others,omitempty"`
	// Justification is why it is not affected, in the words of OpenVEX and CSAF, if that is known.
	Justification string `json:"justification,omitempty"`
	// Take is the first stable release that closes it, chosen as in [In]. It is empty if none is known or needed.
	Take string `json:"take"`
	// Candidate is the first release that closes it, if no stable one does.
	Candidate string `json:"candidate,omitempty"`
	// ClosedBy are the targets that close it.
	ClosedBy []string `json:"closedBy,omitempty"`
	// Count is how often the reports have it, and Workloads are where, if they say.
	Count     int      `json:"count"`
	Workloads []string `json:"workloads,omitempty"`
	// PullSpecs are those of the images that it is about, under each name that the reports give them.
	PullSpecs []string `json:"-"`
}

// OutsideImage is an image that is in no indexed payload, such as an operator's.
type OutsideImage struct {
	Image    string `json:"image"`
	Findings int    `json:"findings"`
	Reason   string `json:"reason"`
}

// Triage judges the findings of some reports, and finds the releases that close them.
// A finding is tied to an image by its digest, and its verdict is that of [Which], unless
// the scanner saw another version than the index has, or something that git does not show.
func Triage(ctx context.Context, ix *index.Index, scans []*Scan, o TriageOptions) (*Triaged, error) {
	least, err := leastSeverity(o.Severity)
	if err != nil {
		return nil, err
	}
	var reported []*scan.Finding
	for _, s := range scans {
		reported = append(reported, s.report.Findings...)
	}
	images, err := tieImages(ix, reported, o)
	if err != nil {
		return nil, err
	}
	t := &triage{ix: ix, images: images, Triaged: &Triaged{
		Release: Describe(ix, images.position), Inferred: o.In == "", Caveat: triageCaveat,
		Targets: []Target{}, Findings: []*Finding{}, Outside: []OutsideImage{},
	}}
	t.fold(reported)
	if err := t.judge(ctx, least); err != nil {
		return nil, err
	}
	t.count()
	for _, s := range scans {
		t.addRemarks(s)
	}
	slices.SortStableFunc(t.Findings, compareFindings)
	return t.Triaged, nil
}

const triageCaveat = "Versions show what is shipped, not whether its code is reached. What closes a finding in Go itself, " +
	"or in an RPM inside a component's image, is known only where Red Hat says so."
