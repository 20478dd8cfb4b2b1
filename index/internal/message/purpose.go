package message

import (
	"slices"
	"strings"
)

// The functions of this file read from a title what its change is for.

// IsAside reports whether a title says that its change is beside the product's
// behaviour: tests, documentation or logging.
func (known Projects) IsAside(title string) bool {
	return asideWords.hasAny(known.Topic(title))
}

// IsUpkeep reports whether a commit's subject says that nothing of it ships. It
// is stricter than IsAside, for a fix can be whole without such a commit.
func (known Projects) IsUpkeep(subject string) bool {
	return known.isAllAbout(upkeepWords, subject)
}

// IsHousekeeping reports whether a title says that its change is upkeep, or for
// the repository's owners, its CI or its build.
func IsHousekeeping(title string) bool {
	words := Projects(nil).Topic(title)
	editsOwners := len(words) <= 3 && slices.Contains(words, "owners")
	return Projects(nil).isAllAbout(housekeepingWords, title) || hasPhrase(words, "consistent with art") ||
		editsOwners || strings.Contains(title, "OWNERS") || administration.hasAny(words)
}

// isAllAbout reports whether a subject is about nothing but some things. A word
// must say so at the start or the end of each clause, or as the area before a colon:
// "close it and add a test" is about two things.
func (known Projects) isAllAbout(things wordSet, subject string) bool {
	area := subject[:strings.LastIndex(subject, ": ")+1] // as in "pkg/server: "
	for clause := range strings.SplitSeq(strings.ReplaceAll(subject[len(area):], ";", " and "), " and ") {
		words := known.Topic(clause)
		first, last := words[:min(len(words), 4)], words[max(0, len(words)-1):]
		if !things.hasAny(first) && !things.hasAny(last) {
			return things.hasAny(Words(area))
		}
	}
	return true
}

// IsGenerated reports whether a commit's subject says only that a tool was run, as
// "assets: regenerate" does. Each branch runs the tool for itself.
func (known Projects) IsGenerated(subject string) bool {
	words := known.Topic(subject)
	return generatorWords.hasAny(words) && !slices.ContainsFunc(words, func(word string) bool { return !generatorWords.has(word) && !generatorFiller.has(word) })
}

// UpdatesDependency reports whether a title says that its change moves to another
// version of something.
func UpdatesDependency(title string) bool {
	words := Projects(nil).Topic(title)
	if bumpWords.hasAny(words) {
		return true
	}
	namesOne := slices.ContainsFunc(words, isVersion) || dependencyWords.hasAny(words)
	return namesOne && updatedWords.hasAny(words)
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
	return isObject && changelogVerbs.has(words[0])
}

// Adapts reports whether a commit's subject says that it fits a backport to its branch.
func Adapts(subject string) bool {
	return adaptingWords.hasAny(Words(subject))
}

func hasPhrase(words []string, phrases ...string) bool {
	text := strings.Join(words, " ")
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
