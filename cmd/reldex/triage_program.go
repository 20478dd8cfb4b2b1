package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

// programAmong returns the Go program that triage was given, or nil if it was given reports.
func programAmong(paths []string) (*fact.Program, error) {
	for _, path := range paths {
		program, err := readProgram(path)
		switch {
		case errors.Is(err, ingest.ErrNotExecutable):
		case len(paths) > 1:
			return nil, usagef("%s is a program, which is triaged by itself", path)
		default:
			return program, err
		}
	}
	return nil, nil
}

func readProgram(path string) (*fact.Program, error) {
	// What is wrong with any other file is for the reader of reports to say.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, ingest.ErrNotExecutable
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, ingest.ErrNotExecutable
	}
	defer file.Close()
	return ingest.ReadProgram(path, io.NewSectionReader(file, 0, info.Size()))
}

func (a *app) triageProgram(ctx context.Context, ix *index.Index, program *fact.Program, o query.TriageOptions, output *format) error {
	if cmp.Or(o.In, o.Image, o.Status) != "" || output.value == "openvex" {
		return usagef("--in, --image, --status and -o openvex go with a scanner's report, and %s is a program", program.Path)
	}
	triaged, err := query.TriageProgram(ctx, ix, program, query.ProgramOptions{Severity: o.Severity, Arch: o.Arch})
	if err != nil {
		return err
	}
	switch err := printReport(a, output, triaged, report.Program(triaged), document.Options{Complete: true}); {
	case err != nil:
		return err
	case triaged.Count(query.ImageAffected) > 0:
		return exitNotFound
	case triaged.Count(query.ImageUnknown) > 0, len(triaged.Gaps) > 0:
		return exitGaps
	}
	return nil
}
