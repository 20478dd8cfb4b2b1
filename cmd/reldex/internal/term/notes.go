package term

import (
	"strings"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// releaseNote prints a note's source and summary, unless that is the title above, and any workaround.
func (p *Printer) releaseNote(n query.Note, title string) {
	source := faint.of("  ", render.NoteSource(n))
	if n.KnownIssue {
		source.style = yellow
	}
	if n.Summary == title {
		p.line(source)
	} else {
		p.line(source, plain.of(": ", n.Summary))
	}
	if n.Workaround != "" {
		p.line(plain.of("  ", strings.Join(strings.Fields(n.Workaround), " ")))
	}
}

// releaseNotes prints the note that describes a bug, and each other that calls it a known issue.
func (p *Printer) releaseNotes(a *query.Answer) {
	for i, n := range a.Notes {
		if i == 0 || n.KnownIssue {
			p.releaseNote(n, a.Title)
		}
	}
}
