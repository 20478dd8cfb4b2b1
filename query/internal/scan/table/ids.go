package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/query/internal/scan"
)

var (
	// anyID fits the ids of any database, such as CVE-2024-45338, RHSA-2025:3301 and ALAS2-2024-2500.
	anyID = regexp.MustCompile(`(?i)\b(GHSA(-\w{4}){3}|[A-Z]{2,}\d*(-[A-Z][A-Z0-9]*)*-\d+([-:][0-9A-Z]+)*)\b`)
	// mistypedID fits what is left of "CVE 2024 45338", "CVE-2024-" or "CVE-2024-45337/45338" once the ids are taken out.
	mistypedID = regexp.MustCompile(`(?i)\b(CVE|GHSA|RHSA)[-_ ]*\d|\b\d{4}-\d{4,}|^(and|[& -])*\d{4,}\b`)
)

// plainHyphens undoes what a word processor does to an id.
var plainHyphens = strings.NewReplacer("‐", "-", "‑", "-", "‒", "-", "–", "-", "—", "-", "−", "-").Replace

// idsIn returns the ids in a cell of the column of ids, each once.
func idsIn(cell string) (ids []string) {
	found := anyID.FindAllString(strings.ToUpper(plainHyphens(cell)), -1)
	hasKnown := slices.ContainsFunc(found, startsWithID)
	seen := map[string]bool{} // a link has its id twice
	for _, id := range found {
		isOnlyAWord := hasKnown && !startsWithID(id) && strings.Count(id, "-") < 2 // such as HTTP-2
		if !isOnlyAWord && !seen[id] {
			seen[id], ids = true, append(ids, id)
		}
	}
	return ids
}

// marks stand around an id in a list or in Markdown, as in "- **CVE-2024-45338**".
const marks = "-*•`\"' "

func startsWithID(cell string) bool {
	return scan.LeadingID(strings.TrimLeft(plainHyphens(cell), marks)) != ""
}

func mentionsID(text string) bool { return scan.KnownID.MatchString(plainHyphens(text)) }

// besideIDs returns what a cell has other than ids and the signs between them.
func besideIDs(cell string) string {
	return strings.Trim(anyID.ReplaceAllString(plainHyphens(cell), ""), marks+",;/|\t\r\n")
}

// isOnlyIDs tells a cell of ids from a title that starts with one.
func isOnlyIDs(cell string) bool { return startsWithID(cell) && besideIDs(cell) == "" }
