// Package notes reads OpenShift's release notes, as plain text or as the AsciiDoc that
// the text is made from. People write them, so it trusts no one heading, and leaves
// out what it cannot place: a bug under the wrong release would be a wrong answer.
package notes

import (
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/reldex/reldex/index/fact"
)

var (
	headingLine = regexp.MustCompile(`^(#{1,6}) +(\S.*)$`)
	// The heading of a release starts with an erratum, even one that has no number yet, or names the product at a version.
	releaseHeading = regexp.MustCompile(`^RH[A-Z]A[-: ]|Container Platform,? (?:release |version )?(?:\d+\.\d+|\{[\w-]+\})\.\d+ .*(?i:fix|update|advisory)`)
	erratumID      = regexp.MustCompile(`RH[SBE]A-\d{4}:\d+`)
	version        = regexp.MustCompile(`\b\d+\.\d+\.\d+\b`)
	// A release's text repeats its version in these two places.
	versionInText = regexp.MustCompile(`(?:oc adm release info|Platform release) (\d+\.\d+\.\d+)`)
	fixedHeading  = regexp.MustCompile(`(?i)^(?:notable |other )?(?:bug ?fix(?:es)?|fixed (?:issue|bug)s?|resolved issues?)$`)
	otherHeading  = regexp.MustCompile(`(?i)^(?:updating|upgrading|enhancement|(?:new )?features?$|asynchronous|technology preview|deprecated|removed)`)
)

// Parse reads the plain text of a stream's notes, such as "4.17". It returns the
// releases that it can name, and the headings of those that it cannot. releaseOf
// gives the version that an erratum is known to be of, or "".
func Parse(text, stream string, releaseOf func(erratum string) string) (releases []fact.ReleaseNotes, skipped []string) {
	first := &section{version: stream + ".0"}
	p := &parser{stream: stream, sections: []*section{first}, current: first}
	for line := range lines(text) {
		p.line(strings.TrimRight(withoutEntities(line), " "))
	}
	return settle(p.sections, stream, releaseOf)
}

// lines yields a text's lines, whatever ends them, with plain spaces and none at their ends.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)) {
			if !yield(strings.TrimRight(line, " \t\n")) {
				return
			}
		}
	}
}

// A section is the part of the notes that tells of one release. The first is what
// stands before any release's heading, which is about X.Y.0.
type section struct {
	heading string
	version string   // as the heading has it
	inText  []string // the versions that its text gives it
	erratum string
	issued  time.Time
	items   []*item
}

// A list says what the items under a heading are.
type list int

const (
	otherList list = iota
	fixedList
	knownList
)

type parser struct {
	stream   string
	sections []*section
	current  *section

	list      list
	listLevel int    // of the list's heading
	area      string // the heading below that
	item      *item  // that further lines belong to
	inCode    bool
}

func (p *parser) line(line string) {
	heading := headingLine.FindStringSubmatch(line)
	switch {
	case heading != nil && releaseHeading.MatchString(heading[2]):
		p.startRelease(heading[2]) // even in a block of code, which was then left open
	case strings.HasPrefix(strings.TrimSpace(line), "```"):
		p.inCode = !p.inCode
	case heading != nil && !p.inCode:
		p.startHeading(len(heading[1]), heading[2])
	case p.list == otherList:
		p.current.readIntroduction(line)
	case strings.HasPrefix(line, "* ") && !p.inCode && !p.item.takesListItem(line):
		p.item = &item{known: p.list == knownList, area: p.area}
		p.current.items = append(p.current.items, p.item)
		p.item.add(line[2:])
	default:
		p.item.add(line)
	}
}

func (p *parser) startRelease(heading string) {
	heading = attributeUse.ReplaceAllString(heading, p.stream) // as in "{product-version}.3"
	p.current = &section{heading: heading, version: version.FindString(heading), erratum: erratumID.FindString(heading)}
	p.sections = append(p.sections, p.current)
	p.list, p.item, p.inCode = otherList, nil, false
}

func (p *parser) startHeading(level int, heading string) {
	p.item, p.area = nil, ""
	// Among fixes, any such heading ends them. Elsewhere, one like "OLM v1 known issues" tells of a feature's limits.
	before, _, namesKnown := strings.Cut(strings.ToLower(heading), "known issue")
	mayBeList := before == "" || p.list == fixedList
	isKnown := namesKnown && mayBeList
	switch {
	case fixedHeading.MatchString(heading):
		p.list, p.listLevel = fixedList, level
	case isKnown:
		p.list, p.listLevel = knownList, level
	case level <= p.listLevel || otherHeading.MatchString(heading):
		p.list = otherList
	default:
		p.area = heading
	}
	// What follows is about later releases, even if their headings are not understood.
	if strings.HasPrefix(strings.ToLower(heading), "asynchronous") {
		p.current = &section{heading: heading}
		p.sections = append(p.sections, p.current)
	}
}

func (s *section) readIntroduction(line string) {
	if s.heading == "" {
		return
	}
	if date, isDate := strings.CutPrefix(line, "Issued: "); isDate {
		for _, layout := range []string{"2 January 2006", "January 2, 2006", time.DateOnly} {
			if issued, err := time.Parse(layout, strings.TrimSpace(date)); err == nil {
				s.issued = issued
			}
		}
	}
	if stated := versionInText.FindStringSubmatch(line); stated != nil {
		s.inText = append(s.inText, stated[1])
	}
}
