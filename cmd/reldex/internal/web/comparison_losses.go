package web

import (
	"path"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// narrowLosses keeps what concerns the repositories that some images have ever been built from.
func narrowLosses(ix *index.Index, losses *query.Losses, patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	isChosen := func(image string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			fits, _ := path.Match(strings.ToLower(strings.TrimSpace(pattern)), image) // the changelog has refused a bad pattern
			return fits
		})
	}
	repos, err := ix.Repos()
	chosen := map[string]bool{}
	for _, repo := range repos {
		chosen[repo.Name] = slices.ContainsFunc(repo.Images, isChosen)
	}
	isOthers := func(repo string) bool { return repo != "" && !chosen[repo] && !chosen[index.RepoName(repo)] }
	for _, list := range []*[]query.Loss{&losses.Fixes, &losses.Unmatched, &losses.Reverted, &losses.Uncertain, &losses.Housekeeping} {
		*list = slices.DeleteFunc(*list, func(loss query.Loss) bool { return isOthers(loss.Repo) })
	}
	losses.NotCompared = slices.DeleteFunc(losses.NotCompared, isOthers)
	losses.Gaps = slices.DeleteFunc(losses.Gaps, func(gap query.Gap) bool { return isOthers(gap.Repo) })
	return err
}

// dateReverts notes, of each fix that a release has reverted, the release of its stream that brought the revert.
func dateReverts(r *request, losses *query.Losses, to query.Release) error {
	for i, loss := range losses.Reverted {
		if loss.Commit == "" || loss.Note != "" {
			continue
		}
		answer, err := query.Which(r.Context(), r.ix, loss.Commit, query.WhichOptions{Arch: to.Arch})
		if err != nil {
			return err
		}
		at := slices.IndexFunc(answer.Streams, func(v query.Verdict) bool { return v.Stream == to.Stream })
		if at < 0 {
			continue
		}
		for _, step := range answer.Streams[at].History {
			if step.Status == query.Reverted && index.CompareVersions(step.Release, to.Version) <= 0 {
				losses.Reverted[i].Note = "reverted since " + step.Release
			}
		}
	}
	return nil
}
