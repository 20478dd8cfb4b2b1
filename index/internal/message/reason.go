package message

import (
	"regexp"
	"strings"
)

// maxReason is how many characters of a reason are kept.
const maxReason = 240

var (
	// boilerplate is what git and GitHub write into every revert, and the trailers of any commit.
	boilerplate = regexp.MustCompile(`(?m)` +
		`This reverts commit\s+[0-9a-f]+\b(?:,\s+reversing\s+changes\s+made\s+to\s+[0-9a-f]+)?[.,]?` +
		`|^[^"\n]*(?:Revert|Reapply) ".*$|^Reverts \S+#\d+|^Merge pull request #.*$` +
		`|^\(cherry picked from commit \w+\)|^[A-Z]\w*(?:-\w+)+: .*$`)
	revertedInProse = regexp.MustCompile(`(?i)\breverts\s+(?:the\s+(?:fix|change|commit)e?s?\s+(?:from|in|of)\s+)?(?:PR\s*#?|#)(\d+)\b`)
)

// RevertReason returns the words that the author of a revert added to git's, on one line.
// It is empty if there are none.
func RevertReason(message string) string {
	var sentences []string
	for paragraph := range strings.SplitSeq(boilerplate.ReplaceAllString(message, ""), "\n\n") {
		if words := strings.Join(strings.Fields(paragraph), " "); strings.Trim(words, "*-. ") != "" {
			sentences = append(sentences, strings.TrimRight(words, ".:")+".")
		}
	}
	reason := []rune(strings.Join(sentences, " "))
	if len(reason) <= maxReason {
		return string(reason)
	}
	start := string(reason[:maxReason])
	if end := strings.LastIndexByte(start, ' '); end > 0 {
		start = start[:end]
	}
	return start + "…"
}

// PRsRevertedInProse returns the numbers in words such as "this reverts the fix from PR 278".
func PRsRevertedInProse(message string) (prs []int) {
	for _, match := range revertedInProse.FindAllStringSubmatch(message, -1) {
		prs = append(prs, numbersAmong(match[1:])...)
	}
	return prs
}
