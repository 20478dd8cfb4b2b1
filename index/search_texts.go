package index

import (
	"context"
	"math/bits"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/internal/fulltext"
	"github.com/reldex/reldex/index/internal/search"
)

// Highlight returns the byte ranges of a text that match, in order and apart.
func (s *Search) Highlight(text string) [][2]int {
	spans, _ := s.query.Match(text)
	return spans
}

// Excerpt returns the sentence or line of what was found that has the most words
// which a title lacks, or "" if there is none.
func (s *Search) Excerpt(found Found, title string) (best string, err error) {
	const maxLength = 600 // past that, it is a blob and no sentence
	_, shown := s.query.Match(title)
	if shown == s.query.Words() {
		return "", nil
	}
	sentences, err := s.sentencesOf(found)
	most := 0
	for _, sentence := range sentences {
		_, words := s.query.Match(sentence)
		if more := bits.OnesCount64(words &^ shown); more > most && len(sentence) <= maxLength {
			best, most = sentence, more
		}
	}
	return best, err
}

func (s *Search) sentencesOf(found Found) ([]string, error) {
	if found.Note != nil {
		return fulltext.Sentences(found.Note.Text), nil
	}
	h, err := s.ix.historyOf(found.Node)
	if err != nil {
		return nil, err
	}
	return search.Sentences(h.Reader, found.Node.n)
}

// FitsWell reports whether what was found has enough of the search to be worth a look:
// half of the weight of some typed words, or most of one sentence of a pasted text.
func (s *Search) FitsWell(found Found) (bool, error) {
	if found.hasEnough || !s.query.Pasted() {
		return found.hasEnough, nil
	}
	sentences, err := s.sentencesOf(found)
	return s.query.FitsASentence(strings.Join(sentences, "\n")), err
}

// TextHit is a text that matches a search.
type TextHit struct {
	Place    int // among those that were given
	FitsWell bool
}

// Among ranks a few texts that no index holds, such as those of risks, best first. Call it after
// [Search.Ranked], whose weights and corrections it takes.
func (s *Search) Among(ctx context.Context, texts []string) (hits []TextHit, err error) {
	if s.onlyID || s.query.Empty() || len(texts) == 0 {
		return nil, nil
	}
	var documents []fulltext.Document
	for i, text := range texts {
		if !s.query.MayMatch(text) {
			text = "" // it still counts towards how rare a word is, and costs nothing to index
		}
		documents = append(documents, fulltext.Document{ID: strconv.Itoa(i), Title: text})
	}
	placeOf := func(id string) int {
		place, _ := strconv.Atoi(id)
		return place
	}
	textOf := func(id string) string { return texts[placeOf(id)] }
	query, source := s.query.Literal(), search.Source{Text: func(id string) (string, error) { return textOf(id), nil }}
	err = search.RunAmong(ctx, query, source, documents, func(hit search.Hit) bool {
		if fit := s.query.FitOf(textOf(hit.ID)); fit != fulltext.NoFit {
			hits = append(hits, TextHit{placeOf(hit.ID), fit == fulltext.GoodFit})
		}
		return true
	})
	return hits, err
}

// Shares says, from 0 to 1, how much of each of some names the search's words have.
// A word counts for less the more of the names have it.
func (s *Search) Shares(names []string) []float64 {
	if s.onlyID {
		return make([]float64, len(names))
	}
	return s.query.Shares(names)
}
