package message

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index/internal/ids"
)

// NamedID is an id that a text names, and whether the text says that the change
// fixes it. When in doubt it does not: a false "fixed" is the worse mistake.
type NamedID struct {
	ID  string
	Fix bool
}

// InTitle finds the ids in the title of a pull request or a commit.
func (known Projects) InTitle(title string) (claims []NamedID) {
	issues, prose := known.Issues(title), blankURLs(title)
	for _, issue := range issues {
		waived := IsCVE(issue.ID) && waives(Words(prose))
		denied := waived || withdraws(prose[:issue.Start]) || known.isChangelog(title)
		claims = append(claims, NamedID{issue.ID, !denied && titleClaims(prose, issues, issue)})
	}
	return claims
}

// titleClaims reports whether the place of an id in a title says that the change fixes it.
func titleClaims(title string, issues []Issue, issue Issue) bool {
	before := wordsBefore(title, issues, issue.Start)
	switch {
	case leads(before), leadsButForTags(title, issues, issue) && !slices.Contains(before, "revert"):
		return true
	case distantWords.hasAny(before):
		return false
	case claimed(before), hasAnyPrefix(title[issue.End:], ")", "]", ":"):
		return true
	}
	words := Words(title)
	mends := fixWords.hasAny(words) || updateWords.hasAny(words)
	if !IsCVE(issue.ID) {
		return mends && before[len(before)-1] == "for"
	}
	// A CVE in the title of a bug's fix is what that bug is about.
	ofBug := issue != issues[0] && leadsButForTags(title, issues, issues[0])
	return mends || ofBug
}

// leadsButForTags reports whether an id is at the head of a title, once its [tags] are left out.
func leadsButForTags(title string, issues []Issue, issue Issue) bool {
	return leads(wordsBefore(blankTags(title, issue.Start), issues, issue.Start))
}

// waives reports whether a title is about living with a CVE, not about fixing it.
func waives(words []string) bool {
	return waivers.hasAny(words) ||
		hasPhrase(words, "false positive", "not affect", "not applicable", "still open")
}

// withdraws reports whether the text before an id speaks of taking its fix out.
func withdraws(before string) bool {
	words := slices.DeleteFunc(Words(strings.ReplaceAll(before, "<drop>", "")), func(word string) bool { return word == "the" })
	for i := 1; i < len(words); i++ {
		if removals.has(words[i-1]) && remedies.has(words[i]) {
			return true
		}
	}
	return false
}

// InBranch finds the ids in the name of a merged branch. People reuse branches and
// name them for what prompted a change, so a title that says something else prevails.
func (known Projects) InBranch(h Heading) (claims []NamedID) {
	issues := known.Issues(h.Head)
	words := wordsBefore(h.Head, issues, len(h.Head))
	fix := !distantInBranch.hasAny(words)
	for _, issue := range issues {
		claims = append(claims, NamedID{issue.ID, fix && known.titleAllows(h.Title, issue.ID, words)})
	}
	for _, word := range words {
		if len(word) == 7 && isNumber(word) && hasAnyPrefix(word, "1", "2") { // perhaps a Bugzilla number
			claims = append(claims, NamedID{word, fix && len(words) == 1 && known.titleAllows(h.Title, word, words)})
		}
	}
	return claims
}

// titleAllows reports whether a title leaves room for its change to fix the id
// that stands in its branch's name among some words.
func (known Projects) titleAllows(title, id string, branchWords []string) bool {
	if known.isChangelog(title) {
		return false
	}
	if IsCVE(id) {
		// A bug's title seldom names its CVE. But fix-ipv6-brackets-cve-2031-1234, under a
		// title that updates nothing, only adapts to a fix that was made elsewhere.
		topics := slices.DeleteFunc(slices.Clone(branchWords), func(word string) bool { return leads([]string{word}) || defaultBranches.has(word) })
		words := Words(title)
		return len(topics) < 2 || updateWords.hasAny(words) || securityWords.hasAny(words)
	}
	if indexFold(title, "no-jira") >= 0 || indexFold(title, "no-issue") >= 0 {
		return false
	}
	isOtherBug := func(c NamedID) bool { return c.Fix && c.ID != id && ids.KindOf(c.ID).IsBug() }
	return !ids.KindOf(id).IsBug() || !slices.ContainsFunc(known.InTitle(title), isOtherBug)
}

// InBody finds the ids in the text below a title.
func (known Projects) InBody(body string) (claims []NamedID) {
	underFixes := false // whether the line is in a list headed "Fixes:"
	var line, previous string
	for next := range strings.Lines(body) {
		previous, line = line, strings.TrimRight(next, " \r\n")
		issues := known.Issues(line)
		if len(issues) == 0 {
			if line != "" {
				underFixes = len(line) < 12 && fixWords.has(strings.ToLower(strings.Trim(line, "*#: ")))
			}
			continue
		}
		// A squash lists its commits' subjects. A list of some library's commits
		// differs in what stands before the id.
		prose := blankURLs(line)
		subject, listed := strings.CutPrefix(line, "* ")
		if _, reverts := RevertedSubject(subject); listed && reverts {
			takeBack(claims, issues)
		}
		if listed && strings.HasPrefix(line[issues[0].End:], ":") && leadsButForTags(prose, issues, issues[0]) {
			claims = append(claims, known.InTitle(subject)...)
			continue
		}
		for _, issue := range issues {
			fix := proseClaims(wordsBefore(prose, issues, issue.Start), underFixes)
			claims = append(claims, NamedID{issue.ID, fix && !deniedAbove(previous, line) && !withdraws(prose[:issue.Start])})
		}
	}
	return claims
}

// takeBack turns the claims to some ids into mentions.
func takeBack(claims []NamedID, issues []Issue) {
	for i, claim := range claims {
		if slices.ContainsFunc(issues, func(issue Issue) bool { return issue.ID == claim.ID }) {
			claims[i].Fix = false
		}
	}
}

// proseClaims reports whether the words before an id in a line say that it is fixed.
func proseClaims(before []string, underFixes bool) bool {
	switch {
	case slices.Contains(before, "fixed"), hasPhrase(before, "the fix"): // "fixed in X" speaks of some other change
		return false
	case underFixes && leads(before):
		return true
	}
	return claimed(before) && !distantWords.hasAny(before)
}

// deniedAbove reports whether a line goes on with a sentence such as "this does not".
func deniedAbove(previous, line string) bool {
	words := Words(previous)
	return 'a' <= line[0] && line[0] <= 'z' && !strings.HasSuffix(previous, ".") && denials.hasAny(words[max(0, len(words)-2):])
}

// leads reports whether the words before an id leave it at the head of its title.
func leads(before []string) bool {
	return !slices.ContainsFunc(before, func(word string) bool {
		return !labels.has(word) && !fixWords.has(word) && !isVersion(word) && !isNumber(word)
	})
}

// claimed reports whether the last word that says anything is a form of "fix".
func claimed(before []string) bool {
	for _, word := range slices.Backward(before) {
		if !labels.has(word) {
			return fixWords.has(word)
		}
	}
	return false
}

// blankURLs replaces the URLs in a text with spaces, for their parts are no words.
func blankURLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	fields := strings.Split(text, " ")
	for i, field := range fields {
		if at := strings.Index(field, "http"); at >= 0 && strings.Contains(field[at:], "://") {
			fields[i] = field[:at] + strings.Repeat(" ", len(field)-at)
		}
	}
	return strings.Join(fields, " ")
}

// blankTags replaces the [tags] that close before an offset with spaces.
func blankTags(title string, end int) string {
	for {
		open := strings.IndexByte(title[:end], '[')
		if open < 0 {
			return title
		}
		size := strings.IndexByte(title[open:end], ']') + 1
		if size == 0 {
			return title
		}
		title = title[:open] + strings.Repeat(" ", size) + title[open+size:]
	}
}
