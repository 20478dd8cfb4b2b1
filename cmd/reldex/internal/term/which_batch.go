package term

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/render"
)

// A Batch prints answers as they come. What they have in common, their gaps and
// what they cannot know, comes once, at the end.
type Batch struct {
	p       *Printer
	streams []index.StreamSize
	all     bool

	printed int
	totals  map[string]int // by the short word for an answer
	caveats []string
	gaps    []query.Gap
}

// Batch starts a batch of answers from an index with some streams. If all is
// set, an answer for one release shows the other streams too.
func (p *Printer) Batch(streams []index.StreamSize, all bool) *Batch {
	return &Batch{p: p, streams: streams, all: all, totals: map[string]int{}}
}

// Add prints an answer.
func (b *Batch) Add(a *query.Answer) {
	if b.printed > 0 {
		b.p.line()
	}
	b.printed++
	b.p.answer(a, b.streams, b.all)
	switch {
	case a.In != nil:
		short, _ := render.Reply(a)
		b.totals[short]++
	case a.NotSearched != "":
		b.totals["no evidence"]++
	default:
		b.totals["found"]++
	}
	for _, caveat := range []string{a.NotSearched, a.Caveat} {
		if caveat != "" && !slices.Contains(b.caveats, caveat) && len(b.caveats) < maxEvidence {
			b.caveats = append(b.caveats, caveat)
		}
	}
	for _, gap := range a.Gaps {
		if !slices.ContainsFunc(b.gaps, func(old query.Gap) bool { return old.Repo == gap.Repo && slices.Equal(old.Releases, gap.Releases) }) {
			b.gaps = append(b.gaps, gap)
		}
	}
}

// Skip counts a subject that could not be asked about.
func (b *Batch) Skip() { b.totals["not understood"]++ }

// End prints what the answers have in common and, if there were several, their totals.
func (b *Batch) End() {
	for _, caveat := range b.caveats {
		b.p.line()
		b.p.line(faint.of(caveat))
	}
	b.p.Gaps(b.gaps)
	subjects := 0
	var totals []string
	for _, word := range []string{"found", "yes", "in part", "reverted", "no", "no evidence", "disputed", "unknown", "not understood"} {
		if n := b.totals[word]; n > 0 {
			subjects, totals = subjects+n, append(totals, humanize.Comma(int64(n))+" "+word)
		}
	}
	if subjects > 1 && b.printed > 0 {
		b.p.line()
		b.p.line(bold.of("Total"), plain.of(" of ", count(subjects, "subject"), ": ", strings.Join(totals, ", ")))
	}
}
