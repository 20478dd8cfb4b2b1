package fulltext

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wrappedWidth is the least width at which a line may have been wrapped.
const wrappedWidth = 50

var (
	bullet = regexp.MustCompile(`^(?:[-*+>#]+|\d+[.)])\s+`)
	// A trailer is a line such as "Signed-off-by: …" or "Fixes: …".
	trailer = regexp.MustCompile(`^[A-Z][\w-]*: `)
	// A sentenceEnd follows no single letter, and no small letter follows it. So "e.g. DNS" and "etc. too" have none.
	sentenceEnd = regexp.MustCompile(`[^\s.]{2}[.!?]+( )[^\p{Ll}]`)
)

// Sentences cuts a text into whole sentences. It joins the lines of a paragraph that was
// wrapped, as a commit's message is. Any other line, such as an item of a list, stands alone.
func Sentences(text string) (all []string) {
	for _, paragraph := range unwrapped(text) {
		start := 0
		for _, end := range sentenceEnd.FindAllStringSubmatchIndex(paragraph, -1) {
			all, start = append(all, paragraph[start:end[2]]), end[3] // the space
		}
		all = append(all, paragraph[start:])
	}
	return all
}

func unwrapped(text string) (paragraphs []string) {
	before := ""
	for line := range strings.Lines(text) {
		line = strings.Join(strings.Fields(line), " ")
		switch {
		case line == "":
		case continuesLine(before, line):
			paragraphs[len(paragraphs)-1] += " " + line
		default:
			paragraphs = append(paragraphs, bullet.ReplaceAllString(line, ""))
		}
		before = line
	}
	return paragraphs
}

func continuesLine(before, line string) bool {
	if before == "" || bullet.MatchString(line) || trailer.MatchString(line) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(line)
	return len(before) >= wrappedWidth || unicode.IsLower(first)
}
