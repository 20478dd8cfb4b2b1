package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/reldex/reldex/query"
)

// A LossReport is what an upgrade would lose, in the words and the order that every form of it has.
type LossReport struct {
	*query.Losses
	Lost     int // the fixes that are known to be lost
	Headline string
	Lists    []LossList // those that are not empty
}

// A LossList is one kind of loss.
type LossList struct {
	Heading string
	Known   bool // its entries count as lost
	Entries []LossEntry
	Routine int // how many robots' updates are left out
}

// A LossEntry is a loss with the words for it.
type LossEntry struct {
	query.Loss
	Name    string // see [Name]
	Arrival string // such as "arrives in 4.17.40"; it may be empty
}

// LossesOf words the answer of [query.Missing].
func LossesOf(l *query.Losses) LossReport {
	r := LossReport{Losses: l, Lost: len(l.Fixes) + len(l.Reverted)}
	r.Headline = fmt.Sprintf("%s to %s: %s would be lost", l.From, l.To, english.Plural(r.Lost, "known fix", ""))
	if l.Reversed {
		r.Headline += ". " + strings.TrimSuffix(query.Reversal(l.From, l.To), ".")
	}
	r.add("Fixes that "+l.To+" lacks", true, l.Fixes)
	r.add("Reverted in "+l.To, true, l.Reverted)
	r.add("Not known to be lost: "+l.To+" has a part, or may have them in another form", false, l.Uncertain)
	r.add("With no known counterpart, and perhaps meant for the branch of "+l.From+" alone", false, l.Unmatched)
	r.add("Housekeeping that "+l.To+" lacks", false, l.Housekeeping)
	return r
}

func (r *LossReport) add(heading string, known bool, losses []query.Loss) {
	list := LossList{Heading: heading, Known: known}
	for _, loss := range losses {
		entry := LossEntry{Loss: loss, Name: Name(loss.Ref)}
		switch {
		case loss.Routine && len(loss.Issues) == 0 && !known:
			list.Routine++
			continue
		case loss.ArrivesIn != "":
			entry.Arrival = "arrives in " + loss.ArrivesIn
		case known:
			entry.Arrival = "in no later release yet"
		}
		if loss.Status == query.Partial && loss.Note == "" {
			entry.Note = "it has a part"
		}
		list.Entries = append(list.Entries, entry)
	}
	if len(losses) > 0 {
		r.Lists = append(r.Lists, list)
	}
}

// LeftOut says how many routine updates the list leaves out, or is empty.
func (l LossList) LeftOut() string {
	if l.Routine == 0 {
		return ""
	}
	return english.Plural(l.Routine, "routine update", "") + ", listed only in JSON"
}

// NotComparedHeading stands above the repositories that were not compared.
func (r LossReport) NotComparedHeading() string {
	return "Not compared, as " + r.To + " has no image from them"
}

// Name returns a change's name as people write it, and as [query.Which] takes it:
// ORG/REPO#12, or ORG/REPO@COMMIT.
func Name(ref query.Ref) string { return ref.Name() }

// Markdown writes the report as a document.
func (r LossReport) Markdown(w io.Writer, links Links) error {
	lines := []string{"# " + r.Headline}
	section := func(heading string, items []string) {
		if len(items) > 0 {
			lines = append(lines, "", "## "+heading, "", "* "+strings.Join(items, "\n* "))
		}
	}
	for _, list := range r.Lists {
		var items []string
		for _, e := range list.Entries {
			items = append(items, e.markdown(links))
		}
		if list.Routine > 0 {
			items = append(items, list.LeftOut())
		}
		section(list.Heading, items)
	}
	section(r.NotComparedHeading(), r.NotCompared)
	section("Gaps", append(Gaps(r.Gaps), Remedies(r.Gaps)...))
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func (e LossEntry) markdown(links Links) string {
	text := fmt.Sprintf("[%s](%s): ", asText().Replace(e.Name), e.URL())
	for _, piece := range links.Title(e.Title) {
		if piece.URL == "" {
			text += asText().Replace(piece.Text)
		} else {
			text += fmt.Sprintf("[%s](%s)", piece.Text, piece.URL)
		}
	}
	if remarks := slices.DeleteFunc([]string{e.Arrival, e.Note}, func(s string) bool { return s == "" }); len(remarks) > 0 {
		text += " (" + strings.Join(remarks, "; ") + ")"
	}
	return text
}

// asText keeps a title from being read as Markdown or HTML.
var asText = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "&", "&amp;", "<", "&lt;", ">", "&gt;")
})

// HTML writes the report as one page, with no script and nothing to fetch.
func (r LossReport) HTML(w io.Writer, links Links) error {
	return documents().ExecuteTemplate(w, "losses.html", struct {
		LossReport
		Links Links
	}{r, links})
}
