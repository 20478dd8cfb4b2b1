package query

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
	"github.com/reldex/reldex/query/internal/search"
)

// addHits adds one page of hits.
func (s *searching) addHits(ctx context.Context) error {
	end := s.options.Offset + s.options.Limit
	best, err := s.search.Best(ctx, s.filter, max(end+1, search.BestFew))
	if err != nil {
		return err
	}
	fitsWell, err := s.search.AnyFitsWell(best)
	if err != nil {
		return err
	}
	s.anyHits, s.More = len(best) > 0, len(best) > end
	s.Weak = s.anyHits && !fitsWell
	listed := best[min(s.options.Offset, len(best)):min(end, len(best))]
	if s.Hits, err = parallel.Map(ctx, listed, s.judged); err != nil {
		return err
	}
	for i, found := range listed {
		hit := &s.Hits[i]
		excerpt, excerptErr := s.text.Words.Excerpt(found.Found, hit.Title)
		hit.Marked, hit.Excerpt = s.marked(hit.Title), s.marked(excerpt)
		if hit.Mends, err = s.mendsOf(found); err != nil || excerptErr != nil {
			return cmp.Or(excerptErr, err)
		}
	}
	return nil
}

// judged describes a hit and its verdicts. It may be called for several at once.
func (s *searching) judged(found *search.Hit) (hit Hit, err error) {
	hit = Hit{Subject: found.Bug, Score: math.Round(found.Found.Score*1000) / 1000, Weak: s.Weak}
	hit.IsRevert = found.Match != nil && found.Headline.Revert
	hit.Matches, hit.Issues = s.matchesOf(found)
	var streamsErr, noteErr, inErr error
	hit.Streams, _, streamsErr = verdictsOn(s.ix, found.Fix)
	hit.Note, noteErr = s.noteOf(found)
	hit.In, inErr = s.standingOf(found.Fix, s.Weak)
	if err := cmp.Or(streamsErr, noteErr, inErr); err != nil {
		return hit, err
	}
	switch {
	case found.Headline == nil:
		hit.Title, hit.Issues = hit.Note.Summary, append(hit.Issues, hit.Note.Bugs...)
	case found.IsOneCommit():
		var commit Ref
		commit, err = commitRef(s.ix, found.Found.Node)
		hit.Ref, hit.Subject = refOf(found.Headline), commit.Commit
	case found.Match == nil:
		hit.Ref = refOf(found.Headline)
	default:
		hit.Ref = refOf(found.Headline)
		hit.Subject = cmp.Or(found.Bug, hit.Commit, hit.URL())
	}
	return hit, err
}

// matchesOf lists the changes of a hit, and the ids that they fix.
func (s *searching) matchesOf(found *search.Hit) (matches []Match, issues []string) {
	matches, issues = matchesOf(s.ix, found.Own, found.Fix), []string{}
	for i, m := range matches {
		if found.Match != nil && m.Ref == refOf(found.Match) {
			matches[i].Via, matches[i].Evidence = "words", "matches the words"
		}
		for _, id := range m.Issues {
			if !m.Undoes && !m.Partial && !slices.Contains(issues, id) {
				issues = append(issues, id)
			}
		}
	}
	return matches, issues
}

// noteOf returns the note that a hit was found by, or else the one that describes its bug, or nil.
func (s *searching) noteOf(found *search.Hit) (*Note, error) {
	if found.Found.Note != nil {
		return new(noteOf(*found.Found.Note)), nil
	}
	if found.Bug == "" {
		return nil, nil
	}
	notes, err := notesOfBugs(s.ix, found.Fix.Bugs(found.Bug))
	if len(notes) == 0 {
		return nil, err
	}
	return &notes[0], nil
}

// standingOf says how the release that was asked about stands to a fix, or returns nil if none was.
// Nobody should update for a fix that only has a word or two in common with their problem.
func (s *searching) standingOf(f *fix.Fix, isWeak bool) (*In, error) {
	if s.guide.From() == advice.None {
		return nil, nil
	}
	in, err := inOf(s.ix, f, s.guide)
	if isWeak {
		in.Take, in.Advice = "", Advice{}
	}
	return in, err
}

func (s *searching) mendsOf(found *search.Hit) (mends []Mend, err error) {
	if s.filter.Update == nil || s.Weak {
		return nil, nil
	}
	all, err := s.search.Mends(found, s.filter.Update)
	if err != nil {
		return nil, err
	}
	for _, m := range all {
		advised, err := s.guideOfTo.Take(m.Judge)
		if err != nil {
			return nil, err
		}
		mend := Mend{Ref: refOf(m.Change), Reverts: m.Blame == "", Restored: m.Restored, Blame: m.Blame}
		mend.Release, mend.Advice = adviceOf(s.ix, advised)
		if m.Judge(s.tracks.Of(s.filter.To), s.filter.To) == fix.Present {
			mend.Release = s.To
		}
		mends = append(mends, mend)
	}
	return mends, nil
}

func (s *searching) marked(line string) (pieces []Text) {
	at := 0
	for _, span := range s.text.Words.Highlight(line) {
		pieces, at = append(pieces, Text{Text: line[at:span[0]]}, Text{line[span[0]:span[1]], true}), span[1]
	}
	return slices.DeleteFunc(append(pieces, Text{Text: line[at:]}), func(t Text) bool { return t.Text == "" })
}

func (s *searching) addFacets(ctx context.Context) error {
	if !s.options.Facets {
		return nil
	}
	counts, err := s.search.Facets(ctx, s.filter)
	s.Facets = &Facets{commonestFirst(counts.ByStream), commonestFirst(counts.ByRepo), commonestFirst(counts.ByYear), counts.Partial}
	for i, repo := range s.Facets.Repos {
		s.Facets.Repos[i].Value = repoURL(repo.Value)
	}
	return err
}

func commonestFirst(hits map[string]int) []Count {
	counts := []Count{}
	for _, value := range slices.Sorted(maps.Keys(hits)) {
		counts = append(counts, Count{value, hits[value]})
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return cmp.Compare(b.Hits, a.Hits) })
	return counts
}
