package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/scan/reader"
	"github.com/reldex/reldex/query/internal/triage"
	"github.com/reldex/reldex/query/internal/vuln"
)

// MaxScanBytes is how much a [Scan] reads, packed or unpacked, unless its options say otherwise.
const MaxScanBytes = 512 << 20

// ScanOptions are the settings of [NewScan].
type ScanOptions struct {
	// Columns say which column of a table holds what, as in "version=Vuln Version" or "id=3".
	// "image=" says that none does.
	Columns []string
	// MaxBytes limits all the files together. The limits on findings and on memory follow from it.
	MaxBytes int64
}

// A Scan is the reports of scanners, as [Triage] takes them. After an error, it is of no use.
type Scan struct{ files *reader.Reader }

// NewScan returns a scan that has read nothing yet.
func NewScan(o ScanOptions) (*Scan, error) {
	files, err := reader.New(cmp.Or(o.MaxBytes, MaxScanBytes), o.Columns)
	if err != nil {
		return nil, fmt.Errorf("the choice of a column is %w: %w", ErrInvalid, err)
	}
	return &Scan{files}, nil
}

// Read adds a report, which may be compressed, or an archive of reports. The name is for messages.
// What is no report is an [ErrInvalid], but inside an archive it only counts as not understood.
func (s *Scan) Read(ctx context.Context, name string, r io.Reader) error {
	return invalidReport(ctx, name, s.files.Read(ctx, name, r))
}

// ReadPath is like [Scan.Read] for a file, or for all the files below a directory.
func (s *Scan) ReadPath(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return invalidReport(ctx, path, s.files.ReadDir(ctx, path))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return s.Read(ctx, path, file)
}

func invalidReport(ctx context.Context, name string, err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("%s is %w: %w", name, ErrInvalid, err))
}

// TriageOptions are the settings of [Triage].
type TriageOptions struct {
	// In is the release that was scanned. If it is empty, each finding is judged by the release that has its image's digest.
	In string
	// Image is the image, by its name in the release or by a pull spec, that findings which
	// name none are about. If it is empty, they are judged for the whole release.
	Image string
	// Severity leaves out the findings below it: low, moderate (or medium), important
	// (or high) or critical. Of a list, the lowest counts. A finding with no rating stays.
	Severity string
	Arch     string

	// Status is a list of the statuses to show, such as "affected,unknown", and Words must all be in a
	// finding that is shown. They narrow only the findings and the rows, not the summary or the targets.
	Status, Words string
}

// Triage judges the findings of a scan, and finds the releases that close them.
// A finding is tied to an image by its digest, and its verdict is that of [Which], unless
// the scanner saw another version than the index has, or something that git does not show.
func Triage(ctx context.Context, ix *index.Index, s *Scan, o TriageOptions) (*Triaged, error) {
	if err := s.files.CheckChoices(); err != nil {
		return nil, fmt.Errorf("the choice of a column is %w: %w", ErrInvalid, err)
	}
	options, err := o.resolve(ix)
	if err != nil {
		return nil, err
	}
	result, err := triage.Run(ctx, ix, s.files.Report, options)
	switch {
	case errors.As(err, new(triage.UnknownReleaseError)):
		return nil, fmt.Errorf("the release that was scanned is %w: %w", ErrAmbiguous, err)
	case errors.As(err, new(triage.UnusedImageError)):
		return nil, fmt.Errorf("image %q is %w here: %w", o.Image, ErrInvalid, err)
	case errors.Is(err, triage.ErrNoSuchImage):
		return nil, fmt.Errorf("image %q is %w in the release that was scanned; `reldex info` lists its images", o.Image, ErrNotIndexed)
	case err != nil:
		return nil, err
	}
	t := triagedOf(ix, result)
	t.Files, t.Inferred = s.files.Files, o.In == "" && len(result.Releases) > 0
	t.Gaps, err = gapsOfTriage(ix, result)
	return t, err
}

func (o TriageOptions) resolve(ix *index.Index) (resolved triage.Options, err error) {
	resolved = triage.Options{In: triage.NoRelease, Image: o.Image, Words: strings.Fields(o.Words)}
	for _, word := range wordsOfList(strings.NewReplacer("not affected", "not_affected", "-", "_").Replace(strings.ToLower(o.Status))) {
		if !slices.Contains([]ImageStatus{ImageAffected, ImageUnknown, ImageFixed, ImageNotAffected}, ImageStatus(word)) {
			return resolved, fmt.Errorf("status %q is %w: use affected, unknown, fixed or not_affected", word, ErrInvalid)
		}
		resolved.Statuses = append(resolved.Statuses, vuln.Status(word))
	}
	if resolved.Least, err = leastSeverity(o.Severity); err != nil {
		return resolved, err
	}
	if resolved.Arch, err = naming.ParseArch(o.Arch); err == nil && o.In != "" {
		resolved.In, err = Find(ix, o.In, o.Arch)
	}
	return resolved, err
}

func wordsOfList(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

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
			gaps = append(gaps, Gap{Releases: result.Versions(result.Releases), Cause: cause, Remedy: remedy})
		}
	}
	hasGo, err := hasGoAdvisories(ix)
	if !hasGo {
		add("the index has no Go advisories", advisoriesRemedy, "", scan.GoModule, scan.GoToolchain)
	}
	if !ix.HasBulletins() {
		add("the index has none of Red Hat's advisories", held.RedHatRemedy, "", scan.RPM, scan.Other)
	}
	if err != nil || len(result.Findings) == 0 {
		return gaps, err
	}
	return withAdvisoryGaps(ix, gaps, result.Versions(result.Releases)...)
}
