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
		isPR := slices.ContainsFunc(numbers, func(n int) bool { return strconv.Itoa(n) == word })
		leadsAsVersion := len(topic) == 0 && isVersion(word)
		if !isPR && !leadsAsVersion && !namesStream(words, i) &&
			!topicFiller.has(word) {
			topic = append(topic, word)
		}
	}
	return topic
}

// namesStream reports whether a word is a stream, as in "release 4.17" or at the end of a title.
func namesStream(words []string, i int) bool {
	if !isVersion(words[i]) || !hasAnyPrefix(words[i], "4.", "5.") || strings.Count(words[i], ".") != 1 {
		return false
	}
	return i == 0 || i == len(words)-1 || streamLabels.has(words[i-1])
}

// ListedSubjects returns the subjects that the body of a squash lists.
func ListedSubjects(body string) (subjects []string) {
	for line := range strings.Lines(body) {
		if subject, listed := strings.CutPrefix(line, "* "); listed {
			subjects = append(subjects, strings.TrimSpace(subject))
		}
	}
	return subjects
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
	if words := Words(h.Head); pickWords.hasAny(words) {
		prs = append(prs, numbersAmong(words)...)
	}
	for line := range strings.Lines(h.Title + "\n" + h.Body[:min(len(h.Body), 400)]) {
		if strings.ContainsAny(line, "#/") && pickWords.hasAny(Words(line)) {
			prs = append(append(prs, numbersAfter(line, "#")...), numbersAfter(line, "/pull/")...)
		}
	}
	return prs, false
}

// PicksPart reports whether a title says that its change is a backport of a part.
func PicksPart(title string) bool {
	words := Words(title)
	for i := 1; i < len(words); i++ {
		pair := words[i-1 : i+1]
		if partWords.hasAny(pair) && pickWords.hasAny(pair) {
			return true
		}
	}
	return false
}

// PickedCommits returns the hashes in a message's "cherry picked from" lines.
func PickedCommits(message string) []string {
	return hashesAfter(message, "(cherry picked from commit")
}

// hashesAfter returns the hashes in each list that follows lead, or its plural.
func hashesAfter(text, lead string) (hashes []string) {
	for {
		_, rest, found := strings.Cut(text, lead)
		if !found {
			return hashes
		}
		text = strings.TrimPrefix(rest, "s")
		for {
			text = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, " ,:\r\n"), "and "), " \r\n")
			size := len(text) - len(strings.TrimLeft(text, "0123456789abcdef"))
			isWord := size < len(text) && isAlnum(text[size])
			if size < 7 || size > 40 || isWord {
				break
			}
			hashes, text = append(hashes, text[:size]), text[size:]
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
