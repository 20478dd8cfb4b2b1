package published

import (
	"fmt"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// readRanges reads the repositories' sections, which end the document.
func (d *document) readRanges(text string) error {
	for in := newLines(text); in.rest != ""; {
		r, err := readRange(in)
		if err != nil {
			return err
		}
		d.Ranges = append(d.Ranges, r)
	}
	return nil
}

// readRange reads one section, from its heading to its closing line.
func readRange(in *lines) (r release.Range, err error) {
	heading := in.heading()
	if strings.HasPrefix(heading, "### Gaps") {
		return r, errGaps
	}
	m := patterns.heading.FindStringSubmatch(heading)
	if m == nil {
		return r, unexpected(heading, in.rest == "")
	}
	r.Images, r.Source = imageNames(m[1]+m[3]), m[2]
	for in.rest != "" {
		line := in.item(r.Source)
		if m := patterns.closing.FindStringSubmatch(line); m != nil && m[0] == line {
			if m[1] == "" {
				r.Source, r.From, r.To = m[2], m[3], m[4]
				if in.rest == "" && len(r.To) < len(r.From) {
					return r, unexpected(line, true)
				}
				return r, nil
			}
			return r, setEnds(&r, m[1])
		}
		if m := patterns.elided.FindStringSubmatch(line); m != nil && m[0] == line {
			r.Elided = number(m[1])
			continue
		}
		entry, ok := parseEntry(line)
		if !ok {
			return r, unexpected(line, in.rest == "")
		}
		r.Entries = append(r.Entries, entry)
	}
	return r, fmt.Errorf(`%w: the section of %s lacks its closing line, "Full changelog"`, errCutOff, r.Images[0])
}

// setEnds takes a range's repository and commits from its "Full changelog" link.
func setEnds(r *release.Range, compareURL string) error {
	m := patterns.compare.FindStringSubmatch(compareURL)
	if m == nil {
		return unexpected(compareURL, false)
	}
	r.Source, r.From, r.To = m[1], m[2], m[3]
	return nil
}

// parseEntry reads "* IDS: TITLE LINK" from both ends, so that the title may hold anything.
func parseEntry(line string) (entry index.Entry, ok bool) {
	space := strings.LastIndexByte(line, ' ')
	end := patterns.entryEnd.FindStringSubmatch(line[space+1:])
	if end == nil || !strings.HasPrefix(line, "* ") {
		return entry, false
	}
	issues, title := cutIssues(line[len("* ") : space+1])
	return index.Entry{Issues: issues, Title: plainTitle(strings.TrimSuffix(title, " ")), PR: number(end[1])}, true
}

// cutIssues splits off the links to issues that lead an entry, if there are any.
func cutIssues(text string) (issues []string, title string) {
	for rest := text; ; {
		m := patterns.issue.FindStringSubmatch(rest)
		if m == nil || m[1] != m[2] {
			return nil, text
		}
		issues, rest = append(issues, m[1]), rest[len(m[0]):]
		if m[3] == ":" {
			return issues, rest
		}
	}
}
