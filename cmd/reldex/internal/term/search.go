package term

import (
	"cmp"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// Results prints what a search found in an index with some streams.
func (p *Printer) Results(r *query.Results, streams []index.StreamSize) {
	for _, answer := range r.Answers {
		batch := p.Batch(streams, false)
		batch.Add(answer)
		batch.End()
	}
	for _, id := range r.Unmatched {
		p.line(bold.of(id), yellow.of("  matches nothing in the index"))
	}
	if e := r.Erratum; e != nil {
		p.line(bold.of(e.ID), plain.of("  ", e.Title))
		p.line(faint.of(render.AboutErratum(e)))
		p.erratum(e)
	}
	for i, hit := range r.Hits {
		if i+len(r.Answers)+len(r.Unmatched) > 0 || r.Erratum != nil {
			p.line()
		}
		p.hit(hit, streams)
	}
	if r.More {
		p.line()
		p.line(faint.of("There are more: narrow the search, or raise --limit."))
	}
	var leads [][]span
	for _, lead := range r.Leads {
		leads = append(leads, []span{cyan.of(lead.Subject), plain.of(lead.Title)})
	}
	p.block("Ask `reldex which` about", leads)
	if r.NotSearched != "" {
		p.line(yellow.of("No evidence."), faint.of(" ", r.NotSearched))
	}
	p.Gaps(r.Gaps)
}

func (p *Printer) hit(hit query.Hit, streams []index.StreamSize) {
	name := render.Name(hit.Ref)
	if hit.Repo == "" {
		name = cmp.Or(hit.Subject, "(no id)")
	}
	p.line(append([]span{cyan.of(name, "  ")}, highlighted(hit.Marked, plain)...)...)
	if len(hit.Excerpt) > 0 {
		p.line(append([]span{plain.of("  ")}, highlighted(hit.Excerpt, faint)...)...)
	}
	if hit.Note != nil {
		p.releaseNote(*hit.Note, hit.Title)
	}
	isOpenIssue := hit.Note != nil && hit.Note.KnownIssue && len(hit.Streams) == 0
	if isOpenIssue {
		p.line(yellow.of("  no evidence of a fix"))
		return
	}
	p.line(landings(hit.Streams, streams)...)
	if hit.In != nil {
		p.line(append([]span{plain.of("  ")}, reply(&query.Answer{In: hit.In})...)...)
	}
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
