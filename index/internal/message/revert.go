package message

import (
	"slices"
	"strconv"
	"strings"
)

// Revert is what the heading of a change says about undoing another.
type Revert struct {
	Titled  bool   // the title says that undoing is what the change does
	Hinted  bool   // the merged branch has the word in its name
	Partial bool   // the title says that it undoes a part
	Quoted  string // the title of what it undoes, or else the words for it
	ByName  []int  // pull requests that the merged branch names
	ByTitle []int  // pull requests that the title names
}

// Revert reads a heading for signs of a revert.
func (known Projects) Revert(h Heading) (r Revert) {
	if at, end := undoingVerb(h.Title); at >= 0 {
		before := wordsBefore(blankTags(h.Title, at), known.Issues(h.Title), at)
		object := strings.TrimLeftFunc(h.Title[end:], func(r rune) bool { return r < 0x80 && isLetter(byte(r)) })
		r.Titled = verbIsOwn(h.Title[:at], before, object)
		if r.Titled {
			own := r.readObject(object)
			r.Partial = partWords.hasAny(before) || partWords.hasAny(own)
		}
	}
	if indexFold(h.Head, "revert") >= 0 {
		words := slices.DeleteFunc(Words(h.Head), func(word string) bool { return word == "pr" })
		r.Hinted = slices.Contains(words, "revert")
		if len(words) > 1 && words[0] == "revert" {
			r.ByName = numbersAmong(words[1:2])
		}
	}
	return r
}

// verbIsOwn reports whether a title's verb of undoing says what its own change
// does, given the text and the words before the verb, and the text after it.
func verbIsOwn(lead string, before []string, object string) bool {
	switch {
	case lead != "" && isLetter(lead[len(lead)-1]): // as in "unrevert"
		return false
	case leads(before), partWords.hasAny(before), strings.HasSuffix(lead, ": "):
		return true
	case notReverting.hasAny(before):
		return false
	}
	return pointsAtChange(object) || manners.has(before[len(before)-1])
}

// RevertDepth counts the reverts that a title nests. If it is odd the change takes
// something away, and if it is even, as in Revert "Revert "X"", it brings it.
func RevertDepth(title string) (depth int) {
	if indexFold(title, "revert") < 0 {
		return 0
	}
	for _, word := range Words(title) {
		if word == "revert" {
			depth++
		}
	}
	return depth
}

// undoingVerb finds "revert" in a title, or else another word for it. A rollback
// is also a feature, so there it must have an object.
func undoingVerb(title string) (start, end int) {
	for _, verb := range []string{"revert", "back out ", "backout ", "undo ", `rollback "`, `roll back "`, "rollback #", "roll back #", "roll back the "} {
		if at := indexFold(title, verb); at >= 0 {
			return at, at + len(strings.TrimRight(verb, ` "#`))
		}
	}
	return -1, -1
}

// pointsAtChange reports whether what follows a verb is a quotation or a number.
func pointsAtChange(object string) bool {
	for _, lead := range []string{"", "of", "pr"} {
		object = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(object), lead), " ")
	}
	return hasAnyPrefix(object, `"`, "“", "#")
}

// readObject reads what follows the verb, and returns the words that are the
// revert's own, not quoted.
func (r *Revert) readObject(rest string) []string {
	own, quoted := rest, ""
	r.Quoted = strings.TrimLeft(rest, " :-)]")
	if open := strings.IndexAny(rest, `"“`); open >= 0 {
		own, quoted = rest[:open], strings.TrimPrefix(strings.TrimPrefix(rest[open:], `"`), "“")
		// In a title that was cut short, the last mark may open an inner quotation.
		if end := strings.LastIndexAny(quoted, `"”`); end > 0 && quoted[end-1] != ' ' {
			quoted = quoted[:end]
		}
		r.Quoted = quoted
	}
	words := Words(own)
	r.ByTitle = append(numbersAfter(own, "#"), numbersAfter(own, "/pull/")...)
	if len(r.ByTitle) == 0 && slices.ContainsFunc(words, func(word string) bool {
		return pullRequestWords.has(strings.TrimRight(word, "0123456789"))
	}) {
		r.ByTitle = numbersAmong(words)
	}
	if len(r.ByTitle) == 0 && strings.HasPrefix(quoted, "Merge pull request #") {
		r.ByTitle = numbersAfter(quoted, "#")
	}
	return words
}

// Titles returns what Quoted may mean: itself, and each of several quotations.
func (r Revert) Titles() []string {
	several := strings.Split(strings.NewReplacer(`" and "`, "\n", `", "`, "\n", `", and "`, "\n").Replace(r.Quoted), "\n")
	return slices.Compact(append([]string{r.Quoted}, several...))
}

// RevertedCommits returns the hashes, perhaps cut short, in a message's "This
// reverts commit" lines.
func RevertedCommits(message string) []string { return hashesAfter(message, "This reverts commit") }

// RevertedPRs returns the numbers in the lines that GitHub writes for a revert:
// "Reverts ORG/REPO#12".
func RevertedPRs(message string) (prs []int) {
	for _, rest := range strings.Split(message, "\nReverts ")[1:] {
		repo, number, _ := strings.Cut(FirstLine(rest), "#")
		if pr, err := strconv.Atoi(number); err == nil && !strings.Contains(repo, " ") {
			prs = append(prs, pr)
		}
	}
	return prs
}

// RevertedSubject returns the subject that git quotes in the first line of a
// revert. Unlike the hash, it still holds after a rebase or a cherry-pick.
func RevertedSubject(message string) (subject string, ok bool) {
	lead, quoted, ok := strings.Cut(Subject(message), `Revert "`)
	afterLabel := hasAnySuffix(lead, ": ", "] ") && !strings.Contains(lead, `"`)
	isOwn := lead == "" || afterLabel
	if !ok || !isOwn {
		return "", false
	}
	return strings.CutSuffix(quoted, `"`)
}

// Subject returns the first line of a message, less what its copies may differ
// in: a fork's "UPSTREAM: 12:" before it, and a squash's "(#12)" after it.
func Subject(message string) string {
	line := FirstLine(message)
	if rest, ok := strings.CutPrefix(line, "UPSTREAM: "); ok {
		if tag, subject, _ := strings.Cut(rest, ": "); isNumber(tag) || strings.HasPrefix(tag, "<") {
			line = subject
		}
	}
	if at := strings.LastIndex(line, " (#"); at > 0 && isNumber(strings.TrimSuffix(line[at+len(" (#"):], ")")) {
		return line[:at]
	}
	return line
}

// FirstLine returns the first line of a message.
func FirstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return strings.TrimSpace(line)
}
