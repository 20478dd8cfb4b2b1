package query

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
)

type search struct {
	*tracer
	words   *index.Search
	tracks  tracks
	seen    map[index.Node]bool // the changes that earlier hits stand for
	commits map[index.Hash]bool // what was found, in whichever repository
}

// A group is a hit in the making.
type group struct {
	found index.Found
	seeds []seed
	fix   fix

	streams []Verdict // set by judge
	matches []Match   // set by judge, if the hit is listed
}

// best returns up to n groups, best first.
func (s *search) best(ctx context.Context, keep *filter, n int) (groups []*group, err error) {
	for found, err := range s.words.Ranked(ctx, keep.repo) {
		g := &group{found: found}
		if err == nil {
			g.seeds, g.fix, err = s.fixOf(found.Node, keep)
		}
		if err != nil {
			return nil, err
		}
		if g.fix != nil {
			groups = append(groups, g)
		}
		if len(groups) == n {
			break
		}
	}
	return groups, nil
}

// fixOf returns the fix that something found belongs to, or nil if the filter
// drops it or an earlier hit stands for it.
func (s *search) fixOf(node index.Node, keep *filter) ([]seed, fix, error) {
	if s.seen[node] {
		return nil, nil, nil
	}
	seeds, err := s.seedsOf(node, "words", "matches the words", "brought in a commit that matches")
	if err != nil || len(seeds) == 0 || s.commits[seeds[0].change.Commit] && seeds[0].via == "words" {
		return nil, nil, err
	}
	f, err := s.assemble(seeds)
	if err != nil || !keep.fix(f) {
		return nil, nil, err
	}
	others, err := s.siblings(seeds[0])
	if len(others) > 0 {
		seeds = append(seeds, others...)
		f, err = s.assemble(seeds)
	}
	if err != nil {
		return nil, nil, err
	}
	// A rebase is one hit, however many of its commits match.
	if !slices.ContainsFunc(seeds, func(seed seed) bool { return !s.seen[seed.change.Node] }) {
		return nil, nil, nil
	}
	for _, p := range f {
		for _, e := range p.events {
			if s.seen[e.change.Node] = s.seen[e.change.Node] || !e.partial; !e.partial && e.change.Commit != (index.Hash{}) {
				s.commits[e.change.Commit] = true
			}
		}
	}
	return seeds, f, nil
}

// siblings returns the other changes for the one bug that a change's title
// names, and those of its repository for the one CVE. Without them, a hit would
// show a release that has only part of the fix.
func (s *search) siblings(found seed) (seeds []seed, err error) {
	if found.via != "words" || found.change.Routine {
		return nil, nil
	}
	for _, isKind := range []func(id string) bool{isBug, isCVE} {
		id, ok := soleFix(found.change, isKind)
		if !ok {
			continue
		}
		others, _, err := s.seedsNaming(id)
		if err != nil {
			return nil, err
		}
		seeds = append(seeds, slices.DeleteFunc(others, func(other seed) bool {
			return other.change.Node == found.change.Node || isCVE(id) && other.change.Repo != found.change.Repo
		})...)
	}
	return seeds, nil
}

// judge finds the releases of some groups. That takes longer than ranking, and
// needs nothing of one group for another, so it uses every processor.
func (s *search) judge(ctx context.Context, counted, listed []*group) error {
	inFull := map[*group]bool{}
	for _, g := range counted {
		inFull[g] = false
	}
	for _, g := range listed {
		inFull[g] = true
	}
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for g, full := range inFull {
		work.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := newTracer(s.ix).locate(g.fix); err != nil {
				return err
			}
			if g.streams, _ = g.fix.verdicts(s.ix, s.tracks); full {
				g.matches = g.fix.matches(s.ix, s.tracks, g.seeds)
			}
			return nil
		})
	}
	return work.Wait()
}

func (s *search) hit(g *group) (Hit, error) {
	hit := Hit{
		Ref: refOf(s.headline(g.seeds[0].change, g.fix)), Score: math.Round(g.found.Score*1000) / 1000,
		Issues: []string{}, Streams: g.streams, Matches: g.matches,
	}
	for _, m := range hit.Matches {
		for _, id := range m.Issues {
			if !m.Undoes && !m.Partial && !slices.Contains(hit.Issues, id) {
				hit.Issues = append(hit.Issues, id)
			}
		}
	}
	excerpt, err := s.words.Excerpt(g.found.Node, hit.Title)
	hit.Marked, hit.Excerpt = s.mark(hit.Title), s.mark(excerpt)
	return hit, err
}

// headline returns the change whose title a hit is shown by. A backport's is
// mostly the original's with another bug and a branch put before it.
func (s *search) headline(best *index.Change, f fix) *index.Change {
	original := f[0].root
	if len(f) > 1 || original.change == best || original.change.Bulk {
		return best
	}
	marked := s.mark(original.change.Title)
	for _, piece := range s.mark(best.Title) {
		if piece.Match && !slices.Contains(marked, piece) {
			return best
		}
	}
	return original.change
}

func (s *search) mark(line string) (pieces []Text) {
	at := 0
	for _, span := range s.words.Highlight(line) {
		pieces, at = append(pieces, Text{Text: line[at:span[0]]}, Text{line[span[0]:span[1]], true}), span[1]
	}
	return slices.DeleteFunc(append(pieces, Text{Text: line[at:]}), func(t Text) bool { return t.Text == "" })
}
