package notes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
)

const anID = `(?:[A-Z][A-Z0-9]+-|OCPBUGS#|BZ ?# ?)\d+`

var (
	// An item's own ids end a line in brackets, or have a line to themselves. Others are only mentioned.
	ownIDs = regexp.MustCompile(`(?:^` + anID + `|(?:(?:,? and |,? ?)\( ?` + anID + `(?:(?:,? and |[,;]? ?)` + anID + `)* ?\))+)\.?$`)
	oneID  = regexp.MustCompile(anID)
)

// An item is one entry of a list, with the paragraphs and lists that belong to it.
type item struct {
	known bool
	area  string
	lines []string
	bugs  []string
	// hasList is set from a line that ends in a colon, until the item's ids come.
	hasList bool
}

// add adds a line. Before a list's first item there is none to add to.
func (it *item) add(line string) {
	if it == nil {
		return
	}
	if ids := idsEnding(line); ids != "" {
		for _, id := range oneID.FindAllString(ids, -1) {
			it.addBug(id)
		}
		line, it.hasList = strings.TrimSuffix(line, ids), false
	}
	it.lines = append(it.lines, line)
	it.hasList = it.hasList || strings.HasSuffix(line, ":")
}

// idsEnding returns the end of a line that holds an item's own ids, or "".
func idsEnding(line string) string {
	const room = 300
	tail := line[max(0, len(line)-room):]
	return ownIDs.FindString(tail)
}

func (it *item) addBug(id string) {
	id = strings.Replace(id, "OCPBUGS#", "OCPBUGS-", 1)
	switch {
	case strings.HasPrefix(id, "BZ"):
		id = strings.TrimLeft(id, "BZ# ")
	case strings.Contains(id, "CPBUGS-"): // a letter too many or too few is a common slip
		_, number, _ := strings.Cut(id, "-")
		id = "OCPBUGS-" + number
	}
	if index.KindOfID(id).IsID() && !slices.Contains(it.bugs, id) {
		it.bugs = append(it.bugs, id)
	}
}

// takesListItem reports whether a line that starts with a bullet belongs to a list
// within the item. The plain text does not indent those.
func (it *item) takesListItem(line string) bool {
	if it == nil || !it.hasList {
		return false
	}
	opensAnother := strings.HasPrefix(line, "* Previously") || strings.HasPrefix(line, "* Before this")
	hasOtherIDs := len(it.bugs) > 0 && idsEnding(line) != ""
	return !opensAnother && !hasOtherIDs
}

func (it *item) note(release string) fact.Note {
	kept := slices.CompactFunc(it.lines, func(a, b string) bool { return a == "" && b == "" })
	kept = slices.DeleteFunc(kept, func(line string) bool { return line == "----" })
	return fact.Note{Release: release, Known: it.known, Bugs: it.bugs, Area: it.area, Text: strings.TrimSpace(strings.Join(kept, "\n"))}
}
