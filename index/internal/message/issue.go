package message

import (
	"strings"

	"github.com/reldex/reldex/index/internal/ids"
)

// Issue is an id and its place in a text. The id is a Jira key or a CVE in
// upper case, or a Bugzilla number.
type Issue struct {
	ID         string
	Start, End int
}

// IsCVE reports whether an id is a CVE's.
func IsCVE(id string) bool { return ids.KindOf(id) == ids.CVE }

// Projects is a set of Jira project keys. Keys in upper case are always
// recognised; these are recognised in any case, as branch names have them.
type Projects map[string]bool

// Issues finds the ids in a text, in order.
func (known Projects) Issues(text string) (found []Issue) {
	for start := 0; start < len(text); start++ {
		if !isDigit(text[start]) {
			continue
		}
		end := start
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		if issue, ok := known.issueAt(text, start, end, found); ok {
			found = append(found, issue)
		}
		start = end
	}
	return found
}

// goesOn reports whether the text after a number makes it part of a word or a version.
func goesOn(rest string) bool {
	if fraction, dotted := strings.CutPrefix(rest, "."); dotted {
		return fraction != "" && isDigit(fraction[0])
	}
	return rest != "" && isLetter(rest[0])
}

// issueAt reads the id, if any, that ends in the number text[start:end].
func (known Projects) issueAt(text string, start, end int, earlier []Issue) (Issue, bool) {
	number := text[start:end]
	before := strings.TrimRight(text[:start], " #:-_=/")
	gap, at := text[len(before):start], len(before) // gap is empty in bz1234567
	for at > 0 && isAlnum(before[at-1]) {
		at--
	}
	word := before[at:]
	if goesOn(text[end:]) || len(word) > 20 || len(number) > 9 {
		return Issue{}, false
	}
	upper, dash := strings.ToUpper(word), gap == "-" || gap == "_"
	fitsBugzilla := len(number) == 6 || len(number) == 7
	switch {
	case dash && at >= 4 && strings.EqualFold(text[at-4:at-1], "CVE") && IsCVE("CVE-"+word+"-"+number):
		return Issue{"CVE-" + word + "-" + number, at - 4, end}, true
	case number[0] == '0':
		return Issue{}, false
	case upper == "OCPBUGS", upper == "OCPBUG":
		loosely := len(gap) <= 1 && gap != "/" && len(number) >= 3
		return Issue{"OCPBUGS-" + number, at, end}, dash || loosely
	case fitsBugzilla && bugzillaLabels.has(upper):
		// "Closes-Bug:" and "/+bug/" lead Launchpad's numbers, which overlap Bugzilla's.
		lead := strings.ToLower(text[max(0, at-len("partial-")):at])
		return Issue{number, at, end}, !hasAnySuffix(lead, "closes-", "partial-", "related-", "/+")
	case fitsBugzilla && hasAnySuffix(text[:start], "bugzilla.redhat.com/show_bug.cgi?id=", "bugzilla.redhat.com/"),
		fitsBugzilla && continuesList(text[:start], earlier):
		return Issue{number, start, end}, true
	}
	isKey := gap == "-" && word == upper && len(word) >= 2 && isLetter(word[0]) && !notProjects.has(upper)
	isKnown := dash && known[upper] && len(number) >= 2
	return Issue{upper + "-" + number, at, end}, isKey || isKnown
}

// continuesList reports whether a text ends as "Bugs 1000001, " does.
func continuesList(text string, earlier []Issue) bool {
	if len(earlier) == 0 {
		return false
	}
	last := earlier[len(earlier)-1]
	return isNumber(last.ID) && strings.Trim(text[last.End:], " ,&/and") == ""
}

// Learn adds the projects whose keys lead a title.
func (known Projects) Learn(title string) {
	issues := Projects(nil).Issues(title)
	for _, issue := range issues {
		project, _, isKey := strings.Cut(issue.ID, "-")
		if isKey && !IsCVE(issue.ID) && !known[project] && strings.HasPrefix(title[issue.End:], ":") && leads(wordsBefore(title, issues, issue.Start)) {
			known[project] = true
		}
	}
}

// wordsBefore returns the words of text[:end] that belong to no id.
func wordsBefore(text string, issues []Issue, end int) (words []string) {
	start := 0
	for _, issue := range issues {
		if issue.End > end {
			break
		}
		words = append(words, Words(text[start:max(start, issue.Start)])...)
		start = issue.End
	}
	return append(words, Words(text[start:max(start, end)])...)
}
