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

// notProjects look like Jira keys when a number follows.
const notProjects = " AES CVE CWE E2E EL FIPS GHSA GO HTTP IPV ISO K8S KEP OCP PATCH PF PR RELEASE RFC RHBA RHEA RHSA RSA SHA TLS UBI UTC UTF X86 "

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
		partOfMore := end < len(text) && (isLetter(text[end]) || text[end] == '.' && end+1 < len(text) && isDigit(text[end+1]))
		if !partOfMore {
			if issue, ok := known.issueAt(text, start, end, found); ok {
				found = append(found, issue)
			}
		}
		start = end
	}
	return found
}

// issueAt reads the id, if any, that ends in the number text[start:end].
func (known Projects) issueAt(text string, start, end int, earlier []Issue) (Issue, bool) {
	number := text[start:end]
	before := strings.TrimRight(text[:start], " #:-_=/")
	gap, at := text[len(before):start], len(before)
	for at > 0 && isAlnum(before[at-1]) {
		at--
	}
	word := before[at:]
	if gap == "" { // as in bz1234567, where the number is the tail of a word
		word = text[at:start]
	}
	if len(word) > 20 || len(number) > 9 {
		return Issue{}, false
	}
	upper := strings.ToUpper(word)
	switch dash := gap == "-" || gap == "_"; {
	case dash && len(word) == 4 && isNumber(word) && len(number) >= 4 && at >= 4 && strings.EqualFold(text[at-4:at-1], "CVE"):
		return Issue{"CVE-" + word + "-" + number, at - 4, end}, true
	case number[0] == '0':
	case upper == "OCPBUGS" || upper == "OCPBUG":
		return Issue{"OCPBUGS-" + number, at, end}, len(gap) <= 1 && gap != "/" && (dash || len(number) >= 3)
	case len(number) >= 6 && len(number) <= 7:
		if oneOf(" BUG BUGS BZ BZS RHBZ BUGZILLA ", upper) {
			// "Closes-Bug:" and "/+bug/" lead Launchpad's numbers, which overlap Bugzilla's.
			lead := strings.ToLower(text[max(0, at-len("partial-")):at])
			return Issue{number, at, end}, !hasAnySuffix(lead, "closes-", "partial-", "related-", "/+")
		}
		if hasAnySuffix(text[:start], "bugzilla.redhat.com/show_bug.cgi?id=", "bugzilla.redhat.com/") {
			return Issue{number, start, end}, true
		}
		if n := len(earlier); n > 0 && isNumber(earlier[n-1].ID) && strings.Trim(text[earlier[n-1].End:start], " ,&/and") == "" {
			return Issue{number, start, end}, true
		}
		fallthrough
	default:
		isKey := gap == "-" && word == upper && len(word) >= 2 && isLetter(word[0]) && !oneOf(notProjects, upper)
		return Issue{upper + "-" + number, at, end}, isKey || dash && known[upper] && len(number) >= 2
	}
	return Issue{}, false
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
