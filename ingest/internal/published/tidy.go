package published

import (
	"strings"
	"unicode/utf8"
)

// tidy undoes what editors and mail do to oc's Markdown: it gives each item its
// "* " and one line, and drops a note that was added below the changelog.
func tidy(text string) string {
	lines := strings.Split(text, "\n")
	restoreBullets(lines)
	return strings.Join(withoutClosingNote(unwrap(lines)), "\n")
}

// restoreBullets rewrites the kind of bullet that the first item has. A line that
// begins with another kind is the rest of a wrapped title.
func restoreBullets(lines []string) {
	kind := ""
	for i, line := range lines {
		m := patterns.bullet.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		if kind == "" {
			kind = m[1]
		}
		if m[1] == kind {
			lines[i] = "* " + line[len(m[0]):]
		}
	}
}

// continues reports whether a line is the rest of the line above it.
func continues(above, line string) bool {
	above, line = strings.TrimSpace(above), strings.TrimSpace(line)
	return above != "" && line != "" && !patterns.blockStart.MatchString(line)
}

// unwrap joins each wrapped line to its beginning, with a space between them unless
// the break was within a word.
func unwrap(lines []string) (joined []string) {
	midWord := breaksMidWord(lines)
	var whole strings.Builder
	link := "" // set while whole stops in the middle of an address or a digest
	for i, line := range lines {
		switch {
		case i == 0:
		case !continues(lines[i-1], line), link == "" && endsInClosingLink(whole.String()):
			joined = append(joined, whole.String())
			whole.Reset()
			link = ""
		case midWord:
		case link != "", patterns.hyphenated.MatchString(lines[i-1]):
			line = strings.TrimLeft(line, " \t")
		default:
			line = strings.TrimLeft(line, " \t")
			if !strings.HasSuffix(lines[i-1], " ") {
				whole.WriteByte(' ')
			}
		}
		whole.WriteString(line)
		link = unfinishedLink(link + line)
	}
	return append(joined, whole.String())
}

// unfinishedLink returns the "](" or "`sha" of an address or a digest that a line
// stops in the middle of, or "". Neither can hold a space.
func unfinishedLink(line string) string {
	m := patterns.unfinished.FindStringSubmatch(line[strings.LastIndexByte(line, ' ')+1:])
	if m == nil {
		return ""
	}
	return m[1] + m[2]
}

// breaksMidWord reports whether lines were broken at a fixed column, as a terminal
// does it, rather than between words.
func breaksMidWord(lines []string) bool {
	width := 0
	for _, line := range lines {
		width = max(width, utf8.RuneCountInString(line))
	}
	breaksLink := false
	for i := 1; i < len(lines); i++ {
		if !continues(lines[i-1], lines[i]) {
			continue
		}
		if len(lines[i-1]) < width {
			return false
		}
		breaksLink = breaksLink || unfinishedLink(lines[i-1]) != ""
	}
	return breaksLink
}

// endsInClosingLink reports whether a line is the last of a repository's section.
func endsInClosingLink(line string) bool {
	const longest = 1024
	return len(line) < longest && isClosingLine(strings.TrimSpace(line))
}

func isClosingLine(line string) bool {
	return line != "" && patterns.closing.FindString(line) == line
}

// withoutClosingNote drops what follows the items of the last section, unless
// that holds a part of a changelog.
func withoutClosingNote(lines []string) []string {
	heading := len(lines) - 1
	for heading >= 0 && !strings.HasPrefix(lines[heading], "### ") {
		heading--
	}
	for i := heading + 2; heading >= 0 && i < len(lines); i++ {
		above, line := strings.TrimSpace(lines[i-1]), strings.TrimSpace(lines[i])
		isProse := above == "" && patterns.prose.MatchString(line)
		if !isProse && !isClosingLine(above) {
			continue
		}
		if patterns.changelogPart.MatchString(strings.Join(lines[i:], "\n")) {
			break
		}
		return append(lines[:i], "")
	}
	return lines
}
