package message

import (
	"slices"
	"strconv"
	"strings"
)

// Topic reduces a title to the words that its backports share: it drops tags,
// ids other than CVEs, numbers of pull requests and talk of backporting.
func (known Projects) Topic(title string) []string {
	title = blankTags(title, len(title))
	issues := slices.DeleteFunc(known.Issues(title), func(issue Issue) bool { return IsCVE(issue.ID) })
	words := wordsBefore(title, issues, len(title))
	numbers := numbersAfter(title, "#")
	topic := words[:0]
	for i, word := range words {
		n, _ := strconv.Atoi(word)
		isStream := isVersion(word) && (len(topic) == 0 || hasAnyPrefix(word, "4.", "5.") && strings.Count(word, ".") == 1 &&
			(i == len(words)-1 || oneOf(" release openshift ocp backport ", words[i-1])))
		if !isStream && !slices.Contains(numbers, n) &&
			!oneOf(" bug bugs jira no nojira issue release backport backports backporting bp cherry pick cherrypick manual automated of to for the a ", word) {
			topic = append(topic, word)
		}
	}
	return topic
}

// PickedFrom returns the pull requests that a change says it is a backport of.
// It is sure of them if the branch has the name that the robots give.
func (h Heading) PickedFrom() (prs []int, sure bool) {
	if rest, ok := strings.CutPrefix(h.Head, "cherry-pick-"); ok {
		number, _, isRobots := strings.Cut(rest, "-to-")
		if pr, err := strconv.Atoi(number); err == nil && isRobots {
			return []int{pr}, true
		}
	}
	prs = numbersAfter(h.Title, "(#")
	if words := Words(h.Head); anyOf(pickWords, words) {
		prs = append(prs, numbersAmong(words)...)
	}
	for line := range strings.Lines(h.Title + "\n" + h.Body[:min(len(h.Body), 400)]) {
		if strings.ContainsAny(line, "#/") && anyOf(pickWords, Words(line)) {
			prs = append(append(prs, numbersAfter(line, "#")...), numbersAfter(line, "/pull/")...)
		}
	}
	return prs, false
}

const pickWords = " backport backports backporting bp cherry cherrypick cp pick "

// Revert is what the heading of a change says about undoing another.
type Revert struct {
	Titled  bool   // the title says that undoing is what the change does
	Partial bool   // and that it undoes a part
	Quoted  string // the title of what it undoes, if it gives one
	ByName  []int  // pull requests that the merged branch names
	ByTitle []int  // pull requests that the title names
}

// Revert reads a heading for signs of a revert.
func (known Projects) Revert(h Heading) (r Revert) {
	at := strings.Index(strings.Map(lowerASCII, h.Title), "revert")
	if at >= 0 && at+len("revert") <= len(h.Title) {
		before := wordsBefore(blankTags(h.Title, at), known.Issues(h.Title), at)
		r.Partial = anyOf(" partial partially ", before)
		r.Titled = (at == 0 || !isLetter(h.Title[at-1])) && (leads(before) || r.Partial || strings.HasSuffix(h.Title[:at], ": "))
	}
	if r.Titled {
		rest := strings.TrimLeftFunc(h.Title[at:], func(r rune) bool { return r < 0x80 && isLetter(byte(r)) })
		own, quoted, isQuoted := strings.Cut(rest, `"`)
		if r.Quoted = rest; isQuoted {
			r.Quoted = quoted
		}
		r.ByTitle = append(numbersAfter(own, "#"), numbersAfter(own, "/pull/")...)
		if words := Words(own); len(r.ByTitle) == 0 && anyOf(" pr request ", words) {
			r.ByTitle = numbersAmong(words)
		}
		if len(r.ByTitle) == 0 && strings.HasPrefix(quoted, "Merge pull request #") {
			r.ByTitle = numbersAfter(quoted, "#")
		}
	}
	words := slices.DeleteFunc(Words(h.Head), func(word string) bool { return word == "pr" })
	if len(words) > 1 && words[0] == "revert" && (r.Titled || len(words) > 2) {
		r.ByName = numbersAmong(words[1:2])
	}
	return r
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// RevertedCommits returns the hashes in a message's "This reverts commit" lines.
func RevertedCommits(message string) []string { return hashesAfter(message, "This reverts commit") }

// PickedCommits returns the hashes in a message's "cherry picked from" lines.
func PickedCommits(message string) []string {
	return hashesAfter(message, "(cherry picked from commit")
}

func hashesAfter(text, lead string) (hashes []string) {
	for {
		_, rest, found := strings.Cut(text, lead)
		if text = strings.TrimSpace(rest); !found {
			return hashes
		}
		if len(text) >= 40 {
			hashes = append(hashes, text[:40])
		}
	}
}

// numbersAfter returns each number that follows lead, but not one as in
// "other/repo#12", which is another repository's.
func numbersAfter(text, lead string) (numbers []int) {
	for {
		before, rest, found := strings.Cut(text, lead)
		if !found {
			return numbers
		}
		text = strings.TrimLeft(rest, "0123456789")
		foreign := lead == "#" && strings.Contains(before[strings.LastIndexByte(before, ' ')+1:], "/")
		if n, err := strconv.Atoi(rest[:len(rest)-len(text)]); err == nil && n > 0 && !foreign {
			numbers = append(numbers, n)
		}
	}
}

func numbersAmong(words []string) (numbers []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(strings.TrimPrefix(word, "pr")); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
