package document

import (
	"strings"
	"unicode"
)

// IsControl reports whether a character steers a terminal, or the direction of text.
func IsControl(r rune) bool {
	const firstBidi = '\u061c'
	if r < firstBidi {
		return unicode.IsControl(r)
	}
	return unicode.Is(unicode.Bidi_Control, r)
}

// Printable returns text as one line with no control characters. A tab or a line
// end becomes a space, and any other becomes U+FFFD.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !IsControl(r):
			return r
		case r == '\r':
			return -1
		case r == '\t' || r == '\n':
			return ' '
		}
		return unicode.ReplacementChar
	}, text)
}
