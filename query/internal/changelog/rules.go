package changelog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reldex/reldex/index"
)

// Rules say which commits a changelog lists, and how it words them. The zero value is today's oc.
type Rules struct {
	Complete bool      // list every commit
	Day      time.Time // if set, follow oc as it was on that day
}

// The days from which oc has had each of its rules.
const (
	dropsTags    = "2019-09-27"
	linksOCPBUGS = "2022-03-30"
	listsSquash  = "2022-04-26"
	linksAnyJira = "2022-12-13"
	firstParent  = "2023-09-28"
	countsElided = "2025-08-28"
)

func (r Rules) has(since string) bool {
	return r.Day.IsZero() || r.Day.UTC().Format(time.DateOnly) >= since
}

func (r Rules) commits(span *index.Span) ([]index.Logged, error) {
	if r.has(firstParent) {
		return span.FirstParents()
	}
	return span.All()
}

// entries lists the merges of pull requests and counts the commits between them
// or, where there is no merge at all, lists the squashes. A complete log has an
// entry for each commit.
func (r Rules) entries(commits []index.Logged) (entries []index.Entry, listedCommits []index.Logged, elided int) {
	hasMerge := slices.ContainsFunc(commits, func(c index.Logged) bool { return c.Merge })
	entries = make([]index.Entry, 0, len(commits))
	for _, commit := range commits {
		var pr int
		var text string
		listed := r.Complete
		switch subject, body := commit.Subject(); {
		case r.Complete:
			pr, text = commit.PullRequest()
		case commit.Merge:
			if rest, ok := strings.CutPrefix(subject, "Merge pull request #"); ok {
				pr, listed = leadingNumber(rest, " from")
			}
			text = body
		case hasMerge && r.has(countsElided):
			elided++
		case !hasMerge && r.has(listsSquash):
			text = subject
			for found := true; found && !listed; {
				_, subject, found = strings.Cut(subject, "(#")
				pr, listed = leadingNumber(subject, ")")
			}
		}
		if listed {
			issues, title := r.splitTitle(text)
			entries = append(entries, index.Entry{Issues: issues, Title: title, PR: pr, Merged: commit.Time})
			listedCommits = append(listedCommits, commit)
		}
	}
	return entries, listedCommits, elided
}

const (
	digits = "0123456789"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	spaces = " \t\n\f\r"
)

// leadingNumber reads the number that a text starts with, if then follows it.
func leadingNumber(text, then string) (int, bool) {
	rest := strings.TrimLeft(text, digits)
	if !strings.HasPrefix(rest, then) {
		return 0, false
	}
	n, err := strconv.Atoi(text[:len(text)-len(rest)])
	return n, err == nil
}

// splitTitle drops the [tags] that lead a text, and returns the ids that come
// next, sorted, and the first line of the rest.
func (r Rules) splitTitle(text string) (issues []string, title string) {
	text = strings.TrimSpace(text)
	for strings.HasPrefix(text, "[") && r.has(dropsTags) {
		rest := strings.TrimLeft(text[1:], upper+"abcdefghijklmnopqrstuvwxyz_.-"+digits)
		if len(rest) == len(text)-1 || !strings.HasPrefix(rest, "]") {
			break
		}
		text = strings.TrimLeft(rest[1:], spaces)
	}
	list, rest := bugList(text)
	if list == "" {
		list, rest = keyList(text)
		if !r.linksKeys(list) {
			list = ""
		}
	}
	separated := strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "-")
	if list != "" && separated {
		for id := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
			if id := strings.TrimSpace(id); id != "" {
				issues = append(issues, id)
			}
		}
		slices.Sort(issues)
		text = rest[1:]
	}
	title, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return issues, cmp.Or(title, "Merge")
}

// linksKeys reports whether oc links a list of Jira keys. At first it linked only a single OCPBUGS key.
func (r Rules) linksKeys(list string) bool {
	if strings.HasPrefix(list, "OCPBUGS-") && strings.Count(list, "-") == 1 {
		return r.has(linksOCPBUGS)
	}
	return r.has(linksAnyJira)
}

// bugList splits off the numbers of a leading "Bug 1, 2".
func bugList(text string) (list, rest string) {
	if len(text) < 4 || strings.IndexByte("Bb|", text[0]) < 0 || text[1:3] != "ug" { // oc's pattern is [B|b]ug, which matches "|ug" too
		return "", text
	}
	list = strings.TrimPrefix(text[3:], "s")
	if list == "" || !strings.Contains(spaces, list[:1]) {
		return "", text
	}
	rest = strings.TrimLeft(list[1:], digits+spaces+",")
	return list[1 : len(list)-len(rest)], rest
}

// keyList splits off a leading "ABC-1, DEF-2".
func keyList(text string) (list, rest string) {
	for rest = text; ; {
		afterProject := strings.TrimLeft(rest, upper)
		number, dashed := strings.CutPrefix(afterProject, "-")
		after := strings.TrimLeft(number, digits)
		if afterProject == rest || !dashed || after == number {
			return text[:len(text)-len(rest)], rest
		}
		rest = strings.TrimLeft(after, spaces+",")
	}
}
