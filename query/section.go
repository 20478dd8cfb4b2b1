package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/parallel"
)

// A listedRange is a range with what history says of it.
type listedRange struct {
	Section
	missing   error // why history says nothing, if it does not
	unrelated bool  // its two ends have no commit in common
}

// unrelatedNote ends the note about a range whose ends have no commit in common.
const unrelatedNote = "so the whole of the new history is listed, and what the old one fixed may be gone."

// fill gives each range its entries: from history, else from published
// changelogs, else it is a gap.
func (c *changelog) fill(ctx context.Context, log *Log, ranges []index.Range) error {
	listed, err := parallel.Map(ctx, ranges, func(r index.Range) (listedRange, error) {
		listed := listedRange{Section: Section{Images: r.Images, Source: r.Source, From: r.From, To: r.To}}
		err := c.fromHistory(&listed)
		return listed, err
	})
	if err != nil {
		return err
	}
	published := 0
	for _, r := range listed {
		if r.missing != nil {
			if err := c.fillMissing(log, &r); err != nil {
				return err
			}
		}
		if r.Published {
			published++
		}
		if r.unrelated && !log.Complete {
			log.Notes = append(log.Notes, fmt.Sprintf("%s moved to an unrelated history in %s, %s", strings.Join(r.Images, ", "), r.Source, unrelatedNote))
		}
		if len(r.Entries) > 0 || r.Elided > 0 || r.Dropped > 0 {
			log.Sections = append(log.Sections, r.Section)
		}
	}
	if published > 0 {
		log.Notes = append(log.Notes, fmt.Sprintf("%d of the sections come from published changelogs, for want of history.", published))
	}
	return nil
}

// fillMissing fills a range from published changelogs, or else adds its gap to the log.
func (c *changelog) fillMissing(log *Log, r *listedRange) (err error) {
	r.Published, err = c.fromPublished(&r.Section)
	if err != nil || r.Published {
		return err
	}
	repos, err := c.ix.Repos()
	gap := Gap{Repo: r.Source, Images: r.Images, From: r.From, To: r.To, Cause: r.missing.Error(), Remedy: historyRemedy}
	for _, source := range []string{c.oldSource(r.Images[0], r.Source), r.Source} {
		i := slices.IndexFunc(repos, func(repo index.Repo) bool { return repo.Name == index.RepoName(source) || repo.Name == source })
		if i >= 0 && repos[i].Problem != "" {
			gap.Cause = r.missing.Error() + ": " + repos[i].Problem
		}
	}
	if r.Source == "" {
		gap.Cause, gap.Remedy = "the payloads state no repository for it, and none in the index has the commit", sourceRemedy
	}
	log.Gaps = append(log.Gaps, gap)
	return err
}

// fromHistory lists a range's commits, or notes that history lacks one of its ends.
func (c *changelog) fromHistory(r *listedRange) (err error) {
	if r.Source == "" {
		if r.Source, err = c.sourceOf(r.To); err != nil {
			return err
		}
	}
	from, to := index.Image{Source: c.oldSource(r.Images[0], r.Source), Commit: r.From}, index.Image{Source: r.Source, Commit: r.To}
	span, err := c.ix.Span(from, to)
	if errors.Is(err, index.ErrNoHistory) {
		r.missing = err
		return nil
	} else if err != nil {
		return err
	}
	commits, err := c.rules.commits(span)
	if err != nil {
		return err
	}
	r.Entries, r.Elided = c.rules.entries(commits)

	// Finding the direction scans the repository's whole graph. An unrelated history
	// is listed down to its first commit, which is no merge, so most ranges are spared.
	mayBeUnrelated := len(commits) > 0 && !commits[len(commits)-1].Merge
	if !c.rules.complete && !mayBeUnrelated {
		return nil
	}
	direction, err := span.Direction()
	r.unrelated = direction == index.Unrelated
	if err != nil || !c.rules.complete {
		return err
	}
	r.Direction = direction
	if direction == index.Backwards {
		r.Dropped, err = c.countChanges(to, from)
		return err
	}
	return c.markReverted(r.Entries, commits)
}

func (c *changelog) countChanges(from, to index.Image) (int, error) {
	span, err := c.ix.Span(from, to)
	if err != nil {
		return 0, err
	}
	commits, err := span.FirstParents()
	return len(commits), err
}

// markReverted takes a complete log's entries, of which each commit has one.
func (c *changelog) markReverted(entries []Entry, commits []index.Logged) (err error) {
	for i, commit := range commits {
		if entries[i].Reverted, err = revertedIn(c.ix, commit.Node, c.end); err != nil {
			return err
		}
	}
	return nil
}

// sourceOf returns an indexed repository that has a commit, or "".
func (c *changelog) sourceOf(commit string) (string, error) {
	if _, whole := index.ParseHash(commit); !whole {
		return "", nil
	}
	nodes, err := c.ix.Commits(commit)
	if err != nil || len(nodes) == 0 {
		return "", err
	}
	_, repo, err := c.ix.Commit(nodes[0])
	return repoURL(repo), err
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
