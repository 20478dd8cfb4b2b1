package search

import (
	"context"
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/route"
)

// KnownIssue is a known issue of the release notes that matches.
type KnownIssue struct {
	*Hit
	Releases []string // whose notes list it, oldest first
	FitsWell bool
}

// KnownIssues returns up to n known issues that match, best first. One that the notes of
// several releases list comes once.
func (s *Search) KnownIssues(ctx context.Context, keep func(KnownIssue) bool, n int) (issues []KnownIssue, err error) {
	notes, err := s.words.KnownIssues(ctx)
	for _, note := range notes {
		i := slices.IndexFunc(issues, func(old KnownIssue) bool { return isSameIssue(old.Found.Note, note.Note) })
		if i < 0 {
			i, issues = len(issues), append(issues, KnownIssue{Hit: &Hit{Found: index.Found{Note: note.Note}}, FitsWell: note.FitsWell})
		}
		issues[i].Releases = append(issues[i].Releases, note.Release)
	}
	var kept []KnownIssue
	for i := 0; i < len(issues) && len(kept) < n && err == nil; i++ {
		issue := issues[i]
		slices.SortFunc(issue.Releases, index.CompareVersions)
		issue.Releases = slices.Compact(issue.Releases)
		if err = s.traceNote(issue.Hit); err == nil && keep(issue) {
			kept = append(kept, issue)
		}
	}
	return kept, err
}

func isSameIssue(a, b *index.Note) bool {
	return a.Text == b.Text || slices.ContainsFunc(a.Bugs, func(bug string) bool { return slices.Contains(b.Bugs, bug) })
}

// Concerning narrows risks and known issues to those of a stream, and of a release. Either may be "".
type Concerning struct{ Stream, Version string }

// AnyStreamOf reports whether one of some versions is of the stream, and of the release's.
func (c Concerning) AnyStreamOf(versions []string) bool {
	return slices.ContainsFunc(versions, func(version string) bool {
		isOfRelease := c.Version == "" || index.StreamOf(version) == index.StreamOf(c.Version)
		return isOfRelease && c.allowsStreamOf(version)
	})
}

func (c Concerning) allowsStreamOf(version string) bool {
	return c.Stream == "" || index.StreamOf(version).String() == c.Stream
}

// Risk is an update risk that matches.
type Risk struct {
	Name     string
	FitsWell bool
}

// Risks returns up to n risks whose names and messages match, best first.
func (s *Search) Risks(ctx context.Context, graph *route.Graph, c Concerning, n int) (risks []Risk, err error) {
	messages, isWanted := map[string]string{}, map[string]bool{}
	for _, version := range graph.Risky() {
		isAsked := c.Version == "" || c.Version == version
		for _, risk := range graph.RisksOf(version) {
			messages[risk.Name] = risk.Message // the latest wording
			if isAsked && c.allowsStreamOf(version) {
				isWanted[risk.Name] = true
			}
		}
	}
	// All are ranked, for it takes many to tell which words are common in risks.
	names := slices.Sorted(maps.Keys(messages))
	var texts []string
	for _, name := range names {
		texts = append(texts, name+"\n"+messages[name])
	}
	hits, err := s.words.Among(ctx, texts)
	for _, hit := range hits {
		if name := names[hit.Place]; isWanted[name] && len(risks) < n {
			risks = append(risks, Risk{name, hit.FitsWell})
		}
	}
	return risks, err
}
