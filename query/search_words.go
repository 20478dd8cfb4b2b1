package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
)

const (
	// maxSearch is how many bytes of a search's text are read.
	maxSearch = 1 << 20
	// maxLeads is how many advisories, and how many modules, a search offers.
	maxLeads = 3
	// maxErrata is how many errata of a pasted text are looked up.
	maxErrata = 8
	// maxFillers is how many other words a yes-or-no question has, as "is OCPBUGS-1 fixed in 4.17.3?" does.
	maxFillers = 4
)

// Lead is something other than a fix that a search has met: an advisory, a module
// at its newest shipped version, or an id that only the vendor tells of.
type Lead struct {
	Subject string `json:"subject"` // for [Which]
	Title   string `json:"title,omitempty"`
}

// readWords takes a text apart into its ids, its release and its other words.
func (s *search) readWords(text, arch string) {
	version, rest := releaseAmong(s.ix, text)
	s.words = s.ix.Search(quoteErrata(rest))
	s.ids = s.words.IDs()
	for word := range strings.FieldsSeq(rest) {
		if id := erratumIn(word); id != "" && len(s.ids) < maxErrata && !slices.Contains(s.ids, id) {
			s.ids = append(s.ids, id)
		}
	}
	release, notIndexed := findOptional(s.ix, version, arch)
	s.in = s.keep.after
	isYesOrNo := version != "" && len(s.ids) > 0 && len(strings.Fields(rest)) <= len(s.ids)+maxFillers
	if isYesOrNo {
		s.words = s.ix.Search(quoteErrata(strings.Join(s.ids, " ")))
	}
	switch {
	case notIndexed == nil && release >= 0:
		s.version, s.in = version, release
	case isYesOrNo:
		s.version = version // nothing else is asked, so Which must say that it is not indexed
	case notIndexed != nil:
		s.words = s.ix.Search(quoteErrata(text)) // it may be a library's version
	}
	s.words.IncludeNotes()
}

// releaseAmong takes the name of a release out of a text. It returns "" unless there are other
// words, and just one version of an indexed stream. That release may not be indexed.
func releaseAmong(ix *index.Index, text string) (version, rest string) {
	var others []string
	for word := range strings.FieldsSeq(text) {
		name := strings.TrimPrefix(strings.Trim(word, `(),.:;?[]`), "v")
		switch {
		case !isVersionOfStream(ix, name):
			others = append(others, word)
		case version != "" && version != name:
			return "", text
		default:
			version = name
		}
	}
	if version == "" || len(others) == 0 {
		return "", text
	}
	return version, strings.Join(others, " ")
}

func isVersionOfStream(ix *index.Index, word string) bool {
	if strings.Count(word, ".") < 2 || strings.IndexAny(word, "123456789") != 0 {
		return false
	}
	numbers, _, _ := strings.Cut(word, "-")
	stream := index.StreamOf(word)
	return strings.Count(numbers, ".") == 2 && slices.ContainsFunc(ix.Streams(), func(s index.StreamSize) bool { return s.Stream == stream })
}

// useIDs answers each id among the words: for a release, if one stands there too.
func (s *search) useIDs(ctx context.Context, results *Results, arch string) error {
	for _, id := range s.ids {
		answer, err := Which(ctx, s.ix, id, WhichOptions{In: s.version, Arch: arch})
		if err != nil {
			return err
		}
		isHit := slices.ContainsFunc(results.Hits, func(hit Hit) bool { return hit.Subject == id || slices.Contains(hit.Issues, id) })
		isKnown := answer.NotSearched == "" || answer.Vulnerability != nil
		switch {
		case s.version != "":
			results.Answers = append(results.Answers, answer)
		case !isKnown && len(answer.Mentions)+len(answer.Notes) == 0:
			results.Unmatched = append(results.Unmatched, id)
		case answer.Vulnerability != nil, isKnown && !isHit && answer.Erratum == nil && len(answer.Matches) == 0:
			results.Leads = append(results.Leads, Lead{id, answer.Title})
		}
	}
	return nil
}

// addLeads adds the advisories and the modules that have the words.
func (s *search) addLeads(ctx context.Context, results *Results) error {
	advisories, advisoriesErr := s.words.Advisories(ctx, maxLeads)
	modules, modulesErr := s.words.Modules(ctx, maxLeads)
	for _, a := range advisories {
		results.Leads = append(results.Leads, Lead{a.ID, a.Summary})
	}
	for _, m := range modules {
		results.Leads = append(results.Leads, Lead{m.Path + "@" + m.ShippedVersion(), "a Go module, at the newest version that a release ships"})
	}
	return cmp.Or(advisoriesErr, modulesErr)
}
