package fact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reldex/reldex/index/release"
)

// URL returns the address at which Red Hat publishes the notes of the note's stream.
func (n Note) URL() string {
	stream := release.StreamOf(n.Release).String()
	return "https://docs.redhat.com/en/documentation/openshift_container_platform/" + stream +
		"/html/release_notes/ocp-" + strings.ReplaceAll(stream, ".", "-") + "-release-notes"
}

// Summary returns the note's first sentence, on one line and without its "Previously".
func (n Note) Summary() string {
	sentence := strings.Join(strings.Fields(firstSentence(n.Text)), " ")
	for _, opening := range []string{"Previously, ", "Before this update, ", "Before this release, ", "Currently, "} {
		if rest, opens := strings.CutPrefix(sentence, opening); opens {
			return capitalized(rest)
		}
	}
	return sentence
}

// capitalized starts a sentence with a capital, unless its first word may be an identifier.
func capitalized(sentence string) string {
	word, _, _ := strings.Cut(sentence, " ")
	if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz,") != "" {
		return sentence
	}
	return strings.ToUpper(word[:1]) + sentence[1:]
}

// Workaround returns the end of a known issue's text, from the first sentence that
// tells what to do about it, or that nothing can be done. It may be empty.
func (n Note) Workaround() string {
	for rest := n.Text; n.Known && rest != ""; {
		sentence := firstSentence(rest)
		for _, cue := range []string{"workaround", "work around", "to resolve this", "to avoid this", "to mitigate", "to fix this"} {
			if strings.Contains(strings.ToLower(sentence), cue) {
				return strings.TrimSpace(rest)
			}
		}
		rest = rest[len(sentence):]
	}
	return ""
}

// firstSentence returns the start of a text, up to a blank line or to a full stop
// that no small letter follows. It is empty only if the text is.
func firstSentence(text string) string {
	for i := 1; i < len(text)-2; i++ {
		next, _ := utf8.DecodeRuneInString(text[i+2:])
		isFullStop := text[i] == '.' && unicode.IsSpace(rune(text[i+1])) && !unicode.IsLower(next)
		if isFullStop {
			return text[:i+1]
		}
		if strings.HasPrefix(text[i:], "\n\n") {
			return text[:i]
		}
	}
	return text
}
