package term

import (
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
	results := &query.Results{Hits: []query.Hit{{Ref: change(1), Marked: []query.Text{{Text: "Leak"}}, Streams: verdicts}}}
	wantText(t, printed(t, func(p *Printer) { p.Results(results, streams) }),
		"org/a#1  Leak\n  inherited by 4.2  inherited by 4.4 to 4.5  inherited by 4.7  inherited by 5.0\n")
}
