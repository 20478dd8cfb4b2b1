package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/naming"
	"github.com/reldex/reldex/query/internal/search"
)

const (
	maxLimit = 1000
	// maxSearch is how many bytes of a search's text are read.
	maxSearch = 1 << 20
)

// SearchOptions are the settings of [Search]. Every filter applies before the limit.
type SearchOptions struct {
	Stream string // keep the fixes that this stream has
	Image  string // keep the repositories of the images with these names or patterns, apart by commas
	Repo   string // keep this repository: a URL, ORG/REPO or REPO
	// From keeps the fixes that a release lacks, and To those that it has. Together they ask for
	// suspects: all that came between a release that worked and one that does not.
	From, To   string
	FixedAfter string // keep the fixes that this release lacks, and a later one has
	Year       int    // keep what was merged in this year
	Arch       string // consider only this architecture

	Limit  int  // 20 if it is zero
	Offset int  // hits to pass over
	Facets bool // count the hits by stream, repository and year
}

// Search ranks fixes by how well their titles, branches, commits, images and release notes
// match some words, and finds the update risks and known issues that do. An id or a release
// among the words is used as such. Double quotes around some ask for them side by side, unless
// they look like part of a pasted message. Of a longer text, the first MiB is read.
func Search(ctx context.Context, ix *index.Index, text string, o SearchOptions) (*Results, error) {
	o.Limit = cmp.Or(o.Limit, 20)
	switch {
	case strings.TrimSpace(text) == "":
		return nil, fmt.Errorf("a search for nothing is %w", ErrInvalid)
	case o.Limit < 0 || o.Limit > maxLimit || o.Offset < 0 || o.Offset > 10*maxLimit:
		return nil, fmt.Errorf("a limit outside 1 to %d, or an offset outside 0 to %d, is %w", maxLimit, 10*maxLimit, ErrInvalid)
	}
	s, err := newSearching(ix, text[:min(len(text), maxSearch)], o)
	if err != nil {
		return nil, err
	}
	steps := []func(context.Context) error{s.addHits, s.addFacets, s.addIDs}
	if o.Offset == 0 && s.filter.KeepsProblems() {
		steps = append(steps, s.addRisks, s.addKnownIssues, s.addChanged)
	}
	if o.Offset == 0 && !s.filter.IsSet() {
		steps = append(steps, s.addLeads)
	}
	for _, step := range append(steps, s.addWhatIsLacking) {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &s.Results, nil
}

// searching is the answer of one search, in the making.
type searching struct {
	Results
	ix        *index.Index
	options   SearchOptions
	text      search.Text
	search    *search.Search
	filter    search.Filter
	guide     *advice.Guide // for the release that was asked about, if one was
	guideOfTo *advice.Guide // for the release that an update led to
	tracks    fix.Tracks
	anyHits   bool // on any page
}

func newSearching(ix *index.Index, text string, o SearchOptions) (*searching, error) {
	all, err := tracksOf(ix, o.Arch)
	if err != nil {
		return nil, err
	}
	s := &searching{ix: ix, options: o, tracks: fix.Tracks(all)}
	s.Results = Results{Query: text, Hits: []Hit{}, Risks: []RiskHit{}, KnownIssues: []KnownIssueHit{}, Packages: []PackageHit{}}
	if s.filter, err = searchFilter(ix, all, o); err != nil {
		return nil, err
	}
	asked := s.filter.FixedAfter
	s.text = search.Read(ix, text, func(version string) bool {
		_, err := Find(ix, version, o.Arch)
		return err == nil
	})
	if s.text.Version != "" {
		if asked, err = Find(ix, s.text.Version, o.Arch); err != nil {
			return nil, err
		}
	}
	if s.filter.Update != nil {
		s.From, s.To = versionOf(ix, s.filter.From), versionOf(ix, s.filter.To)
		s.guideOfTo = advice.New(ix, s.tracks, s.filter.To)
	}
	s.search, s.guide = search.New(ix, s.tracks, s.text.Words, s.filter), advice.New(ix, s.tracks, asked)
	return s, nil
}

// searchFilter looks up the names in some options.
func searchFilter(ix *index.Index, all tracks, o SearchOptions) (f search.Filter, err error) {
	f.Year = o.Year
	if o.Repo != "" {
		if f.Repos, err = findRepos(ix, o.Repo); len(f.Repos) == 0 {
			return f, cmp.Or(err, fmt.Errorf("repository %q is %w", o.Repo, ErrNotIndexed))
		}
	}
	if o.Image != "" {
		if f.ImageRepos, err = reposOfImages(ix, strings.Split(o.Image, ",")); err != nil {
			return f, err
		}
	}
	if o.Stream != "" {
		if all, err = all.only(o.Stream); err != nil {
			return f, err
		}
		f.Stream = all[0].Stream.String()
	}
	var toErr, fromErr, afterErr error
	f.To, toErr = naming.FindOptional(ix, o.To, o.Arch)
	f.From, fromErr = naming.FindOptional(ix, o.From, o.Arch)
	f.FixedAfter, afterErr = naming.FindOptional(ix, o.FixedAfter, o.Arch)
	if err = cmp.Or(toErr, fromErr, afterErr); err == nil && f.From >= 0 && f.To >= 0 {
		f.Update, err = search.NewUpdate(ix, f.From, f.To)
	}
	return f, err
}

func reposOfImages(ix *index.Index, patterns []string) ([]string, error) {
	isChosen, err := naming.IndexedImages(ix, patterns)
	if err != nil {
		return nil, err
	}
	repos, err := ix.Repos()
	names := []string{}
	for _, r := range repos {
		if slices.ContainsFunc(r.Images, isChosen) {
			names = append(names, r.Name)
		}
	}
	return names, err
}

func (s *searching) addFacets(ctx context.Context) (err error) {
	if !s.options.Facets {
		return nil
	}
	if s.Facets, err = s.search.Facets(ctx); err != nil {
		return err
	}
	for i, repo := range s.Facets.Repos {
		s.Facets.Repos[i].Value = repoURL(repo.Value)
	}
	return nil
}

// addChanged adds the RPMs, Go modules and feature gates that an update changed, and whose names fit.
func (s *searching) addChanged(context.Context) error {
	if s.filter.Update == nil {
		return nil
	}
	diff, err := ModulesDiff(s.ix, s.options.From, s.options.To, ModuleOptions{Arch: s.options.Arch})
	if err != nil {
		return err
	}
	modules := search.Modules{}
	for _, image := range diff.Images {
		for _, m := range image.Modules {
			modules.Add(image.Image, m.Path, m.Was, m.Version)
		}
	}
	changed, err := s.search.Changed(modules)
	s.Packages, s.FeatureGates = append(s.Packages, changed.Packages...), changed.Gates
	s.NotCompared = append(s.NotCompared, changed.NotCompared...)
	if len(diff.Gaps) > 0 {
		s.NotCompared = append(s.NotCompared, "The Go modules of some images are not known.")
	}
	return err
}

func (s *searching) addLeads(ctx context.Context) error {
	leads, err := s.search.Leads(ctx)
	s.Leads = append(s.Leads, leads...)
	return err
}

// addIDs answers each id among the words: for a release, if one stands there too.
func (s *searching) addIDs(ctx context.Context) (err error) {
	if id := search.ErratumIn(s.Query); id != "" {
		if s.Erratum, _, err = findErratum(s.ix, id); err != nil {
			return err
		}
	}
	for _, id := range s.text.IDs {
		answer, err := Which(ctx, s.ix, id, WhichOptions{In: s.text.Version, Arch: s.options.Arch})
		if err != nil {
			return err
		}
		isHit := slices.ContainsFunc(s.Hits, func(hit Hit) bool { return hit.Subject == id || slices.Contains(hit.Issues, id) })
		isKnown := answer.NotSearched == "" || answer.Vulnerability != nil
		isOnlyTheVendors := isKnown && !isHit && answer.Erratum == nil && len(answer.Matches) == 0
		switch {
		case s.text.Version != "":
			s.Answers = append(s.Answers, answer)
		case !isKnown && len(answer.Mentions)+len(answer.Notes) == 0:
			s.Unmatched = append(s.Unmatched, id)
		case answer.Vulnerability != nil, isOnlyTheVendors:
			s.Leads = append(s.Leads, Lead{Subject: id, Title: answer.Title})
		}
	}
	return nil
}

// addWhatIsLacking says why nothing was found, and what could hide a hit.
func (s *searching) addWhatIsLacking(ctx context.Context) (err error) {
	if !s.anyHits && s.filter.IsSet() {
		if s.Unfiltered, err = s.search.Unfiltered(ctx); err != nil {
			return err
		}
	}
	if !s.anythingFitsWell() {
		s.NotSearched = notSearchedIn(s.ix)
	}
	if s.Found() && s.filter.Update == nil {
		return nil
	}
	isSearched := func(_ string, release int) bool {
		return s.filter.Update == nil || release == s.filter.From || release == s.filter.To
	}
	incomplete, err := incompleteRepos(s.ix)
	incomplete = slices.DeleteFunc(incomplete, func(h incompleteRepo) bool { return !s.filter.KeepsRepo(h.Repo) })
	s.Gaps = incomplete.gaps(s.ix, isSearched)
	return err
}

func (s *searching) anythingFitsWell() bool {
	hasGoodHit := s.anyHits && !s.Weak
	hasGoodRisk := slices.ContainsFunc(s.Risks, func(r RiskHit) bool { return !r.Weak })
	hasGoodIssue := slices.ContainsFunc(s.KnownIssues, func(k KnownIssueHit) bool { return !k.Weak })
	hasOthers := s.Erratum != nil || len(s.Leads)+len(s.Answers)+len(s.Packages)+len(s.FeatureGates) > 0
	return hasGoodHit || hasGoodRisk || hasGoodIssue || hasOthers
}
