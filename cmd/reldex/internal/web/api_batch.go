package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reldex/reldex/query"
)

const (
	maxSubjects  = 1000
	maxListBytes = 4 << 20
)

// A batch is the answers for a posted list, in its order.
type batch struct {
	Answers []batchAnswer `json:"answers"`
	// Skipped are the lines that ask nothing, such as a table's header.
	Skipped []string `json:"skipped,omitempty"`
}

// A batchAnswer is an answer, or else a subject and why it could not be asked about.
type batchAnswer struct {
	Query string `json:"query"`
	Error string `json:"error,omitempty"`
	*query.Answer
}

// apiBatch answers for each subject of a list. One that cannot be asked about costs only itself.
func apiBatch(r *request) (reply, error) {
	o, err := r.whichOptions()
	if err != nil {
		return reply{}, err
	}
	var b batch
	subjects, err := b.read(r.body)
	if err != nil {
		return reply{}, err
	}
	if err := r.checkScope(o); err != nil {
		return reply{}, err
	}
	asker, err := query.NewAsker(r.ix, o)
	if err != nil {
		return reply{}, err
	}
	for _, subject := range subjects {
		answer, err := asker.Ask(r.Context(), subject)
		switch {
		case errors.Is(err, query.ErrInvalid), errors.Is(err, query.ErrAmbiguous):
			b.Answers = append(b.Answers, batchAnswer{Query: fmt.Sprintf("%.1000s", subject), Error: err.Error()})
		case err != nil || r.Context().Err() != nil:
			return reply{}, cmp.Or(err, r.Context().Err())
		default:
			b.Answers = append(b.Answers, batchAnswer{Query: answer.Query, Answer: answer})
		}
	}
	return asJSON(b, nil)
}

// checkScope refuses a release or an architecture that would fail every subject.
func (r *request) checkScope(o query.WhichOptions) (err error) {
	if o.In != "" {
		_, err = query.Find(r.ix, o.In, o.Arch)
	} else if o.Arch != "" {
		_, err = query.List(r.ix, query.ListOptions{Arch: o.Arch})
	}
	return err
}

func (b *batch) read(list []byte) (subjects []string, err error) {
	text := transform.NewReader(bytes.NewReader(list), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	skip := func(line, why string) {
		if len(b.Skipped) < maxSubjects {
			b.Skipped = append(b.Skipped, fmt.Sprintf("%.80q: %s", line, why))
		}
	}
	for subject, err := range query.Subjects(text, skip) {
		if err != nil {
			return nil, invalid("the list cannot be read: %v", err)
		}
		if len(subjects) == maxSubjects {
			return nil, invalid("the list has more than %d subjects: split it, or use the command line", maxSubjects)
		}
		subjects = append(subjects, subject)
	}
	if len(subjects) == 0 {
		return nil, invalid("the body names no subject: send one to a line")
	}
	return subjects, nil
}
