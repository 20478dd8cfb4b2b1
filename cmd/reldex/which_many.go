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
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
	"github.com/reldex/reldex/query/report"
)

// answerOrError is one of several answers.
type answerOrError struct {
	*query.Answer
	Error string `json:"error,omitempty"` // why the subject could not be asked about
}

// whichMany answers for each subject as it is read, and keeps no answer. A
// subject that cannot be asked about costs only itself.
func (a *app) whichMany(ctx context.Context, asker *query.Asker, args []string, w *answerWriter) error {
	setHeapGrowth(longQueryGrowth)
	outcomes := map[error]bool{}
	for subject, err := range a.subjects(args) {
		if err != nil {
			return fmt.Errorf("read standard input: %w", err)
		}
		answer, err := a.ask(ctx, asker, subject)
		if err != nil {
			return err
		}
		outcomes[answer.outcome()] = true
		_ = a.log.Flush() // a closed stderr is no reason to fail
		if err := errors.Join(w.add(answer), a.out.Flush()); err != nil {
			return err
		}
	}
	if len(outcomes) == 0 {
		return usagef("name an id, a pull request, a commit or a digest")
	}
	if err := w.end(); err != nil {
		return err
	}
	for _, worst := range []error{exitUsage, exitGaps, exitNotFound} {
		if outcomes[worst] {
			return worst
		}
	}
	return nil
}

// ask answers for one of several subjects. It fails only if the rest would too.
func (a *app) ask(ctx context.Context, asker *query.Asker, subject string) (answerOrError, error) {
	answer, err := asker.Ask(ctx, subject)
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

// An answerWriter prints JSON and text as the answers come, and the other formats as one table at the end.
type answerWriter struct {
	*app
	output  *format
	options document.Options
	batch   report.Batch
	written int
}

func (w *answerWriter) isText() bool { return w.output.value == "" || w.output.value == "text" }

func (w *answerWriter) add(answer answerOrError) error {
	switch {
	case w.output.value == "json":
		w.written++
		return w.jsonItem(answer, w.written == 1)
	case answer.Error != "":
		w.batch.Skip(answer.Query, answer.Error)
	case w.isText():
		return w.text(w.batch.Add(answer.Answer))
	default:
		w.batch.Add(answer.Answer)
	}
	return nil
}

func (w *answerWriter) end() error {
	switch {
	case w.output.value == "json":
		w.out.Lines("", "]")
		return nil
	case w.isText():
		return w.text(w.batch.End())
	}
	return w.printDocument(w.output, w.batch.Table(), w.options)
}

func (w *answerWriter) text(d *document.Document) error {
	if w.written > 0 && len(d.Title)+len(d.Blocks) > 0 {
		w.out.Lines("")
	}
	w.written++
	return w.out.Document(d, w.options)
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
