package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query"
)

// Gaps words gaps as [Gap] does, but gives one line to those that have one cause.
// A range of commits, or a feed, keeps a line of its own.
func Gaps(gaps []query.Gap) (lines []string) {
	var groups [][]query.Gap
	for _, g := range gaps {
		i := slices.IndexFunc(groups, func(group []query.Gap) bool { return group[0].Cause == g.Cause && group[0].To == "" })
		if i < 0 || g.To != "" || g.Feed != "" {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], g)
	}
	for _, group := range groups {
		lines = append(lines, Gap(joined(group)))
	}
	return lines
}

// joined returns a gap that stands for several with one cause.
func joined(gaps []query.Gap) query.Gap {
	if len(gaps) == 1 {
		return gaps[0]
	}
	var repos, releases []string
	for _, g := range gaps {
		repos, releases = append(repos, g.Repo), append(releases, g.Releases...)
	}
	slices.Sort(repos)
	repos = slices.Compact(repos)
	slices.Sort(releases)
	releases = slices.Compact(releases)
	slices.SortFunc(releases, index.CompareVersions)
	const named = 3
	if len(repos) > named {
		repos = append(repos[:named-1], fmt.Sprint("and ", len(repos)-named+1, " other repositories"))
	}
	return query.Gap{Repo: strings.Join(repos, ", "), Releases: releases, Cause: gaps[0].Cause}
}
