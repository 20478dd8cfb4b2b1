package message

import (
	"slices"
	"strings"
)

// The functions of this file read from a title what its change is for.

// IsAside reports whether a title says that its change is beside the product's
// behaviour: tests, documentation or logging.
func (known Projects) IsAside(title string) bool {
	return anyOf(" test tests testing e2e doc docs documentation readme logging debug ", known.Topic(title))
}

// IsUpkeep reports whether a commit's subject says that nothing of it ships. It
// is stricter than IsAside, for a fix can be whole without such a commit.
func (known Projects) IsUpkeep(subject string) bool {
	return known.isAllAbout(upkeepWords, subject)
}

const upkeepWords = " test tests e2e doc docs documentation readme changelog lint linter linters linting golangci gofmt "

// IsHousekeeping reports whether a title says that its change is upkeep, or for
// the repository's owners, its CI or its build.
func IsHousekeeping(title string) bool {
	words := Projects(nil).Topic(title)
	editsOwners := len(words) <= 3 && slices.Contains(words, "owners")
	return Projects(nil).isAllAbout(upkeepWords+"ci snyk makefile ", title) || hasPhrase(words, "consistent with art") ||
		editsOwners || strings.Contains(title, "OWNERS") || anyOf(" approvers reviewers konflux rhtap ", words)
}

// isAllAbout reports whether a subject is about nothing but some things. A word
// must say so at the start or the end of each clause, or as the area before a colon:
// "close it and add a test" is about two things.
func (known Projects) isAllAbout(things, subject string) bool {
	area := subject[:strings.LastIndex(subject, ": ")+1] // as in "pkg/server: "
	for clause := range strings.SplitSeq(strings.ReplaceAll(subject[len(area):], ";", " and "), " and ") {
		words := known.Topic(clause)
		first, last := words[:min(len(words), 4)], words[max(0, len(words)-1):]
		if !anyOf(things, first) && !anyOf(things, last) {
			return anyOf(things, Words(area))
		}
	}
	return true
}

// IsGenerated reports whether a commit's subject says only that a tool was run, as
// "assets: regenerate" does. Each branch runs the tool for itself.
func (known Projects) IsGenerated(subject string) bool {
	const (
		tools = " regenerate regenerated regenerating regeneration regen generate generated codegen bindata revendor vendor vendoring vendored tidy tidying "
		frame = " run ran make go mod update updated updates add adding missing new assets manifests pkg files file code after and in changes sync chore upstream drop dependencies deps "
	)
	words := known.Topic(subject)
	return anyOf(tools, words) && !slices.ContainsFunc(words, func(word string) bool { return !oneOf(tools, word) && !oneOf(frame, word) })
}

// UpdatesDependency reports whether a title says that its change moves to another
// version of something.
func UpdatesDependency(title string) bool {
	words := Projects(nil).Topic(title)
	if anyOf(" bump bumps bumping bumped rebase revendor ", words) {
		return true
	}
	namesOne := slices.ContainsFunc(words, isVersion) || anyOf(" dependency dependencies deps library vendor vendored golang github ", words)
	return namesOne && anyOf(updateWords+"upgraded ", words)
}

// isChangelog reports whether a title says that its change only edits a changelog.
func (known Projects) isChangelog(title string) bool {
	if indexFold(title, "changelog") < 0 {
		return false
	}
	words := known.Topic(title)
	at := slices.Index(words, "changelog")
	switch {
	case at < 0, slices.Contains(words, "and"):
		return false
	case at == 0:
		return true
	}
	isObject := at <= 2 || at == len(words)-1
	return isObject && oneOf(" add added adding update updated updates updating mention note doc docs chore ", words[0])
}

// Adapts reports whether a commit's subject says that it fits a backport to its branch.
func Adapts(subject string) bool {
	return anyOf(" adapt adapts adaptation adjust adjusts conflict conflicts compile compilation build compat compatibility older "+pickWords, Words(subject))
}

func hasPhrase(words []string, phrases ...string) bool {
	text := strings.Join(words, " ")
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
