package published

import "strings"

// lines deals out the lines of the repositories' sections. Where the breaks
// between them are lost, it finds each line's end by what it is expected to be.
type lines struct {
	rest   string // begins with no white space
	joined bool
}

func newLines(text string) *lines {
	text = strings.TrimSpace(text)
	if !breaksLost(text) {
		return &lines{rest: text}
	}
	return &lines{rest: strings.ReplaceAll(text, "\n", " "), joined: true}
}

// breaksLost reports whether lines were joined. It looks for what no title can
// bring about: an item on the first heading's line, or a closing link that ends
// a line which it does not begin.
func breaksLost(text string) bool {
	if heading, _, _ := strings.Cut(text, "\n"); strings.Contains(heading, "* ") {
		return true
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if i := strings.LastIndex(line, "* [Full changelog]("); i > 0 && isClosingLine(line[i:]) {
			return true
		}
	}
	return false
}

// heading returns the next line, which should be a section's heading.
func (l *lines) heading() string {
	if l.joined {
		return l.take(strings.Index(l.rest, "* "))
	}
	return l.take(strings.IndexByte(l.rest, '\n'))
}

// item returns the next line of the section about source, which may be unknown.
func (l *lines) item(source string) string {
	if !l.joined {
		return l.take(strings.IndexByte(l.rest, '\n'))
	}
	if line := patterns.closing.FindString(l.rest); line != "" && l.follows(line, "#") {
		return l.take(len(line))
	}
	if line := patterns.elided.FindString(l.rest); line != "" && l.follows(line, "*") {
		return l.take(len(line))
	}
	// An entry ends with a link into its own repository, right before the next item.
	for end := 0; ; {
		m := patterns.entryBreak.FindStringSubmatchIndex(l.rest[end:])
		if m == nil {
			return l.take(-1)
		}
		repo := l.rest[end+m[4] : end+m[5]]
		end += m[1] - len("* ")
		if source == "" || repo == source {
			return l.take(end)
		}
	}
}

// follows reports whether the next line, if it is line, has mark or nothing after it.
func (l *lines) follows(line, mark string) bool {
	after := strings.TrimSpace(l.rest[len(line):])
	return after == "" || strings.HasPrefix(after, mark)
}

// take returns the next n bytes as a line, or all that are left if n is negative.
func (l *lines) take(n int) string {
	if n < 0 {
		n = len(l.rest)
	}
	line := strings.TrimSpace(l.rest[:n])
	l.rest = strings.TrimSpace(l.rest[n:])
	return line
}
