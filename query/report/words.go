package report

import (
	"slices"
	"strings"

	doc "github.com/reldex/reldex/query/document"
)

// prefixed returns some words after a lead, or "" if there are none.
func prefixed(lead, words string) string {
	if words == "" {
		return ""
	}
	return lead + words
}

// sentences joins those that are not empty, each with its full stop.
func sentences(all ...string) string {
	var text []string
	for _, sentence := range all {
		if sentence != "" {
			text = append(text, strings.TrimSuffix(sentence, ".")+".")
		}
	}
	return strings.Join(text, " ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// caveats says what an answer cannot know, apart from the answer itself.
func caveats(texts ...string) doc.Block {
	var section doc.Section
	for _, text := range texts {
		section.Blocks = append(section.Blocks, doc.P(doc.Hinted(text).In(doc.Quiet)))
	}
	return section
}

// groupBy groups things with one key. The groups, and the things in each, keep their order.
func groupBy[T any, Key comparable](all []T, keyOf func(T) Key) (groups [][]T) {
	places := map[Key]int{}
	for _, one := range all {
		place, isKnown := places[keyOf(one)]
		if !isKnown {
			place, places[keyOf(one)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], one)
	}
	return groups
}

// split returns the things that pass a test, and the others.
func split[T any](all []T, passes func(T) bool) (passed, others []T) {
	fails := func(one T) bool { return !passes(one) }
	return slices.DeleteFunc(slices.Clone(all), fails), slices.DeleteFunc(slices.Clone(all), passes)
}
