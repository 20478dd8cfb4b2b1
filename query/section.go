package query

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reldex/reldex/index"
)

// fill gives each range its entries: from history, else from published
// changelogs, else it is a gap.
func (c *changelog) fill(ctx context.Context, log *Log, ranges []index.Range) error {
	sections, missing := make([]Section, len(ranges)), make([]error, len(ranges))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range ranges {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				sections[i], err = c.section(r)
			}
			if errors.Is(err, index.ErrNoHistory) {
				missing[i], err = err, nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	published := 0
	for i, s := range sections {
		if missing[i] != nil {
			var err error
			if s.Published, err = c.fromPublished(&s); err == nil && !s.Published {
				err = c.addGap(log, s, missing[i])
			}
			if err != nil {
				return err
			}
		}
		if s.Published {
			published++
		}
		if len(s.Entries) > 0 || s.Elided > 0 || s.Dropped > 0 {
			log.Sections = append(log.Sections, s)
		}
	}
	if published > 0 {
		log.Notes = append(log.Notes, fmt.Sprintf("%d of the sections come from published changelogs, for want of history.", published))
	}
	return nil
}

func (c *changelog) addGap(log *Log, s Section, missing error) error {
	repos, err := c.ix.Repos()
	gap := Gap{Repo: s.Source, Images: s.Images, From: s.From, To: s.To, Cause: missing.Error(), Remedy: historyRemedy}
	for _, source := range []string{c.oldSource(s.Images[0], s.Source), s.Source} {
		name := index.RepoName(source)
		if i := slices.IndexFunc(repos, func(r index.Repo) bool { return r.Name == name || r.Name == source }); i >= 0 && repos[i].Problem != "" {
			gap.Cause = missing.Error() + ": " + repos[i].Problem
		}
	}
	log.Gaps = append(log.Gaps, gap)
	return err
}

// section lists a range from history. If that lacks either end, the section
// comes back empty, with an error that wraps index.ErrNoHistory.
func (c *changelog) section(r index.Range) (Section, error) {
	s := Section{Images: r.Images, Source: r.Source, From: r.From, To: r.To}
	from, to := index.Image{Source: c.oldSource(r.Images[0], r.Source), Commit: r.From}, index.Image{Source: r.Source, Commit: r.To}
	span, err := c.ix.Span(from, to)
	if err != nil {
		return s, err
	}
	commits, err := c.rules.commits(span)
	if err != nil {
		return s, err
	}
	if s.Entries, s.Elided = c.rules.entries(commits); !c.rules.complete {
		return s, nil
	}

	t := newTracer(c.ix)
	for i, commit := range commits {
		if s.Entries[i].Reverted, err = t.revertedIn(commit.Node, c.end); err != nil {
			return s, err
		}
	}
	if s.Direction, err = span.Direction(); err != nil || s.Direction != index.Backwards {
		return s, err
	}
	if span, err = c.ix.Span(to, from); err != nil {
		return s, err
	}
	dropped, err := span.FirstParents()
	s.Dropped = len(dropped)
	return s, err
}

// oldSource returns the repository that an image had in FROM.
func (c *changelog) oldSource(image, otherwise string) string {
	if i := slices.IndexFunc(c.from.Images, func(im index.Image) bool { return im.Name == image }); i >= 0 && c.from.Images[i].Source != "" {
		return c.from.Images[i].Source
	}
	return otherwise
}

// fromPublished fills a section from the published changelogs that lead to TO,
// if their ranges join up to its own.
func (c *changelog) fromPublished(s *Section) (bool, error) {
	seen := map[string]bool{}
	var walk func(release *index.Release, end string) (bool, error)
	walk = func(release *index.Release, end string) (bool, error) {
		if seen[release.Version] {
			return false, nil
		}
		seen[release.Version] = true
		for _, log := range slices.Backward(release.Changelogs) {
			start, entries, elided := end, len(s.Entries), s.Elided
			if i := slices.IndexFunc(log.Ranges, func(r index.Range) bool {
				return index.RepoName(r.Source) == index.RepoName(s.Source) && sameCommit(r.To, end) && slices.Contains(r.Images, s.Images[0])
			}); i >= 0 {
				start, s.Elided = log.Ranges[i].From, s.Elided+log.Ranges[i].Elided
				for _, entry := range log.Ranges[i].Entries {
					s.Entries = append(s.Entries, Entry{Entry: entry})
				}
				if sameCommit(start, s.From) {
					return true, nil
				}
			}
			// Only within a stream does one range follow on from another.
			if earlier, err := Find(c.ix, log.From, release.Arch); err == nil && index.StreamOf(log.From) == index.StreamOf(release.Version) {
				r, err := c.ix.Release(earlier)
				if err != nil {
					return false, err
				}
				if joined, err := walk(r, start); joined || err != nil {
					return joined, err
				}
			}
			s.Entries, s.Elided = s.Entries[:entries], elided
		}
		return false, nil
	}
	return walk(c.to, s.To)
}

// sameCommit allows for the eight digits that a changelog gives of a commit
// outside GitHub.
func sameCommit(a, b string) bool {
	n := min(len(a), len(b))
	return n >= 8 && a[:n] == b[:n]
}
