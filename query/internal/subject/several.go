package subject

import (
	"slices"
	"strings"
	"unicode"

	"github.com/reldex/reldex/index"
)

// allIn lists the distinct things in a text that can only be meant as subjects.
// A bare number or hash may be a scanner's own, so it counts only in a list with
// nothing but subjects in it.
func allIn(text string) (named []string) {
	var bare []string
	onlySubjects, rest := true, text
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || isSeparator(r) }) {
		word := plain(field)
		s, isSubject := read(word)
		switch {
		case isMistyped(word):
			named = append(named, word)
		case !isSubject, s.IsRPM(), s.Kind == Erratum && strings.Contains(strings.ToUpper(text), "CVE-"): // a scanner prints these beside a CVE
			onlySubjects = false
		case isHex(strings.ToLower(word)):
			bare = append(bare, s.ID)
		case s.Kind != Issue:
			named, rest = append(named, s.String()), strings.Replace(rest, field, "", 1)
		}
	}
	// In text as it was typed, a package's name (openssl-3) is no key.
	for _, issue := range index.FindIssues(rest) {
		if !isPartOfName(rest, issue) {
			named = append(named, issue.ID)
		}
	}
	if onlySubjects {
		named = append(named, bare...)
	}
	slices.Sort(named)
	return slices.Compact(named)
}

// isMistyped reports whether a word begins as a CVE or a bug's id does, but is none.
func isMistyped(word string) bool {
	project, number, _ := strings.Cut(strings.ToUpper(word), "-")
	beginsAsID := slices.Contains([]string{"CVE", "OCPBUGS"}, project) && strings.IndexAny(number, digits) == 0
	return beginsAsID && len(index.FindIssues(word)) == 0
}

// isPartOfName reports whether what looks like a Jira key is a piece of something
// longer, such as an advisory's id (RLSA-2024:1234, DSA-5678-1).
func isPartOfName(text string, issue index.Issue) bool {
	if isCVE(issue.ID) || isBug(issue.ID) {
		return false
	}
	before, after := text[:issue.Start], text[issue.End:]
	serial, hasColon := strings.CutPrefix(after, ":")
	hasSerial := hasColon && strings.IndexAny(serial, digits) == 0
	return hasSerial || strings.HasSuffix(before, "-") || strings.HasPrefix(after, "-")
}
