package term

import (
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// Results prints the hits of a search in an index with some streams.
func (p *Printer) Results(r *query.Results, streams []index.StreamSize) {
	if e := r.Erratum; e != nil {
		p.line(bold.of(e.ID), plain.of("  ", e.Title))
		p.line(faint.of(render.AboutErratum(e)))
		p.erratum(e)
	}
	for i, hit := range r.Hits {
		if i > 0 || r.Erratum != nil {
			p.line()
		}
		p.line(append([]span{cyan.of(render.Name(hit.Ref), "  ")}, highlighted(hit.Marked, plain)...)...)
		if len(hit.Excerpt) > 0 {
			p.line(append([]span{plain.of("  ")}, highlighted(hit.Excerpt, faint)...)...)
		}
		p.line(landings(hit.Streams, streams)...)
	}
	if r.More {
		p.line()
		p.line(faint.of("There are more: narrow the search, or raise --limit."))
	}
	if len(r.Hits) == 0 && r.Erratum == nil {
		p.line(yellow.of("No evidence."), faint.of(" ", r.NotSearched))
	}
	p.Gaps(r.Gaps)
}

func highlighted(line []query.Text, rest style) (spans []span) {
	for _, piece := range line {
		if piece.Match {
			spans = append(spans, marked.of(piece.Text))
		} else {
			spans = append(spans, rest.of(piece.Text))
		}
	}
	return spans
}

// landings gives a hit's first release in each stream, on one line.
func landings(verdicts []query.Verdict, streams []index.StreamSize) (spans []span) {
	withArches := severalArches(verdicts)
	for _, row := range render.Rows(streams, verdicts) {
		switch {
		case row.Inherited:
			spans = append(spans, faint.of("  inherited by ", rowName(row, withArches)))
		case row.Status != query.Present:
			spans = append(spans, styleOf(row.Status).of("  ", rowName(row, withArches), " ", string(row.Status)))
		default:
			row.Name = row.First
			spans = append(spans, green.of("  ", rowName(row, withArches)))
		}
	}
	if len(spans) == 0 {
		return []span{yellow.of("  in no indexed release")}
	}
	return spans
}

// Losses prints what an upgrade would lose.
func (p *Printer) Losses(l *query.Losses) {
	report := render.LossesOf(l)
	p.line(bold.of(report.Headline))
	for _, list := range report.Lists {
		var rows [][]span
		for _, e := range list.Entries {
			when := green.of(e.Arrival)
			if e.ArrivesIn == "" {
				when.style = red
			}
			rows = append(rows, []span{when, cyan.of(e.Name), plain.of(e.Title)})
			if e.Note != "" {
				rows = append(rows, []span{{}, {}, faint.of(e.Note)})
			}
		}
		if list.Routine > 0 {
			rows = append(rows, []span{{}, {}, faint.of(list.LeftOut())})
		}
		p.block(list.Heading, rows)
	}
	p.names(report.NotComparedHeading(), l.NotCompared)
	p.Gaps(l.Gaps)
}
