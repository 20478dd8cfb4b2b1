package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

const maxSubjects = 100_000

func newWhich(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "which [X...]",
		Short: "Say which releases have a fix",
		Long: `Say, for each stream, which release first has a fix, across its backports and
reverts. X is a Jira key, a Bugzilla number, a CVE, a pull request (ORG/REPO#N), a
commit or a component image's digest, bare or as a URL. With no X, or "-", they are
read from standard input, one to a line; a scanner's table will do, with its header.
JSON is an object for one X on the command line, and else an array.

With --in, the exit code is 0 only if that release has all of the fix, 4 if there
is no evidence that it has, and 3 if a gap hides the answer. Of several X, the
worst counts: 2, then 3, then 4.`,
		Example: `  reldex which OCPBUGS-56568
  reldex which openshift/console#14000 --in 4.17.3
  reldex which --in clusterversion.yaml < cves.txt`,
	}
	var o query.WhichOptions
	output := addOutputFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&o.In, "in", "", "answer yes or no for this `RELEASE`")
	addArchFlag(cmd, &o.Arch)
	cmd.RunE = a.reading(func(ctx context.Context, ix *index.Index, args []string) error {
		if cmd.Flags().Changed("in") && strings.TrimSpace(o.In) == "" {
			return usagef("--in names no release")
		}
		if err := a.releaseNames(ix, &o.In); err != nil {
			return err
		}
		if len(args) != 1 || args[0] == "-" {
			return a.whichMany(ctx, ix, args, o, output)
		}
		answer, err := query.Which(ctx, ix, args[0], o)
		if err != nil {
			return err
		}
		return cmp.Or(show(a, output, answer, a.out.Answer), outcomeOf(answer))
	})
	return cmd
}

func outcomeOf(answer *query.Answer) error {
	if answer.In != nil {
		return outcome(answer.In.Status == query.Present, answer.Gaps)
	}
	return outcome(answer.NotSearched == "", answer.Gaps)
}

// answerOrError is one of several answers.
type answerOrError struct {
	*query.Answer
	Error string `json:"error,omitempty"` // why the subject could not be asked about
}

// whichMany answers for each subject. One that cannot be asked about costs only itself.
func (a *app) whichMany(ctx context.Context, ix *index.Index, args []string, o query.WhichOptions, output *format) error {
	subjects, err := a.subjects(args)
	if err == nil && o.In != "" {
		_, err = query.Find(ix, o.In, o.Arch)
	}
	if err != nil {
		return err
	}
	answers := make([]answerOrError, len(subjects))
	var outcomes []error
	for i, subject := range subjects {
		answer, err := query.Which(ctx, ix, subject, o)
		switch {
		case errors.Is(err, query.ErrInvalid), errors.Is(err, query.ErrAmbiguous):
			a.log.Error(err, "")
			answers[i], err = answerOrError{&query.Answer{Query: subject, Streams: []query.Verdict{}, Matches: []query.Match{}}, err.Error()}, exitUsage
		case err != nil:
			return err
		default:
			answers[i].Answer, err = answer, outcomeOf(answer)
		}
		outcomes = append(outcomes, err)
	}
	err = show(a, output, answers, func(answers []answerOrError) {
		var understood []*query.Answer
		for _, answer := range answers {
			if answer.Error == "" {
				understood = append(understood, answer.Answer)
			}
		}
		a.out.Answers(understood)
	})
	for _, worst := range []error{exitUsage, exitGaps, exitNotFound} {
		if err == nil && slices.Contains(outcomes, worst) {
			err = worst
		}
	}
	return err
}

// subjects returns the arguments, with the lines of standard input for "-" or
// for none. Empty lines, comments and a table's header are passed over.
func (a *app) subjects(args []string) (subjects []string, err error) {
	subjects = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-" })
	if len(args) > len(subjects) || len(args) == 0 && !term.IsTerminal(a.stdin) {
		first, lines := len(subjects), bufio.NewScanner(userText(a.stdin))
		for len(subjects) <= maxSubjects && lines.Scan() {
			for line := range strings.SplitSeq(lines.Text(), "\r") {
				if line = strings.TrimSpace(line); strings.Trim(line, `,;"`) != "" && !strings.HasPrefix(line, "#") {
					subjects = append(subjects, line)
				}
			}
		}
		if err := lines.Err(); err != nil {
			return nil, fmt.Errorf("read standard input: %w", err)
		}
		if len(subjects) > first && len(subjects) <= maxSubjects && isHeader(subjects[first]) {
			a.log.Note(fmt.Sprintf("The first line, %.80q, is passed over as a table's header.", subjects[first]))
			subjects = slices.Delete(subjects, first, first+1)
		}
	}
	if len(subjects) == 0 || len(subjects) > maxSubjects {
		return nil, usagef("name from 1 to %d ids, pull requests, commits or digests", maxSubjects)
	}
	return subjects, nil
}

// isHeader reports whether a line is the names of several columns, or of one. A
// name may have a digit, as "CVSS v3" has, but a mistyped id is no name.
func isHeader(line string) bool {
	isNumber := func(word string) bool {
		return unicode.IsDigit(rune(word[0])) || strings.IndexFunc(word[:len(word)-1], unicode.IsDigit) >= 0
	}
	words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	if _, isSubject := query.KindOf(line); isSubject || len(words) == 0 || slices.ContainsFunc(words, isNumber) {
		return false
	}
	return len(words) == 1 || strings.EqualFold(words[len(words)-1], "id") || strings.ContainsAny(line, ",;|\t") || strings.Contains(line, "  ")
}
