package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// answerOrError is one of several answers.
type answerOrError struct {
	*query.Answer
	Error string `json:"error,omitempty"` // why the subject could not be asked about
}

// whichMany answers for each subject as it is read, and keeps no answer. A
// subject that cannot be asked about costs only itself.
func (a *app) whichMany(ctx context.Context, ix *index.Index, args []string, o query.WhichOptions, output *format, batch *term.Batch) error {
	if o.In != "" {
		if _, err := query.Find(ix, o.In, o.Arch); err != nil {
			return err
		}
	}
	setHeapGrowth(longQueryGrowth)
	outcomes := map[error]bool{}
	for subject, err := range a.subjects(args) {
		if err != nil {
			return fmt.Errorf("read standard input: %w", err)
		}
		answer, err := a.ask(ctx, ix, subject, o)
		if err != nil {
			return err
		}
		switch {
		case output.value == "json":
			err = a.jsonItem(answer, len(outcomes) == 0)
		case answer.Error != "":
			batch.Skip()
		default:
			batch.Add(answer.Answer)
		}
		outcomes[answer.outcome()] = true
		_ = a.log.Flush() // a closed stderr is no reason to fail
		if err := errors.Join(err, a.out.Flush()); err != nil {
			return err
		}
	}
	switch {
	case len(outcomes) == 0:
		return usagef("name an id, a pull request, a commit or a digest")
	case output.value == "json":
		a.out.Lines("", "]")
	default:
		batch.End()
	}
	for _, worst := range []error{exitUsage, exitGaps, exitNotFound} {
		if outcomes[worst] {
			return worst
		}
	}
	return nil
}

// ask answers for one of several subjects. It fails only if the rest would too.
func (a *app) ask(ctx context.Context, ix *index.Index, subject string, o query.WhichOptions) (answerOrError, error) {
	answer, err := query.Which(ctx, ix, subject, o)
	if errors.Is(err, query.ErrInvalid) || errors.Is(err, query.ErrAmbiguous) {
		a.log.Error(err, "")
		answer = &query.Answer{Query: fmt.Sprintf("%.1000s", subject), Streams: []query.Verdict{}, Matches: []query.Match{}}
		return answerOrError{answer, err.Error()}, nil
	}
	return answerOrError{Answer: answer}, err
}

func (a answerOrError) outcome() error {
	if a.Error != "" {
		return exitUsage
	}
	return outcomeOf(a.Answer)
}

// jsonItem writes an item of an array, which it starts if the item is the first.
func (a *app) jsonItem(item answerOrError, first bool) error {
	var text strings.Builder
	printer := term.NewPrinter(&text)
	if err := errors.Join(printer.JSON(item), printer.Flush()); err != nil {
		return err
	}
	lead := ","
	if first {
		lead = "["
	}
	_, err := io.WriteString(a.out, strings.ReplaceAll(lead+"\n"+strings.TrimSpace(text.String()), "\n", "\n  "))
	return err
}

// subjects yields the arguments and then, for "-" or for none, the entries of standard input.
func (a *app) subjects(args []string) iter.Seq2[string, error] {
	piped := len(args) == 0 && !term.IsTerminal(a.stdin)
	return func(yield func(string, error) bool) {
		for _, arg := range args {
			if arg != "-" && !yield(arg, nil) {
				return
			}
		}
		if piped || slices.Contains(args, "-") {
			query.Subjects(userText(a.stdin), func(line, why string) {
				a.log.Note(fmt.Sprintf("A line, %.80q, is passed over: %s.", line, why))
			})(yield)
		}
	}
}
