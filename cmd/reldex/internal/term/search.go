package term

import (
	"strings"

	"github.com/reldex/reldex/query"
)

// Results prints the hits of a search.
func (p *Printer) Results(r *query.Results) {
	for i, hit := range r.Hits {
		if i > 0 {
			p.line()
		}
		p.line(append([]span{cyan.of(name(hit.Ref), "  ")}, highlighted(hit.Marked, plain)...)...)
		if len(hit.Excerpt) > 0 {
			p.line(append([]span{plain.of("  ")}, highlighted(hit.Excerpt, faint)...)...)
		}
		p.line(landings(hit.Streams)...)
	}
	if r.More {
		p.line()
		p.line(faint.of("There are more: narrow the search, or raise --limit."))
	}
	if len(r.Hits) == 0 {
		p.line(yellow.of("No evidence."), faint.of(" ", r.NotSearched))
	}
	p.Gaps(r.Gaps)
}

func highlighted(line []query.Text, rest style) (spans []span) {
	for _, piece := range line {
		if spans = append(spans, rest.of(piece.Text)); piece.Match {
			spans[len(spans)-1].style = marked
		}
	}
	return spans
}

// landings gives a hit's first release in each stream, on one line.
func landings(verdicts []query.Verdict) (spans []span) {
	for _, group := range fold(verdicts) {
		switch v := group[0]; {
		case v.Inherited:
			spans = append(spans, faint.of("  inherited by ", streamNames(group)))
		case v.Status != query.Present:
			spans = append(spans, styleOf(v.Status).of("  ", streamNames(group), " ", string(v.Status)))
		case severalArches(verdicts):
			spans = append(spans, green.of("  ", v.First, " (", strings.Join(v.Arches, ", "), ")"))
		default:
			spans = append(spans, green.of("  ", v.First))
		}
	}
	if len(spans) == 0 {
		return []span{yellow.of("  in no indexed release")}
	}
	return spans
}

// Losses prints what an upgrade would lose.
func (p *Printer) Losses(l *query.Losses) {
	p.line(bold.of(l.From, " to ", l.To), plain.of(": ", count(len(l.Fixes)+len(l.Reverted), "known fix"), " would be lost"))
	p.losses("Fixes that "+l.To+" lacks", l.Fixes, "in no later release yet")
	p.losses("Reverted in "+l.To, l.Reverted, "in no later release yet")
	p.losses("With no known counterpart, and perhaps meant for the branch of "+l.From+" alone", l.Unmatched, "")
	p.names("Not compared, as "+l.To+" has no image from them", l.NotCompared)
	p.Gaps(l.Gaps)
}

func (p *Printer) losses(heading string, losses []query.Loss, never string) {
	var rows [][]span
	routine := 0
	for _, loss := range losses {
		if loss.Routine && len(loss.Issues) == 0 {
			routine++
			continue
		}
		when, title := red.of(never), loss.Title
		if loss.ArrivesIn != "" {
			when = green.of("arrives in ", loss.ArrivesIn)
		}
		if loss.Status == query.Partial {
			title += " (it has a part)"
		}
		rows = append(rows, []span{when, cyan.of(name(loss.Ref)), plain.of(title)})
	}
	if routine > 0 {
		rows = append(rows, []span{{}, {}, faint.of("and ", count(routine, "routine update"), ", which -o json lists")})
	}
	p.block(heading, rows)
}
