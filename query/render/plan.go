package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// PlanOptions are the settings of [PlanOf].
type PlanOptions struct {
	Complete bool // append every list in full
	Links    Links
}

// A PlanReport is an upgrade's plan in the words and the order that every form of it has.
type PlanReport struct {
	*query.Upgrade
	Headline string
	Route    []PlanStop    // to draw; empty if there are no hops
	Summary  []PlanLine    // half a page
	Sections []PlanSection // those that have something to say

	links    Links
	complete bool
	appendix []PlanSection
}

// A PlanStop is a release on the route.
type PlanStop struct {
	Version string
	// Risks says what is known of the hop that leads here. It is empty for the first stop.
	Risks string
	Alarm bool // that hop has a risk which may apply, or its risks are not known
}

// A PlanLine is one line of the summary.
type PlanLine struct {
	Label, Text string
	Alarm       bool
}

// A PlanSection has a heading, and then any of its other parts in their order.
type PlanSection struct {
	Heading    string
	Paragraphs []string
	Table      [][]string // its first row is the header
	Items      []PlanItem
	More       string // says what is left out
}

// A PlanItem is an entry of a list. Any of its parts may be empty.
type PlanItem struct {
	Name, URL string
	Text      string
	Remark    string
	Code      string // a query to run
	// ShowURL is set if a form without links, such as paper, must spell the URL out.
	ShowURL bool
}

// shortList is how many entries of a list stand in the document's body.
const shortList = 15

// PlanOf words the answer of [query.Plan].
func PlanOf(u *query.Upgrade, o PlanOptions) PlanReport {
	r := PlanReport{Upgrade: u, links: o.Links, complete: o.Complete}
	switch {
	case u.NoRoute != nil:
		r.addNoRoute()
	case len(u.Hops) == 0:
		r.Headline = "Nothing to do: the cluster is at " + u.From
		r.line("Why", u.Why, false)
	default:
		r.Headline = fmt.Sprintf("Upgrade plan: %s to %s", u.From, u.To)
		r.addRoute()
		r.addContents()
	}
	for _, note := range u.Notes {
		r.line("Note", note, false)
	}
	r.addGaps()
	r.Sections = append(r.Sections, r.appendix...)
	return r
}

func (r *PlanReport) line(label, text string, alarm bool) {
	if text != "" {
		r.Summary = append(r.Summary, PlanLine{label, document.Printable(text), alarm})
	}
}

func (r *PlanReport) section(s PlanSection) {
	if len(s.Paragraphs)+len(s.Table)+len(s.Items) > 0 {
		r.Sections = append(r.Sections, s)
	}
}

// shortSection adds a section with the start of its table or list. A complete report has all in its appendix.
func (r *PlanReport) shortSection(s PlanSection) {
	rows := max(0, len(s.Table)-1)
	leftOut := max(rows, len(s.Items)) - shortList
	if leftOut <= 0 {
		r.section(s)
		return
	}
	s.More = "And " + humanize.Comma(int64(leftOut)) + " more: " + r.appendAll(PlanSection{Heading: s.Heading, Table: s.Table, Items: s.Items})
	s.Table, s.Items = s.Table[:min(len(s.Table), shortList+1)], s.Items[:min(len(s.Items), shortList)]
	r.section(s)
}

// appendAll adds a section to a complete report's appendix, and says where to find it.
func (r *PlanReport) appendAll(s PlanSection) string {
	if !r.complete {
		return "--complete lists them."
	}
	s.Heading = "Appendix: " + s.Heading
	r.appendix = append(r.appendix, s)
	return "the appendix lists them."
}

func (r *PlanReport) addGaps() {
	if len(r.Gaps) > 0 {
		r.line("Gaps", "This plan is incomplete: see its gaps, below.", true)
	}
	if len(r.Uncollected) > 0 {
		r.line("Not collected", "The index lacks some facts that a plan can tell: see the end.", false)
	}
	r.gapSection("Gaps", r.Gaps)
	r.gapSection("Not collected", r.Uncollected)
}

func (r *PlanReport) gapSection(heading string, gaps []query.Gap) {
	s := PlanSection{Heading: heading, More: strings.Join(Remedies(gaps), " ")}
	for _, gap := range Gaps(gaps) {
		s.Items = append(s.Items, PlanItem{Text: gap})
	}
	r.section(s)
}

// counted is a number with its noun, such as "1,200 bugs".
func counted(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }
