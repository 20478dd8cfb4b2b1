package changelog

import (
	"context"
	"errors"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/git"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/parallel"
)

// A Lister gives entries to the ranges of commits between two releases.
type Lister struct {
	Rules
	Index    *index.Index
	From, To *index.Release
	// Find returns the position of the release that a published changelog starts from.
	Find func(version, arch string) (int, error)
}

// A Range is a range of commits, with all that is known of it.
type Range struct {
	release.Range
	// Commits has one for each entry, unless the entries are a published changelog's.
	Commits   []index.Logged
	Published bool
	// Missing says why neither history nor a published changelog has the range, or is "".
	Missing string
	// Direction is known if the rules are complete, or the two ends are unrelated.
	Direction index.Direction
	// Dropped counts the changes that a backward range takes away, if the rules are complete.
	Dropped int
}

// List fills each range from history, or else from published changelogs.
func (l Lister) List(ctx context.Context, ranges []release.Range) ([]Range, error) {
	return parallel.Map(ctx, ranges, func(bare release.Range) (Range, error) {
		r := Range{Range: release.Range{Images: bare.Images, Source: bare.Source, From: bare.From, To: bare.To}}
		err := l.fromHistory(&r)
		if errors.Is(err, index.ErrNoHistory) {
			err = l.withoutHistory(&r, err.Error())
		}
		return r, err
	})
}

func (l Lister) fromHistory(r *Range) (err error) {
	if r.Source == "" {
		if r.Source, err = l.sourceOf(r.To); err != nil {
			return err
		}
	}
	from, to := index.Image{Source: l.oldSource(r), Commit: r.From}, index.Image{Source: r.Source, Commit: r.To}
	span, err := l.Index.Span(from, to)
	if err != nil {
		return err
	}
	commits, err := l.commits(span)
	if err != nil {
		return err
	}
	r.Entries, r.Commits, r.Elided = l.entries(commits)

	// Finding the direction scans the repository's whole graph. An unrelated history
	// is listed down to its first commit, which is no merge, so most ranges are spared.
	mayBeUnrelated := len(commits) > 0 && !commits[len(commits)-1].Merge
	if l.Complete || mayBeUnrelated {
		r.Direction, err = span.Direction()
	}
	if err == nil && l.Complete && r.Direction == index.Backwards {
		r.Dropped, err = l.countChanges(to, from)
	}
	return err
}

// withoutHistory fills a range from published changelogs, or else says why it is missing.
func (l Lister) withoutHistory(r *Range, cause string) (err error) {
	if r.Published, err = l.fromPublished(&r.Range); err != nil || r.Published {
		return err
	}
	repos, err := l.Index.Repos()
	r.Missing = cause
	for _, source := range []string{l.oldSource(r), r.Source} {
		i := slices.IndexFunc(repos, func(repo index.Repo) bool { return repo.Name == release.RepoName(source) || repo.Name == source })
		if i >= 0 && repos[i].Problem != "" {
			r.Missing = cause + ": " + repos[i].Problem
		}
	}
	return err
}

func (l Lister) countChanges(from, to index.Image) (int, error) {
	span, err := l.Index.Span(from, to)
	if err != nil {
		return 0, err
	}
	commits, err := span.FirstParents()
	return len(commits), err
}

// sourceOf returns an indexed repository that has a commit, or "".
func (l Lister) sourceOf(commit string) (string, error) {
	if _, whole := git.ParseHash(commit); !whole {
		return "", nil
	}
	nodes, err := l.Index.Commits(commit)
	if err != nil || len(nodes) == 0 {
		return "", err
	}
	_, repo, err := l.Index.Commit(nodes[0])
	return "https://" + repo, err
}

// oldSource returns the repository that a range's image had in FROM.
func (l Lister) oldSource(r *Range) string {
	if i := slices.IndexFunc(l.From.Images, func(im index.Image) bool { return im.Name == r.Images[0] }); i >= 0 && l.From.Images[i].Source != "" {
		return l.From.Images[i].Source
	}
	return r.Source
}
