package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/parallel"
	"github.com/reldex/reldex/query/internal/search"
)

// Results is the answer of [Search].
type Results struct {
	Query string `json:"query"`
	Hits  []Hit  `json:"hits"` // best first
	More  bool   `json:"more"` // whether there are hits past the limit
	// Weak is set if there are hits, but none fits the words well.
	Weak   bool    `json:"weak,omitempty"`
	Facets *Facets `json:"facets,omitempty"`
	// Unfiltered is set if a filter leaves no hit, and there are some without it.
	Unfiltered *Total `json:"unfiltered,omitempty"`
	// Risks and KnownIssues are the few that fit best, if there are any.
	Risks       []RiskHit       `json:"risks"`
	KnownIssues []KnownIssueHit `json:"knownIssues"`
	// From and To are set if suspects were asked for. The hits are then what came between
	// the two, and Packages and FeatureGates are what changed and fits the words.
	From         string       `json:"from,omitempty"`
	To           string       `json:"to,omitempty"`
	Packages     []PackageHit `json:"packages"`
	FeatureGates []GateHit    `json:"featureGates,omitempty"`
	// NotCompared says which of the suspects could not be looked for, and why.
	NotCompared []string `json:"notCompared,omitempty"`
	// Erratum is set if the text is the id of one that the index knows of.
	Erratum *ErratumReport `json:"erratum,omitempty"`
	// Answers has a yes or no for each id among the words, if a release stands there too.
	Answers []*Answer `json:"answers,omitempty"`
	// Unmatched are the ids among the words that the index knows nothing of.
	Unmatched []string `json:"unmatched,omitempty"`
	// Leads are given with the first hits of a search that has no filter.
	Leads []Lead `json:"leads,omitempty"`
	// Gaps are set if nothing fits well, or they could hide a suspect. NotSearched is set if nothing fits well.
	Gaps        []Gap  `json:"gaps,omitempty"`
	NotSearched string `json:"notSearched,omitempty"`
}

// Found reports whether anything fits the words well.
func (r *Results) Found() bool { return r.NotSearched == "" }

// Hit is a fix together with its backports. Its Ref is the change that matches
// best, or the original of that one if its title has the same matching words. If only the
// release notes tell of it, its Ref has nothing but a title. Of a suspect, it is the change that came with the update.
type Hit struct {
	Ref
	// Subject is what the hit stands for: the bug that its title names, or else
	// its commit. Streams are what [Which] says of that. A note with no id has none.
	Subject string    `json:"subject"`
	Score   float64   `json:"score"`
	Issues  []string  `json:"issues"`
	Marked  []Text    `json:"highlight"`         // the title
	Excerpt []Text    `json:"excerpt,omitempty"` // a sentence of a commit or a note, if that is where words matched
	Streams []Verdict `json:"streams"`
	Matches []Match   `json:"matches"`
	// Note is what the release notes say of it. A known issue may have no fix at all.
	Note *Note `json:"note,omitempty"`
	// In is how a release stands to it: that of FixedAfter, or one among the words.
	In *In `json:"in,omitempty"`
	// IsRevert is set if the change takes another away, so that its releases are those without that.
	IsRevert bool `json:"isRevert,omitempty"`
	// Weak is set as in [Results]. In then has no advice.
	Weak bool `json:"weak,omitempty"`
	// Mends are the later changes that speak against a suspect.
	Mends []Mend `json:"mends,omitempty"`
}

// Mend is a change that reverts a suspect, or names it as the cause of a fault.
type Mend struct {
	Ref
	Reverts  bool   `json:"reverts,omitempty"`
	Restored bool   `json:"restored,omitempty"` // the revert was undone in its turn
	Blame    string `json:"blame,omitempty"`    // the sentence that names the suspect
	// Release is the one to take for it, or To itself if that has it already. It is empty if there is none.
	Release string `json:"release,omitempty"`
	Advice  Advice `json:"advice,omitzero"`
}

// RiskHit is an update risk that matches.
type RiskHit struct {
	RiskSpread
	Weak bool `json:"weak,omitempty"` // it has few of the words
	// In is how the release that was asked about stands to its fix: absent if it has the risk.
	In *In `json:"in,omitempty"`
}

// KnownIssueHit is a known issue of the release notes that matches.
type KnownIssueHit struct {
	Note
	Releases []string  `json:"releases"` // whose notes list it
	Streams  []Verdict `json:"streams"`  // of its fix, if one is known
	Weak     bool      `json:"weak,omitempty"`
	In       *In       `json:"in,omitempty"`
}

type (
	// PackageHit is an RPM or a Go module that an update changed.
	PackageHit = search.Package
	// GateHit is a feature gate that an update changed.
	GateHit = search.Gate
	// Lead is something other than a fix that a search has met, such as an advisory.
	Lead = search.Lead
	// Total is a number of hits.
	Total = search.Total
	// Text is a piece of a line.
	Text = search.Piece
	// Facets count the hits that the search gives with each value as its filter.
	Facets = search.Facets
	// Count is how many hits have a value.
	Count = search.Count
)

// addHits adds one page of hits.
func (s *searching) addHits(ctx context.Context) error {
	page, err := s.search.Page(ctx, s.options.Offset, s.options.Limit)
	if err != nil {
		return err
	}
	s.anyHits, s.More, s.Weak = page.HasAny, page.More, page.IsWeak
	if s.Hits, err = parallel.Map(ctx, page.Hits, s.judged); err != nil {
		return err
	}
	for i, found := range page.Hits {
		hit := &s.Hits[i]
		excerpt, excerptErr := s.text.Words.Excerpt(found.Found, hit.Title)
		hit.Marked, hit.Excerpt = s.text.Mark(hit.Title), s.text.Mark(excerpt)
		if hit.Mends, err = s.mendsOf(found); err != nil || excerptErr != nil {
			return cmp.Or(excerptErr, err)
		}
	}
	return nil
}

// judged describes a hit and its verdicts. It may be called for several at once.
func (s *searching) judged(found *search.Hit) (hit Hit, err error) {
	hit = Hit{Subject: found.Bug, Score: math.Round(found.Found.Score*1000) / 1000, Weak: s.Weak}
	hit.IsRevert = found.Match != nil && found.Headline.Revert
	hit.Matches, hit.Issues = s.matchesOf(found)
	var streamsErr, noteErr, inErr error
	hit.Streams, _, streamsErr = verdictsOn(s.ix, found.Fix)
	hit.Note, noteErr = s.noteOf(found)
	hit.In, inErr = s.standingOf(found.Fix, s.Weak)
	if err := cmp.Or(streamsErr, noteErr, inErr); err != nil {
		return hit, err
	}
	switch {
	case found.Headline == nil:
		hit.Title, hit.Issues = hit.Note.Summary, append(hit.Issues, hit.Note.Bugs...)
	case found.IsOneCommit():
		var commit Ref
		commit, err = commitRef(s.ix, found.Found.Node)
		hit.Ref, hit.Subject = refOf(found.Headline), commit.Commit
	case found.Match == nil:
		hit.Ref = refOf(found.Headline)
	default:
		hit.Ref = refOf(found.Headline)
		hit.Subject = cmp.Or(found.Bug, hit.Commit, hit.URL())
	}
	return hit, err
}

// matchesOf lists the changes of a hit, and the ids that they fix.
func (s *searching) matchesOf(found *search.Hit) (matches []Match, issues []string) {
	matches, issues = matchesOf(s.ix, found.Own, found.Fix), []string{}
	for i, m := range matches {
		if found.Match != nil && m.Ref == refOf(found.Match) {
			matches[i].Via, matches[i].Evidence = "words", "matches the words"
		}
		for _, id := range m.Issues {
			if !m.Undoes && !m.Partial && !slices.Contains(issues, id) {
				issues = append(issues, id)
			}
		}
	}
	return matches, issues
}

// noteOf returns the note that a hit was found by, or else the one that describes its bug, or nil.
func (s *searching) noteOf(found *search.Hit) (*Note, error) {
	if found.Found.Note != nil {
		return new(noteOf(*found.Found.Note)), nil
	}
	if found.Bug == "" {
		return nil, nil
	}
	notes, err := notesOfBugs(s.ix, found.Fix.Bugs(found.Bug))
	if len(notes) == 0 {
		return nil, err
	}
	return &notes[0], nil
}

// standingOf says how the release that was asked about stands to a fix, or returns nil if none was.
// Nobody should update for a fix that only has a word or two in common with their problem.
func (s *searching) standingOf(f *fix.Fix, isWeak bool) (*In, error) {
	if s.guide.From() == advice.None {
		return nil, nil
	}
	in, err := inOf(s.ix, f, s.guide)
	if isWeak {
		in.Take, in.Advice = "", Advice{}
	}
	return in, err
}

func (s *searching) mendsOf(found *search.Hit) (mends []Mend, err error) {
	if s.Weak {
		return nil, nil
	}
	all, err := s.search.Mends(found)
	if err != nil {
		return nil, err
	}
	for _, m := range all {
		advised, err := s.guideOfTo.Take(m.Judge)
		if err != nil {
			return nil, err
		}
		mend := Mend{Ref: refOf(m.Change), Reverts: m.Blame == "", Restored: m.Restored, Blame: m.Blame}
		mend.Release, mend.Advice = adviceOf(s.ix, advised)
		if m.Judge(s.tracks.Of(s.filter.To), s.filter.To) == fix.Present {
			mend.Release = s.To
		}
		mends = append(mends, mend)
	}
	return mends, nil
}

func (s *searching) addRisks(ctx context.Context) error {
	guide := s.guide
	if guide.From() == advice.None && s.guideOfTo != nil {
		guide = s.guideOfTo
	}
	graph, err := graphFor(s.ix, guide.From(), s.options.Arch)
	if err != nil {
		return err
	}
	if s.filter.Update != nil && !graph.Covers(s.To) {
		s.NotCompared = append(s.NotCompared, fmt.Sprintf("The risks of %s are not known: %s.", s.To, risksRemedy))
	}
	matches, err := s.search.Risks(ctx, graph)
	if err != nil {
		return err
	}
	for _, match := range matches {
		risk := RiskHit{RiskSpread: *spreadOf(graph, match.Name), Weak: !match.FitsWell}
		if guide.From() != advice.None && !risk.Weak {
			if risk.In, err = risk.advisedIn(s.ix, guide); err != nil {
				return err
			}
		}
		s.Risks = append(s.Risks, risk)
	}
	return nil
}

// advisedIn says how a guide's release stands to a risk. If the index has the release that
// ends the risk, the one to take is the first from there on to which a route leads.
func (s *RiskSpread) advisedIn(ix *index.Index, guide *advice.Guide) (*In, error) {
	from := ix.Releases()[guide.From()]
	in := s.in(from.Version)
	var fixed []int
	for position, r := range ix.Releases() {
		isOfTrack := r.Arch == from.Arch && release.StreamOf(r.Version) == release.StreamOf(from.Version)
		if isOfTrack && s.in(r.Version).Status == Present {
			fixed = append(fixed, position)
		}
	}
	if len(fixed) == 0 || versionOf(ix, fixed[0]) != in.Take {
		return in, nil
	}
	advised, err := guide.First(fixed)
	if advised.Take == advice.None {
		advised.OutOfReach = fixed[0]
	}
	in.Take, in.Advice = adviceOf(ix, advised)
	return in, err
}

func (s *searching) addKnownIssues(ctx context.Context) error {
	issues, err := s.search.KnownIssues(ctx)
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
