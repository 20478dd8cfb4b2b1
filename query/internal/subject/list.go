package subject

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"strings"
	"unicode"
)

const (
	// maxLine is how much of a line is read, in bytes.
	maxLine = 1 << 20
	// maxPreamble is how many lines may stand above a table's header.
	maxPreamble = 20
)

// List reads a list or a table as it arrives, and yields the text of each entry,
// for [Parse]. An entry that is no subject is yielded too, so that its error is seen.
//
// Empty lines, comments and the lines that draw a table are left out. So are a
// table's header, what stands above it and its row of totals; note is told of those.
func List(r io.Reader, note func(line, why string)) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, maxLine)
		lines.Split(new(lineSplitter).split)
		l := list{lines: lines, note: note}
		for _, entry := range l.head() {
			if !yield(entry, nil) {
				return
			}
		}
		for l.next() {
			entry, ok := l.entry()
			if ok && !yield(entry, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield("", err)
		}
	}
}

type list struct {
	lines *bufio.Scanner
	note  func(line, why string)
	line  string
	table table // zero until a header is read
}

// next moves to the next line that says something.
func (l *list) next() bool {
	for l.lines.Scan() {
		l.line = strings.Trim(l.lines.Text(), " \u00a0\ufeff")
		for l.table.endsInsideCell(l.line) && len(l.line) < maxLine && l.lines.Scan() {
			l.line += "\n" + l.lines.Text()
		}
		if strings.ContainsFunc(l.line, isLetterOrDigit) && !isComment(strings.TrimSpace(l.line)) {
			return true
		}
	}
	return false
}

// head reads up to the first subject, and returns the entries so far. Only here
// can a header stand.
func (l *list) head() (entries []string) {
	for len(entries) < maxPreamble && l.next() {
		if isHeader(l.line) {
			for _, above := range entries {
				l.note(above, "it stands above a table")
			}
			l.note(l.line, "it is a table's header")
			l.table, entries = tableOf(l.line), nil
			continue
		}
		entry, ok := l.entry()
		if !ok {
			continue
		}
		entries = append(entries, entry)
		if asksSomething(entry) {
			break
		}
	}
	return entries
}

// entry returns what the line asks about, unless it only belongs to its table.
func (l *list) entry() (text string, ok bool) {
	cell, found := l.table.subjectCell(l.line)
	switch {
	case found && asksSomething(cell):
		return cell, true
	case found && cell == "" && l.table.drawn:
		return "", false // the row above goes on, as a long cell is wrapped
	case isTotals(l.line):
		l.note(l.line, "it is a table's totals")
		return "", false
	case len(l.line) > MaxLength && len(l.line) < maxLine:
		if s, err := parse(l.line); err == nil {
			return s.String(), true
		}
	}
	return strings.TrimSpace(l.line), true
}

// asksSomething reports whether a text is a subject, several, or a mistyped one.
func asksSomething(text string) bool {
	text = plain(text)
	_, isSubject := read(text)
	return isSubject || len(allIn(text)) > 0
}

// isComment tells "# from the scanner" from the bug "#2084450".
func isComment(line string) bool {
	rest, marked := strings.CutPrefix(line, "#")
	return marked && strings.IndexAny(rest, digits) != 0
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// A lineSplitter cuts text at any line end. Of a line that is too long it gives
// the start and drops the rest, where bufio's own would give up on the whole text.
type lineSplitter struct{ dropping bool }

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end >= 0:
		advance, line = end+1, data[:end]
	case len(data) == 0:
		return 0, nil, nil
	case atEOF, len(data) >= maxLine:
		advance, line = len(data), data
	default:
		return 0, nil, nil
	}
	if s.dropping {
		line = line[:0]
	}
	s.dropping = end < 0
	return advance, line, nil
}
