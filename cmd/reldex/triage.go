package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

func newTriage(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "triage REPORT...",
		Short: "Judge a scanner's findings, and find the upgrade that closes them",
		Long: `Judge each finding of a vulnerability scanner as fixed, not affected, affected or
unknown, and name the releases that close them.

A REPORT is Trivy's or Grype's JSON or table, the output of "roxctl image scan",
ACS's report CSV or its zip, Clair's or Quay's JSON, or any CSV, TSV or pasted
table with a column of ids. It may be a directory of them, or - for standard input.

A finding is tied to an image by its digest, whatever registry it is in. An image
that is in no payload is counted apart, and never judged.

The exit code is 4 if any finding is affected. Else it is 3 if any is unknown, or
if none is of a payload's image, and else 0.`,
		Example: `  reldex triage trivy.json --in 4.17.20
  reldex triage acs-report.zip --severity important -o csv > answered.csv
  reldex triage scans/ --in 4.17.20 -o openvex > openshift.vex.json`,
	}
	var o query.TriageOptions
	output := addOutputFlag(cmd, "text", "json", "csv", "markdown", "html", "openvex")
	cmd.Flags().StringVar(&o.In, "in", "", "the `RELEASE` that was scanned (default: the only one that has the images' digests)")
	cmd.Flags().StringVar(&o.Image, "image", "", "the `IMAGE` that was scanned, by name or digest, for findings that name none (default: the whole release)")
	cmd.Flags().StringVar(&o.Severity, "severity", "", "count only findings of this `SEVERITY` or above, and unrated ones: low, moderate, important or critical")
	addArchFlag(cmd, &o.Arch)
	a.completeReleaseFlags(cmd, "in")
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		setHeapGrowth(longQueryGrowth)
		if err := a.releaseNames(ix, &o.In); err != nil {
			return err
		}
		scans, err := a.readScans(args)
		if err != nil {
			return err
		}
		triaged, err := query.Triage(ctx, ix, scans, o)
		if err != nil {
			return err
		}
		return cmp.Or(a.showTriage(output, triaged), triageOutcome(triaged.Summary))
	})
	return cmd
}

func (a *app) showTriage(output *format, t *query.Triaged) error {
	switch output.value {
	case "markdown":
		return render.TriageOf(t).Markdown(a.out)
	case "html":
		return render.TriageOf(t).HTML(a.out)
	case "csv", "openvex": // which have no place for remarks
		a.log.Lines(render.TriageOf(t).Remarks...)
		a.log.Gaps(t.Gaps)
		if output.value == "csv" {
			return render.TriageCSV(a.out, t)
		}
		return render.OpenVEX(a.out, t, time.Now())
	}
	return show(a, output, t, a.out.Triage)
}

func triageOutcome(s query.TriageSummary) error {
	noneInAPayload := s.Reported > 0 && s.Outside == s.Reported // that must not pass for a clean report
	switch {
	case s.Affected > 0:
		return exitNotFound
	case s.Unknown > 0, noneInAPayload:
		return exitGaps
	}
	return nil
}

func (a *app) readScans(args []string) (scans []*query.Scan, err error) {
	if len(args) == 0 && term.IsTerminal(a.stdin) {
		return nil, usagef("name a report, or send one to standard input")
	}
	if len(args) == 0 {
		args = []string{"-"}
	}
	for _, arg := range args {
		more, err := a.readScansAt(arg)
		if err != nil {
			return nil, err
		}
		scans = append(scans, more...)
	}
	return scans, nil
}

// readScansAt reads standard input, a file, or the files below a directory. There,
// one that is no report is passed over with a note, but a damaged report is not.
func (a *app) readScansAt(arg string) (scans []*query.Scan, err error) {
	if arg == "-" {
		scan, err := query.ReadScan("standard input", a.stdin, 0)
		return []*query.Scan{scan}, err
	}
	if info, err := os.Stat(arg); err != nil || !info.IsDir() {
		scan, err := readScanFile(arg)
		return []*query.Scan{scan}, err
	}
	err = fs.WalkDir(os.DirFS(arg), ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return err
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden || entry.IsDir():
			return nil
		}
		name = filepath.Join(arg, name)
		scan, err := readScanFile(name)
		if errors.Is(err, query.ErrNoReport) {
			a.note(name + " is no scanner's report, and is passed over.")
			return nil
		}
		scans = append(scans, scan)
		return err
	})
	if err == nil && len(scans) == 0 {
		err = usagef("each file in %s is refused: %w", arg, query.ErrNoReport)
	}
	return scans, err
}

func readScanFile(name string) (*query.Scan, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > query.MaxScanBytes {
		return nil, fmt.Errorf("%s is %w: it is larger than %d MiB: split it", name, query.ErrInvalid, query.MaxScanBytes>>20)
	}
	return query.ReadScan(name, file, 0)
}
