package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/changelog"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/held"
	"github.com/reldex/reldex/query/internal/search"
)

// Besides its hits, a search gives maxOthers of each other kind of thing, and maxChanged of what an update changed.
const maxOthers, maxChanged = 3, 6

// wantsProblems reports whether to look for risks and known issues. They belong to no repository and
// no year, and a filter for the fixes of one release does not ask for them.
func (s *searching) wantsProblems() bool {
	o := s.options
	asksForFixes := s.filter.Update == nil && o.From+o.To != ""
	return o.Offset == 0 && o.Repo+o.Image == "" && o.Year == 0 && !asksForFixes
}

// sufferer returns the release that a risk or a known issue must concern, or [search.None].
func (s *searching) sufferer() int {
	if s.filter.Update != nil {
		return s.filter.To
	}
	return s.filter.FixedAfter
}

func (s *searching) addRisks(ctx context.Context) error {
	if !s.wantsProblems() {
		return nil
	}
	asked := s.guide.From()
	if asked == advice.None {
		asked = s.sufferer()
	}
	graph, err := graphFor(s.ix, asked, s.options.Arch)
	if err != nil {
		return err
	}
	if s.filter.Update != nil && !graph.Covers(s.To) {
		s.NotCompared = append(s.NotCompared, fmt.Sprintf("The risks of %s are not known: %s.", s.To, risksRemedy))
	}
	matches, err := s.search.Risks(ctx, graph, search.Concerning{Stream: s.filter.Stream, Version: versionOf(s.ix, s.sufferer())}, maxOthers)
	for _, match := range matches {
		risk := RiskHit{RiskSpread: *spreadOf(graph, match.Name), Weak: !match.FitsWell}
		if asked != advice.None && !risk.Weak {
			risk.In = risk.in(versionOf(s.ix, asked))
		}
		s.Risks = append(s.Risks, risk)
	}
	return err
}

func (s *searching) addKnownIssues(ctx context.Context) error {
	if !s.wantsProblems() {
		return nil
	}
	sufferer := s.sufferer()
	concerning := search.Concerning{Stream: s.filter.Stream, Version: versionOf(s.ix, sufferer)}
	issues, err := s.search.KnownIssues(ctx, func(issue search.KnownIssue) bool {
		isFixed := sufferer != search.None && issue.Fix.Status(sufferer) == fix.Present
		return concerning.AnyStreamOf(issue.Releases) && !isFixed
	}, maxOthers)
	if err != nil {
		return err
	}
	for _, issue := range issues {
		hit := KnownIssueHit{Note: noteOf(*issue.Found.Note), Releases: issue.Releases, Weak: !issue.FitsWell}
		var inErr error
		hit.In, inErr = s.standingOf(issue.Fix, hit.Weak)
		if hit.Streams, _, err = verdictsOn(s.ix, issue.Fix); err != nil || inErr != nil {
			return cmp.Or(err, inErr)
		}
		s.KnownIssues = append(s.KnownIssues, hit)
	}
	return nil
}

// addChangedPackages adds the RPMs and the Go modules that an update changed, and whose names fit.
func (s *searching) addChangedPackages(context.Context) error {
	if s.filter.Update == nil || !s.wantsProblems() {
		return nil
	}
	from, fromErr := s.ix.Release(s.filter.From)
	to, toErr := s.ix.Release(s.filter.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	rpms, lacking, rpmErr := changelog.DiffPackages(s.ix, from, to)
	modules, err := ModulesDiff(s.ix, s.options.From, s.options.To, ModuleOptions{Arch: s.options.Arch})
	if err = cmp.Or(rpmErr, err); err != nil {
		return err
	}
	if len(lacking) > 0 {
		s.NotCompared = append(s.NotCompared, fmt.Sprintf("The index has no RPMs of %s: %s.", strings.Join(lacking, " or "), held.RPMRemedy))
	}
	if len(modules.Gaps) > 0 {
		s.NotCompared = append(s.NotCompared, "The Go modules of some images are not known.")
	}
	for _, rpm := range search.Fitting(s.search, rpms, func(p PackageChange) string { return p.Name }, maxChanged) {
		s.Packages = append(s.Packages, PackageHit{PackageChange: rpm, Kind: "rpm"})
	}
	s.Packages = append(s.Packages, search.Fitting(s.search, changedModules(modules), func(p PackageHit) string { return p.Name }, maxChanged)...)
	return nil
}

// changedModules lists each module once, from the lowest version that an image had to the highest that one has.
func changedModules(diff *ModuleListing) (all []PackageHit) {
	places := map[string]int{}
	for _, image := range diff.Images {
		for _, m := range image.Modules {
			if _, isKnown := places[m.Path]; !isKnown {
				places[m.Path], all = len(all), append(all, PackageHit{PackageChange: PackageChange{Name: m.Path}, Kind: "module"})
			}
			hit := &all[places[m.Path]]
			hit.Images = slices.Compact(append(hit.Images, image.Image))
			isLower := m.Was != "" && semver.Compare(m.Was, hit.From) < 0
			if hit.From == "" || isLower {
				hit.From = m.Was
			}
			if hit.To == "" || semver.Compare(m.Version, hit.To) > 0 {
				hit.To = m.Version
			}
		}
	}
	return all
}

func (s *searching) addChangedGates(context.Context) error {
	if s.filter.Update == nil || !s.wantsProblems() {
		return nil
	}
	from, fromErr := s.ix.Release(s.filter.From)
	to, toErr := s.ix.Release(s.filter.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	table := changelog.DiffGates(from, to)
	for _, row := range search.Fitting(s.search, table.Rows, func(row index.GateRow) string { return row.Gate }, maxChanged) {
		gate := GateHit{Name: row.Gate, Changes: []string{}}
		for i, column := range table.Columns {
			if hasChanged := strings.HasSuffix(row.Status[i], ")"); hasChanged {
				gate.Changes = append(gate.Changes, fmt.Sprintf("%s, %s: %s", column.FeatureSet, column.Profile, row.Status[i]))
			}
		}
		s.FeatureGates = append(s.FeatureGates, gate)
	}
	return nil
}

// addLeads adds the advisories and the modules that have the words.
func (s *searching) addLeads(ctx context.Context) error {
	if s.options.hasFilter() || s.options.Offset > 0 {
		return nil
	}
	advisories, advisoriesErr := s.text.Words.Advisories(ctx, maxOthers)
	modules, modulesErr := s.text.Words.Modules(ctx, maxOthers)
	for _, a := range advisories {
		s.Leads = append(s.Leads, Lead{a.ID, a.Summary})
	}
	for _, m := range modules {
		s.Leads = append(s.Leads, Lead{m.Path + "@" + m.ShippedVersion(), "a Go module, at the newest version that a release ships"})
	}
	return cmp.Or(advisoriesErr, modulesErr)
}
