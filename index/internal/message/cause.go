package message

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Cause is a change that a sentence blames for a fault. One of its fields is set.
type Cause struct {
	PR   int
	Hash string // the first digits of a commit's
	Bug  string // that the change was made for
}

// reference matches "PR #12", a pull request's address, "commit 1a2b3c4" and "the fix for OCPBUGS-1".
const reference = `(?:(?:the|a|commit|change|changes|fix|pull request|PR|for|in|of|from)\s+)*[(\[]?` +
	`(?:(?:#|PR[ -]?|\S*/pull/)(?P<pr>\d+)|(?:\S*/commit/)?(?P<hash>[0-9a-f]{7,40})|(?:\S*/browse/)?(?P<bug>OCPBUGS-\d+))\b`

var (
	// These blame what they name.
	blames = []*regexp.Regexp{
		regexp.MustCompile(`(?i)\b(?:caused by|(?:broken?|regressed|regression)\s+(?:by|in|with|from|since|after))\s+` + reference),
		regexp.MustCompile(`(?i)(?:^|\s)` + reference + `[)\]]?\s+(?:\w+ly\s+)?(?:broke|caused|regressed)\b`),
		regexp.MustCompile(`^Fixes:? (?:commit )?(?P<hash>[0-9a-f]{7,40})\b`), // as Linux has it
	}
	// These do only in a sentence about a fault: a flag is "introduced in #12" too.
	introduces = []*regexp.Regexp{
		regexp.MustCompile(`(?i)\bintroduced\s+(?:by|in|with)\s+` + reference),
		regexp.MustCompile(`(?i)(?:^|\s)` + reference + `[)\]]?\s+(?:\w+ly\s+)?introduced\b`),
	}
	fault = regexp.MustCompile(`(?i)\b(?:bugs?|regress\w*|issues?|problems?|fix\w*|breaks?|fail\w*|crash\w*|panics?|errors?|leaks?|race|deadlock|typos?|mistakes?)\b`)
)

// Causes returns what a sentence blames, as "Fix a panic introduced by #12" does.
// repo is the name of the message's repository, for an address may lead to another's.
func Causes(sentence, repo string) (causes []Cause) {
	patterns := blames
	if fault.MatchString(sentence) {
		patterns = slices.Concat(blames, introduces)
	}
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllStringSubmatch(sentence, -1) {
			part := func(name string) string {
				if i := pattern.SubexpIndex(name); i >= 0 {
					return match[i]
				}
				return ""
			}
			text := strings.ToLower(match[0])
			if isAnothers := strings.Contains(text, "/pull/") && !strings.Contains(text, strings.ToLower(repo)+"/pull/"); isAnothers {
				continue
			}
			pr, _ := strconv.Atoi(part("pr"))
			causes = append(causes, Cause{PR: pr, Hash: strings.ToLower(part("hash")), Bug: strings.ToUpper(part("bug"))})
		}
	}
	return causes
}
