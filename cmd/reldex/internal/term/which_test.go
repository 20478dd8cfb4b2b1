package term

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

func printed(t *testing.T, write func(*Printer)) string {
	t.Helper()
	var text strings.Builder
	p := NewPrinter(&text)
	write(p)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func change(pr int) query.Ref {
	return query.Ref{Repo: "https://github.com/org/a", PR: pr, Title: "Stop the leak"}
}

func TestARunOfStreamsPassesOverNoneThatLacksTheFix(t *testing.T) {
	var streams []index.StreamSize
	var verdicts []query.Verdict
	for _, name := range []string{"4.2", "4.3", "4.4", "4.5", "4.7", "4.8", "5.0"} {
		streams = append(streams, index.StreamSize{Stream: index.StreamOf(name + ".0")})
		if name != "4.3" && name != "4.8" {
			verdicts = append(verdicts, query.Verdict{Stream: name, Status: query.Present, Inherited: true})
		}
	}
	wantText(t, printed(t, func(p *Printer) { p.Batch(streams, false).Add(&query.Answer{Query: "OCPBUGS-1", Streams: verdicts}) }), `OCPBUGS-1

  4.2         present  from the start, inherited from the default branch
  4.4 to 4.5  present  from the start, inherited from the default branch
  4.7         present  from the start, inherited from the default branch
  5.0         present  from the start, inherited from the default branch
`)
	results := &query.Results{Hits: []query.Hit{{Ref: change(1), Marked: []query.Text{{Text: "Leak"}}, Streams: verdicts}}}
	wantText(t, printed(t, func(p *Printer) { p.Results(results, streams) }),
		"org/a#1  Leak\n  inherited by 4.2  inherited by 4.4 to 4.5  inherited by 4.7  inherited by 5.0\n")
}

func TestAnAnswerForOneReleaseIsBrief(t *testing.T) {
	in := &query.In{Release: "4.2.1", Status: query.Present, Grounds: &query.Grounds{}}
	for pr := range 30 {
		in.Changes = append(in.Changes, query.Landing{Ref: change(pr + 1), Evidence: "named in its title"})
	}
	answer := &query.Answer{Query: "OCPBUGS-1", In: in, Streams: []query.Verdict{{Stream: "4.9", Status: query.Unreleased}}}
	for all, lines := range map[bool]int{false: 9, true: 34} {
		text := printed(t, func(p *Printer) { p.Batch(nil, all).Add(answer) })
		if strings.Count(text, "\n") != lines || strings.Contains(text, "4.9") != all {
			t.Errorf("with all %t:\n%s", all, text)
		}
	}
}

func TestABatchEndsWithItsGapsAndTotals(t *testing.T) {
	text := printed(t, func(p *Printer) {
		batch := p.Batch(nil, false)
		for i, status := range []query.Standing{query.Unknown, query.Unknown, query.Absent, query.Unknown} {
			batch.Add(&query.Answer{
				Query: "OCPBUGS-1", In: &query.In{Release: "4.2.1", Status: status, Grounds: &query.Grounds{}},
				Gaps: []query.Gap{{Repo: fmt.Sprint("org/", i), Releases: []string{"4.2.1"}, Cause: "no clone", Remedy: "fetch it"}},
			})
		}
		batch.Skip()
		batch.End()
	})
	_, end, _ := strings.Cut(text, "Gaps\n")
	wantText(t, end, `  org/0, org/1, and 2 other repositories, for 4.2.1: no clone
To fill in: fetch it.

Total of 5 subjects: 1 no evidence, 3 unknown, 1 not understood
`)
}
