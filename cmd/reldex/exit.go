package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/ingest"
	"github.com/reldex/reldex/query"
)

// An exitCode as an error ends a command that has said all there is to say.
type exitCode int

const (
	exitOK exitCode = iota
	exitFailure
	exitUsage
	exitGaps
	exitNotFound
)

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// outcome is how a command that has printed its answer ends.
func outcome(found bool, gaps []query.Gap) error {
	switch {
	case len(gaps) > 0:
		return exitGaps
	case !found:
		return exitNotFound
	}
	return nil
}

// reportError prints an error with the next step to take, and returns the exit code.
func reportError(cmd *cobra.Command, err error) int {
	code, next := exitFailure, ""
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case errors.As(err, new(usageError)), errors.Is(err, ingest.ErrOptions), cmd.Annotations[startedAnnotation] == "":
		code, next = exitUsage, fmt.Sprintf("See `%s --help`.", cmd.CommandPath())
	case errors.Is(err, query.ErrInvalid), errors.Is(err, query.ErrAmbiguous):
		code = exitUsage
	case errors.Is(err, index.ErrNoIndex):
		next = "Create one with `reldex ingest`, `backfill` or `import`, or name another with --index."
	case errors.Is(err, index.ErrDamaged):
		next = "Run `reldex check` for the remedy."
	case errors.Is(err, index.ErrTooNew):
		next = "Use a newer reldex. Nothing was changed."
	case errors.Is(err, context.Canceled):
		next = "What was published is kept: run the same command to go on."
	}
	stderr := term.NewPrinter(cmd.ErrOrStderr())
	stderr.Error(err, next)
	_ = stderr.Flush() // there is nowhere else to say so
	return int(code)
}
