package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/triage"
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
type Scan struct{ report *scan.Report }

// NewScan returns a scan that has read nothing yet.
func NewScan(o ScanOptions) (*Scan, error) {
	choices, err := scan.ParseChoices(o.Columns)
	if err != nil {
		return nil, fmt.Errorf("the choice of a column is %w: %w", ErrInvalid, err)
	}
	return &Scan{scan.New(cmp.Or(o.MaxBytes, MaxScanBytes), choices)}, nil
}

// Read adds a report, which may be compressed, or an archive of reports. The name is for messages.
// What is no report is an [ErrInvalid], but inside an archive it only counts as not understood.
func (s *Scan) Read(ctx context.Context, name string, r io.Reader) error {
	return invalidReport(ctx, name, s.report.Read(ctx, name, r))
}

// ReadPath is like [Scan.Read] for a file, or for all the files below a directory.
func (s *Scan) ReadPath(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return invalidReport(ctx, path, s.report.ReadDir(ctx, path))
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
	if err := s.report.CheckChoices(); err != nil {
		return nil, fmt.Errorf("the choice of a column is %w: %w", ErrInvalid, err)
	}
	options, err := o.resolve(ix)
	if err != nil {
		return nil, err
	}
	shown, err := o.filter()
	if err != nil {
		return nil, err
	}
	result, err := triage.Run(ctx, ix, s.report, options)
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
	t := triagedOf(ix, result, options)
	t.Files = s.report.Files
	t.narrow(shown)
	t.Gaps, err = gapsOfTriage(ix, result)
	return t, err
}

func (o TriageOptions) resolve(ix *index.Index) (resolved triage.Options, err error) {
	resolved = triage.Options{In: triage.NoRelease, Image: o.Image}
	if resolved.Least, err = leastSeverity(o.Severity); err != nil {
		return resolved, err
	}
	if resolved.Arch, err = parseArch(o.Arch); err == nil && o.In != "" {
		resolved.In, err = Find(ix, o.In, o.Arch)
	}
	return resolved, err
}

// filter returns a test for the findings to show, or nil if all are.
func (o TriageOptions) filter() (func(*Finding) bool, error) {
	statuses, words := map[ImageStatus]bool{}, strings.Fields(strings.ToLower(o.Words))
	for _, word := range wordsOfList(strings.NewReplacer("not affected", "not_affected", "-", "_").Replace(strings.ToLower(o.Status))) {
		switch status := ImageStatus(word); status {
		case ImageAffected, ImageUnknown, ImageFixed, ImageNotAffected:
			statuses[status] = true
		default:
			return nil, fmt.Errorf("status %q is %w: use affected, unknown, fixed or not_affected", word, ErrInvalid)
		}
	}
	if len(statuses)+len(words) == 0 {
		return nil, nil
	}
	return func(f *Finding) bool {
		hasStatus := len(statuses) == 0 || statuses[f.Status]
		return hasStatus && f.hasWords(words)
	}, nil
}

func wordsOfList(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }
