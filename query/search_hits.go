package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
)

type search struct {
	ix       *index.Index
	engine   fix.Engine
	words    *index.Search
	keep     *filter
	seen     map[Ref]bool    // the changes that earlier hits stand for, by [identity]
	seenBugs map[string]bool // and their subjects
	found    int             // hits so far

	ids     []string // among the words
	version string   // of a release among the words
	in      int      // the release to judge each hit for, or -1
}

// A group is a hit in the making.
type group struct {
	found    index.Found
	match    *index.Change // what was found, or the rebase that brought it in; nil for a note
	headline *index.Change // nil if only a note tells of it
	subject  string
	traced   *fix.Fix // from the match
	fix      *fix.Fix // of the subject
	streams  []Verdict
}

// best returns up to n groups, best first.
func (s *search) best(ctx context.Context, n int) (groups []*group, err error) {
	for found, err := range s.words.Ranked(ctx, s.keep.repo) {
		if err != nil {
			return nil, err
		}
		g, err := s.groupOf(found)
		if err != nil {
			return nil, err
		}
		if g == nil || !s.keep.keepsHit(g) {
			continue
		}
		s.seenBugs[g.subject] = true
		if g.match != nil {
			s.seen[identity(g.match)] = true // a rebase is one hit, however many of its commits match
		}
		for _, e := range g.fix.Effects() {
			if !e.Partial {
				s.seen[identity(e.Change)] = true
			}
		}
		groups = append(groups, g)
		if len(groups) == n {
			break
		}
	}
	return groups, nil
}

// identity is equal for one change in all the repositories that hold it.
func identity(c *index.Change) Ref {
	ref := refOf(c)
	if ref.Commit != "" {
		ref.Repo = ""
	}
	return ref
}

// groupOf finds the fix that something found belongs to. It returns nil if an earlier
// hit stands for that, or the filter is sure to drop it.
func (s *search) groupOf(found index.Found) (*group, error) {
	if found.Note != nil {
		return s.groupOfNote(found)
	}
	change, err := s.ix.Change(found.Node)
	if err != nil {
		return nil, err
	}
	if change == nil {
		return s.groupOfCommit(found)
	}
	if s.seen[identity(change)] || !s.keep.mayKeep(change.Node) {
		return nil, nil
	}
	traced, err := s.engine.Commit(change.Node)
	if err != nil {
		return nil, err
	}
	g := &group{found: found, match: change, headline: s.headline(change, traced), traced: traced, fix: traced}
	g.subject = cmp.Or(refOf(g.headline).Commit, refOf(g.headline).URL())
	// A bug may have several changes. A verdict on one would show a release that has only part of the fix.
	switch bug, ok := fix.SoleBug(g.headline); {
	case ok && !change.Routine:
		g.subject = bug
		g.fix, err = s.engine.Issue(bug)
	case g.headline.Node != change.Node:
		g.fix, err = s.engine.Commit(g.headline.Node)
	}
	return g, err
}

// groupOfCommit is groupOf for one commit of a rebase.
func (s *search) groupOfCommit(found index.Found) (*group, error) {
	owners, err := s.ix.Owners(found.Node)
	if !slices.ContainsFunc(owners, s.keep.mayKeep) {
		return nil, err
	}
	f, err := s.engine.Commit(found.Node)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(f.Starts, func(start fix.Start) bool { return !s.seen[identity(start.Change)] })
	if i < 0 {
		return nil, nil
	}
	commit, err := commitRef(s.ix, found.Node)
	return &group{found: found, match: f.Starts[i].Change, headline: f.Starts[i].Change, subject: commit.Commit, traced: f, fix: f}, err
}

// judge gives its verdicts to each of some groups that has none yet.
func (s *search) judge(ctx context.Context, groups []*group) error {
	_, err := parallel.Map(ctx, groups, func(g *group) (_ struct{}, err error) {
		if g.streams == nil {
			g.streams, _, err = verdictsOn(s.ix, g.fix)
		}
		return struct{}{}, err
	})
	return err
}

func (s *search) hit(g *group) (hit Hit, err error) {
	hit = Hit{
		Subject: g.subject, Score: math.Round(g.found.Score*1000) / 1000,
		Issues: []string{}, Streams: g.streams, Matches: append([]Match{}, matchesOf(s.ix, g.traced, g.fix)...),
	}
	for i, m := range hit.Matches {
		if g.match != nil && m.Ref == refOf(g.match) {
			hit.Matches[i].Via, hit.Matches[i].Evidence = "words", "matches the words"
		}
		for _, id := range m.Issues {
			if !m.Undoes && !m.Partial && !slices.Contains(hit.Issues, id) {
				hit.Issues = append(hit.Issues, id)
			}
		}
	}
	if hit.Note, err = s.noteOf(g); err != nil {
		return hit, err
	}
	if g.headline != nil {
		hit.Ref = refOf(g.headline)
	} else {
		hit.Title, hit.Issues = hit.Note.Summary, append(hit.Issues, hit.Note.Bugs...)
	}
	if s.in >= 0 {
		if hit.In, err = inOf(s.ix, g.fix, advice.New(s.ix, g.fix.Tracks, s.in)); err != nil {
			return hit, err
		}
	}
	excerpt := ""
	if g.match != nil {
		excerpt, err = s.words.Excerpt(g.found.Node, hit.Title)
	}
	hit.Marked, hit.Excerpt = s.mark(hit.Title), s.mark(excerpt)
	return hit, err
}

// headline returns the change whose title a hit is shown by. A backport's is
// mostly the original's with another bug and a branch put before it.
func (s *search) headline(best *index.Change, f *fix.Fix) *index.Change {
	if len(f.Parts) != 1 || f.Parts[0].Original.Change.Bulk {
		return best
	}
	original := f.Parts[0].Original.Change
	marked := s.mark(original.Title)
	for _, piece := range s.mark(best.Title) {
		if piece.Match && !slices.Contains(marked, piece) {
			return best
		}
	}
	return original
}

func (s *search) mark(line string) (pieces []Text) {
	at := 0
	for _, span := range s.words.Highlight(line) {
		pieces, at = append(pieces, Text{Text: line[at:span[0]]}, Text{line[span[0]:span[1]], true}), span[1]
	}
	return slices.DeleteFunc(append(pieces, Text{Text: line[at:]}), func(t Text) bool { return t.Text == "" })
}
