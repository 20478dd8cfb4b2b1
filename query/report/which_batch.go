package report

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// A Batch words answers as they come, and keeps only a row of each. What they have in
// common, their gaps and what they cannot know, comes once, at the end.
type Batch struct {
	WhichOptions

	rows    []doc.Row
	totals  map[verdict]int
	caveats []string
	gaps    []query.Gap
}

var (
	found         = verdict{"found", doc.Plain}
	notUnderstood = verdict{"not understood", doc.Bad}
)

// Add words an answer.
func (b *Batch) Add(a *query.Answer) *doc.Document {
	r, take := reply{found, a.Title}, ""
	switch {
	case a.In != nil:
		r, take = replyTo(a), a.In.Take
	case a.NotSearched != "":
		r = reply{verdict: noEvidence}
	}
	b.count(a.Query, r, take)
	for _, caveat := range []string{a.NotSearched, a.Caveat} {
		if caveat != "" && !slices.Contains(b.caveats, caveat) && len(b.caveats) < briefEvidence {
			b.caveats = append(b.caveats, caveat)
		}
	}
	for _, gap := range a.Gaps {
		isSame := func(old query.Gap) bool {
			return old.Repo == gap.Repo && old.Cause == gap.Cause && slices.Equal(old.Releases, gap.Releases)
		}
		if !slices.ContainsFunc(b.gaps, isSame) {
			b.gaps = append(b.gaps, gap)
		}
	}
	return b.answer(a)
}

// Skip counts a subject that could not be asked about.
func (b *Batch) Skip(subject, why string) { b.count(subject, reply{notUnderstood, why}, "") }

func (b *Batch) count(subject string, r reply, take string) {
	if b.totals == nil {
		b.totals = map[verdict]int{}
	}
	b.totals[r.verdict]++
	b.rows = append(b.rows, doc.Cells(doc.Name.Of(subject), doc.Badge(r.tone, r.short), doc.Text(take), doc.Text(r.words)))
}

// End words what the answers have in common and, if there were several, their totals.
func (b *Batch) End() *doc.Document {
	d := doc.New()
	d.Add(caveats(b.caveats...), Gaps(b.gaps))
	if len(b.rows) > 1 && b.totals[notUnderstood] < len(b.rows) {
		d.Add(doc.Paragraph(b.total()))
	}
	return d
}

// Table words all the answers as one document, with a row for each.
func (b *Batch) Table() *doc.Document {
	d := doc.New(b.total()...)
	d.Add(doc.Table{Columns: []string{"Subject", "Answer", "Take", "Why"}, Rows: b.rows}, caveats(b.caveats...), Gaps(b.gaps))
	return d
}

func (b *Batch) total() doc.Line {
	return doc.Line{doc.Strong("Total"), doc.Text(" of ", counted(len(b.rows), "subject"), ": ", verdictTotals(b.totals))}
}

// verdictTotals words some counts, as in "3 yes, 1 no".
func verdictTotals(totals map[verdict]int) string {
	var parts []string
	for _, v := range []verdict{found, yes, inPart, reverted, no, noEvidence, disputed, unknown, notUnderstood} {
		if n := totals[v]; n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+v.short)
		}
	}
	return strings.Join(parts, ", ")
}
