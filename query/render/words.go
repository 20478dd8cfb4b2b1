package render

import (
	"fmt"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
	"github.com/reldex/reldex/query/document"
)

// Piece is a piece of a title. If it is an id, it has a URL.
type Piece struct {
	Text string
	URL  string
}

// Title cuts a title at the ids that stand in it. The pieces are [document.Printable].
func (l Links) Title(title string) (pieces []Piece) {
	title = document.Printable(title)
	at := 0
	for _, issue := range index.FindIssues(title) {
		// An id inside an address is a link already.
		if word := title[strings.LastIndexByte(title[:issue.Start], ' ')+1 : issue.Start]; issue.Start >= at && !strings.Contains(word, "://") {
			pieces = append(pieces, Piece{Text: title[at:issue.Start]}, Piece{title[issue.Start:issue.End], l.URL(issue.ID)})
			at = issue.End
		}
	}
	return append(pieces, Piece{Text: title[at:]})
}

// Remark returns what a complete changelog says of a section's range, or "".
func Remark(s query.Section) string {
	switch s.Direction {
	case index.Backwards:
		return fmt.Sprintf("This range goes backwards: %d changes are dropped", s.Dropped)
	case index.Unrelated:
		return "This range joins unrelated histories: all of the new one is listed"
	}
	return ""
}

// Gap words a gap, less its remedy.
func Gap(g query.Gap) string {
	g.Repo, g.Cause = document.Printable(g.Repo), document.Printable(g.Cause) // a payload's and a server's words
	releases := strings.Join(g.Releases, ", ")
	if n := len(g.Releases); n > 4 {
		releases = fmt.Sprintf("%d releases from %s to %s", n, g.Releases[0], g.Releases[n-1])
	}
	switch {
	case g.Feed != "" && g.Part != "":
		return fmt.Sprintf("the feed %s (%s): %s", g.Feed, document.Printable(g.Part), g.Cause)
	case g.Feed != "":
		return fmt.Sprintf("the feed %s: %s", g.Feed, g.Cause)
	case g.Repo == "" && len(g.Releases) == 0:
		return fmt.Sprintf("%s from %s to %s: %s", strings.Join(g.Images, ", "), g.From, g.To, g.Cause)
	case g.Repo == "":
		return fmt.Sprintf("%s: %s", releases, g.Cause)
	case len(g.Releases) > 0:
		return fmt.Sprintf("%s, for %s: %s", g.Repo, releases, g.Cause)
	}
	return fmt.Sprintf("%s from %s to %s (%s): %s", g.Repo, g.From, g.To, strings.Join(g.Images, ", "), g.Cause)
}

// Remedies returns the distinct remedies of some gaps, as sentences.
func Remedies(gaps []query.Gap) (remedies []string) {
	seen := map[string]bool{}
	for _, g := range gaps {
		if !seen[g.Remedy] {
			seen[g.Remedy], remedies = true, append(remedies, "To fill in: "+g.Remedy+".")
		}
	}
	return remedies
}

// escape keeps a title from starting HTML. Like oc, it leaves all else alone.
func escape(text string) string {
	if !strings.ContainsAny(text, "<>") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "<", "&lt;"), ">", "&gt;")
}
