// Package message reads what people and robots write into commit messages:
// pull requests, issue ids, and signs of backports and reverts. It knows one
// message at a time, and nothing of history.
package message

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Split returns a message's first paragraph as one line, and the text that
// follows it, as git's %s and %b do.
func Split(message string) (subject, body string) {
	for body = message; body != ""; {
		line, rest, _ := strings.Cut(body, "\n")
		line = strings.TrimRight(line, " \t\r")
		switch {
		case line == "" && subject != "":
			return subject, rest
		case subject == "":
			subject = line
		default:
			subject += " " + line
		}
		body = rest
	}
	return subject, ""
}

// Heading is what a commit says of itself as a change.
type Heading struct {
	PR    int    // 0 if it names none
	Title string // the pull request's, or else the subject
	Owner string // of the merged branch
	Head  string // the merged branch
	Body  string // the text after the title
}

// Parse reads the message of a merge, or of a commit that may be a squashed
// pull request.
func Parse(message string, merge bool) Heading {
	subject, body := Split(message)
	if rest, ok := strings.CutPrefix(subject, "Merge pull request #"); ok {
		number, from, _ := strings.Cut(rest, " from ")
		if pr, err := strconv.Atoi(number); err == nil && pr > 0 {
			h := Heading{PR: pr}
			from, _, _ = strings.Cut(from, " ")
			h.Owner, h.Head, _ = strings.Cut(from, "/")
			h.Title, h.Body, _ = strings.Cut(strings.TrimSpace(body), "\n")
			h.Title = cmp.Or(strings.TrimSpace(h.Title), subject)
			return h
		}
	}
	h := Heading{Title: strings.TrimSpace(subject), Body: body}
	// GitHub appends a squash's own number. One inside quotes or text is another's.
	if at := strings.LastIndex(h.Title, "(#"); at >= 0 {
		number, rest, closed := strings.Cut(h.Title[at+2:], ")")
		unquotedInSquash := !merge && !strings.Contains(rest, `"`)
		isOwn := rest == "" || unquotedInSquash
		if pr, err := strconv.Atoi(number); err == nil && pr > 0 && closed && isOwn {
			h.PR, h.Title = pr, strings.TrimSpace(strings.TrimSpace(h.Title[:at])+rest)
		}
	}
	return h
}

// Routine reports whether a change is a robot's, or only follows a dependency.
// A robot that cherry-picks carries a person's work, and does not count.
func (h Heading) Routine(author string) bool {
	who := strings.ToLower(h.Owner)
	if who == "" {
		who, _, _ = strings.Cut(strings.ToLower(author), " <")
	}
	robots := IsRobot(who) && !strings.Contains(who, "cherry") && !strings.Contains(who, "merge")
	title := strings.ToLower(h.Title)
	return robots || hasAnyPrefix(h.Head, "dependabot/", "renovate/", "konflux/", "art-consistency-") ||
		strings.Contains(title, "(deps)") || strings.Contains(title, "consistent with art")
}

// ByRobot reports whether the merged branch is a robot's.
func (h Heading) ByRobot() bool { return IsRobot(h.Owner) }

// IsRobot reports whether a user's name is a robot's.
func IsRobot(name string) bool {
	return hasAnySuffix(strings.ToLower(name), "-bot", "[bot]", " bot", "robot", "konflux")
}

// Words returns the runs of letters and digits in text, in lower case. A dot
// between digits does not end a word.
func Words(text string) []string {
	text = strings.ToLower(text)
	words, start := make([]string, 0, 8), -1
	for i, r := range text {
		inVersion := r == '.' && start >= 0 && isDigit(text[i-1]) && i+1 < len(text) && isDigit(text[i+1])
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || inVersion
		switch {
		case inWord && start < 0:
			start = i
		case !inWord && start >= 0:
			words, start = append(words, text[start:i]), -1
		}
	}
	if start >= 0 {
		words = append(words, text[start:])
	}
	return words
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// indexFold returns the offset in text of an ASCII word in any case, or -1.
// Lowering the text first would move offsets.
func indexFold(text, word string) int {
	for at := 0; at+len(word) <= len(text); at++ {
		if text[at]|0x20 == word[0]|0x20 && strings.EqualFold(text[at:at+len(word)], word) {
			return at
		}
	}
	return -1
}

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isAlnum(b byte) bool  { return isDigit(b) || isLetter(b) }

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// isVersion reports whether a word is like 4.17 or v1.2.3.
func isVersion(word string) bool {
	return strings.Contains(word, ".") && strings.Trim(word, "v0123456789.z") == ""
}
