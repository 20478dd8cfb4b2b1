package search

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
)

const (
	// maxErrata is how many errata of a pasted text are looked up.
	maxErrata = 8
	// maxFillers is how many other words a yes-or-no question has, as "is OCPBUGS-1 fixed in 4.17.3?" does.
	maxFillers = 4
)

// A Text is what a user typed or pasted, taken apart.
type Text struct {
	Words *index.Search
	IDs   []string // of the bugs, vulnerabilities and errata in it
	// Version is the release that stands among the words, or "".
	Version string
}

// Read takes a text apart. A version that is not indexed stays a word, for it may be a
// library's. In a yes-or-no question it is still the release, as nothing else is asked.
func Read(ix *index.Index, text string, isIndexed func(version string) bool) Text {
	version, rest := releaseAmong(ix, text)
	t := Text{Words: ix.Search(quoteErrata(rest)), Version: version}
	t.IDs = t.Words.IDs()
	for word := range strings.FieldsSeq(rest) {
		if id := ErratumIn(word); id != "" && len(t.IDs) < maxErrata && !slices.Contains(t.IDs, id) {
			t.IDs = append(t.IDs, id)
		}
	}
	isYesOrNo := len(t.IDs) > 0 && len(strings.Fields(rest)) <= len(t.IDs)+maxFillers
	switch {
	case version == "":
	case isYesOrNo:
		t.Words = ix.Search(quoteErrata(strings.Join(t.IDs, " ")))
	case !isIndexed(version):
		t.Words, t.Version = ix.Search(quoteErrata(text)), ""
	}
	return t
}

// ErratumIn returns the id of the erratum that a word is, or "".
func ErratumIn(word string) string { return fact.ErratumID(strings.Trim(word, ` "'(),.;[]`)) }

// quoteErrata makes a phrase of each erratum's id, as its number alone would find a bug's.
func quoteErrata(text string) string {
	words := strings.Fields(text)
	if !slices.ContainsFunc(words, func(word string) bool { return ErratumIn(word) != "" }) {
		return text
	}
	for i, word := range words {
		if id := ErratumIn(word); id != "" {
			words[i] = `"` + id + `"`
		}
	}
	return strings.Join(words, " ")
}

// releaseAmong takes the name of a release out of a text. It returns "" unless there are other
// words, and just one version of an indexed stream. That release may not be indexed.
func releaseAmong(ix *index.Index, text string) (version, rest string) {
	var typed []string // the version, as it stands in the text
	others := 0
	for word := range strings.FieldsSeq(text) {
		name := strings.TrimPrefix(strings.Trim(word, `(),.:;?[]`), "v")
		switch {
		case !isVersionOfStream(ix, name):
			others++
		case version != "" && version != name:
			return "", text
		default:
			version, typed = name, append(typed, word)
		}
	}
	if version == "" || others == 0 {
		return "", text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) { // a log keeps its lines
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return slices.Contains(typed, word) })
		kept.WriteString(strings.Join(words, " ") + "\n")
	}
	return version, kept.String()
}

func isVersionOfStream(ix *index.Index, word string) bool {
	if strings.Count(word, ".") < 2 || strings.IndexAny(word, "123456789") != 0 {
		return false
	}
	numbers, _, _ := strings.Cut(word, "-")
	stream := release.StreamOf(word)
	return strings.Count(numbers, ".") == 2 && slices.ContainsFunc(ix.Streams(), func(s index.StreamSize) bool { return s.Stream == stream })
}

// A Piece is a part of a line.
type Piece struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Mark cuts a line where the words match.
func (t Text) Mark(line string) (pieces []Piece) {
	at := 0
	for _, span := range t.Words.Highlight(line) {
		pieces, at = append(pieces, Piece{Text: line[at:span[0]]}, Piece{line[span[0]:span[1]], true}), span[1]
	}
	return slices.DeleteFunc(append(pieces, Piece{Text: line[at:]}), func(p Piece) bool { return p.Text == "" })
}
