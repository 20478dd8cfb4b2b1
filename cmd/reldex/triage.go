package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/render"
	"github.com/reldex/reldex/query/report"
)

func newTriage(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "triage REPORT... | PROGRAM",
		Short: "Judge a scanner's findings, and find the upgrade that closes them",
		Long: `Judge each finding of a vulnerability scanner as fixed, not affected, affected or
unknown, and name the releases that close them.

A REPORT is SARIF or CycloneDX; the JSON of Trivy, trivy-operator, Grype, roxctl,
Clair, Quay, Harbor, twistcli or Snyk; or any table with a column of ids, as CSV,
.xlsx or text. It may be compressed, an archive, a directory, or - for standard input.

A finding is tied to an image by its digest, whatever registry it is in. An image
that is in no payload is counted apart, and never judged.

A PROGRAM is a Go executable, such as an oc that was copied into another image. It is
never run. The answer says where it came from, what affects it, and which release has
a clear copy.

The exit code is 4 if any finding is affected. Else it is 3 if any is unknown, if a
row, a file or an image is not understood, if the index has a gap, or if no finding
is of a payload's image. Else it is 0.`,
		Example: `  reldex triage trivy.json --in 4.17.20
  reldex triage acs-report.zip --severity important -o csv > answered.csv
  reldex triage scans/ --in 4.17.20 -o openvex > openshift.vex.json
  reldex triage /usr/local/bin/oc`,
	}
	var o query.TriageOptions
	var reading query.ScanOptions
	output := addReportFlag(cmd, "openvex")
	cmd.Flags().StringVar(&o.In, "in", "", "the `RELEASE` that was scanned (default: for each finding, the one that has its image's digest)")
	cmd.Flags().StringVar(&o.Image, "image", "", "the `IMAGE` that was scanned, by name or digest, for findings that name none (default: the whole release)")
	cmd.Flags().StringVar(&o.Severity, "severity", "", "count only findings of this `SEVERITY` or above, and unrated ones: low, moderate, important or critical")
	cmd.Flags().StringVar(&o.Status, "status", "", "list only findings with one of these `STATUSES`: affected, unknown, fixed or not_affected")
	cmd.Flags().StringArrayVar(&reading.Columns, "column", nil, "say which column of a table holds a field, as `FIELD=HEADER`; may be repeated")
	addArchFlag(cmd, &o.Arch)
	a.completeReleaseFlags(cmd, "in")
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		setHeapGrowth(longQueryGrowth)
		if err := a.releaseNames(ix, &o.In); err != nil {
			return err
		}
		if program, err := programAmong(args); err != nil {
			return err
		} else if program != nil {
			return a.triageProgram(ctx, ix, program, o, output)
		}
		scan, err := a.readScan(ctx, args, reading)
		if err != nil {
			return err
		}
		triaged, err := query.Triage(ctx, ix, scan, o)
		if errors.Is(err, query.ErrAmbiguous) && o.In == "" {
			return fmt.Errorf("%w; name it with --in", err)
		}
		if err != nil {
			return err
		}
		return cmp.Or(a.printTriage(output, triaged), triageOutcome(triaged))
	})
	return cmd
}

func (a *app) readScan(ctx context.Context, paths []string, o query.ScanOptions) (*query.Scan, error) {
	if len(paths) == 0 && term.IsTerminal(a.stdin) {
		return nil, usagef("name a report, or send one to standard input")
	}
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	scan, err := query.NewScan(o)
	for _, path := range paths {
		switch {
		case err != nil:
		case path == "-":
			err = scan.Read(ctx, "standard input", a.stdin)
		default:
			err = scan.ReadPath(ctx, path)
		}
	}
	return scan, err
}

func (a *app) printTriage(output *format, t *query.Triaged) error {
	whole := document.Options{Complete: true}
	switch output.value {
	case "csv":
		return cmp.Or(a.log.Document(report.TriageRemarks(t), whole), render.TriageCSV(a.out.Exact(), t))
	case "openvex":
		return cmp.Or(a.log.Document(report.TriageRemarks(t), whole), render.OpenVEX(a.out, t, time.Now()))
	}
	return printReport(a, output, t, report.Triage(t), whole)
}

func triageOutcome(t *query.Triaged) error {
	switch {
	case t.Summary.Affected > 0:
		return exitNotFound
	case !t.IsSettled():
		return exitGaps
	}
	return nil
}
