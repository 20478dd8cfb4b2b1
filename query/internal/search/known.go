package search

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/route"
)

// maxOthers is how many a search gives of each kind of thing besides its hits.
const maxOthers = 3

// KnownIssue is a known issue of the release notes that matches.
type KnownIssue struct {
	*Hit
	Releases []string // whose notes list it, oldest first
	FitsWell bool
}

// KnownIssues returns the few known issues that match, best first. One that the notes of
// several releases list comes once.
func (s *Search) KnownIssues(ctx context.Context) (issues []KnownIssue, err error) {
	notes, err := s.words.KnownIssues(ctx)
	for _, note := range notes {
		i := slices.IndexFunc(issues, func(old KnownIssue) bool { return isSameIssue(old.Found.Note, note.Note) })
		if i < 0 {
			i, issues = len(issues), append(issues, KnownIssue{Hit: &Hit{Found: index.Found{Note: note.Note}}, FitsWell: note.FitsWell})
		}
		issues[i].Releases = append(issues[i].Releases, note.Release)
	}
	var kept []KnownIssue
	for i := 0; i < len(issues) && len(kept) < maxOthers && err == nil; i++ {
		issue := issues[i]
		slices.SortFunc(issue.Releases, release.CompareVersions)
		issue.Releases = slices.Compact(issue.Releases)
		if err = s.traceNote(issue.Hit); err == nil && s.concernsFilter(issue) {
			kept = append(kept, issue)
		}
	}
	return kept, err
}

func isSameIssue(a, b *fact.Note) bool {
	return a.Text == b.Text || slices.ContainsFunc(a.Bugs, func(bug string) bool { return slices.Contains(b.Bugs, bug) })
}

// concernsFilter reports whether an issue is of the filter's stream, and of a release that lacks its fix.
func (s *Search) concernsFilter(issue KnownIssue) bool {
	sufferer := s.filter.Sufferer()
	if sufferer == None {
		return slices.ContainsFunc(issue.Releases, s.filter.keepsStreamOf)
	}
	version := s.ix.Releases()[sufferer].Version
	isOfItsStream := func(listing string) bool { return release.StreamOf(listing) == release.StreamOf(version) }
	return s.filter.keepsStreamOf(version) && slices.ContainsFunc(issue.Releases, isOfItsStream) && issue.Fix.Status(sufferer) != fix.Present
}

func (f Filter) keepsStreamOf(version string) bool {
	return f.Stream == "" || release.StreamOf(version).String() == f.Stream
}

// Risk is an update risk that matches.
type Risk struct {
	Name     string
	FitsWell bool
}

// Risks returns the few risks whose names and messages match, best first.
func (s *Search) Risks(ctx context.Context, graph *route.Graph) (risks []Risk, err error) {
	sufferer := s.filter.Sufferer()
	messages, isWanted := map[string]string{}, map[string]bool{}
	for _, version := range graph.Risky() {
		isAsked := sufferer == None || s.ix.Releases()[sufferer].Version == version
		for _, risk := range graph.RisksOf(version) {
			messages[risk.Name] = risk.Message // the latest wording
			if isAsked && s.filter.keepsStreamOf(version) {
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
		if name := names[hit.Place]; isWanted[name] && len(risks) < maxOthers {
			risks = append(risks, Risk{name, hit.FitsWell})
		}
	}
	return risks, err
}

// Lead is something other than a fix that a search has met: an advisory, a module
// at its newest shipped version, or an id that only the vendor tells of.
type Lead struct {
	Subject string `json:"subject"` // for [Which]
	Title   string `json:"title,omitempty"`
}

// Leads returns the few advisories and modules that have the words.
func (s *Search) Leads(ctx context.Context) (leads []Lead, err error) {
	advisories, advisoriesErr := s.words.Advisories(ctx, maxOthers)
	modules, modulesErr := s.words.Modules(ctx, maxOthers)
	for _, a := range advisories {
		leads = append(leads, Lead{a.ID, a.Summary})
	}
	for _, m := range modules {
		leads = append(leads, Lead{m.Path + "@" + m.ShippedVersion(), "a Go module, at the newest version that a release ships"})
	}
	return leads, cmp.Or(advisoriesErr, modulesErr)
}
