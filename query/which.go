package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/subject"
)

// WhichOptions are the settings of [Which].
type WhichOptions struct {
	In   string // a release to say yes or no for
	Arch string // consider only this architecture
	// Image narrows a vulnerability or a package to the images with these names or
	// patterns, apart by commas.
	Image string
	// AllImages gives each stream's images with In too. They are most of an answer.
	AllImages bool
	// Onward leaves out the streams before that of In, where it judges image by image. That is quicker.
	Onward bool
}

// Answer is the answer of [Which].
type Answer struct {
	Query string `json:"query"` // as it was understood
	Kind  Kind   `json:"kind"`
	// Title is that of the change which answers the question most directly.
	Title string `json:"title,omitempty"`
	// Vulnerability is set if one was asked about, and something is published of it.
	Vulnerability *Vulnerability `json:"vulnerability,omitempty"`
	// Erratum is set if one was asked about, and the index knows of it.
	Erratum *ErratumReport `json:"erratum,omitempty"`
	// Listings are all the releases in which the vendor says that a bug is fixed.
	Listings []VendorWord `json:"listings,omitempty"`
	// Risk is set if the question names a risk of the update graph. It then has the streams.
	Risk *RiskSpread `json:"risk,omitempty"`
	// LinkedRisks are the risks of the update graph that link to the ticket asked about.
	LinkedRisks []RiskSpread `json:"linkedRisks,omitempty"`
	// Notes are what the release notes say of a bug, or of its original or backports. The first describes it.
	Notes []Note `json:"notes,omitempty"`
	// Streams has a verdict for each stream that there is evidence for, in order.
	Streams []Verdict `json:"streams"`
	// Matches are the changes that the verdicts rest on, oldest first.
	Matches []Match `json:"matches"`
	// Mentions name the id in passing. They count for nothing.
	Mentions []Match `json:"mentions,omitempty"`
	// SameNumber are the pull requests of a fork's upstream that have the number asked about.
	SameNumber []Ref `json:"sameNumber,omitempty"`
	In         *In   `json:"in,omitempty"`
	// Disputed and NoEvidence repeat those of In. With no In, NoEvidence says that no stream has any.
	Disputed   bool  `json:"disputed,omitempty"`
	NoEvidence bool  `json:"noEvidence,omitempty"`
	Gaps       []Gap `json:"gaps,omitempty"`
	// Unsearched are the other repositories with gaps. They cannot make a no into
	// a yes, but may hide that an id which was found has more changes.
	Unsearched []string `json:"unsearched,omitempty"`
	// NotSearched is set if there is no evidence, which does not mean "not fixed".
	NotSearched string `json:"notSearched,omitempty"`
	// Caveat says what the verdicts, though there are some, cannot know.
	Caveat string `json:"caveat,omitempty"`

	byImage bool
}

const notSearched = "Only commit messages and branch names in the indexed repositories were searched. " +
	"Fixes in RPMs, in base images or in dependencies that a commit does not name leave no trace there."

// notSearchedIn is notSearched for an index that may have release notes.
func notSearchedIn(ix *index.Index) string {
	if ix.HasNotes() {
		return strings.Replace(notSearched, " were searched", ", and the ingested release notes, were searched", 1)
	}
	return notSearched
}

// Which says which releases have a fix, across its backports and reverts. The
// subject is a Jira key, a Bugzilla number, a CVE, GHSA or GO id, a pull request
// (ORG/REPO#N), a commit, a component image's digest, an erratum, or a Go module or an RPM at a version,
// bare or as a URL, in any letter case. A vulnerability is judged image by image.
// The subject may also be the name of an update's risk. To find nothing is no error.
func Which(ctx context.Context, ix *index.Index, text string, o WhichOptions) (*Answer, error) {
	a, err := answerWhich(ctx, ix, text, o)
	if err != nil {
		return nil, err
	}
	a.NoEvidence = a.NotSearched != ""
	if a.In != nil {
		a.Disputed, a.NoEvidence = a.In.Disputed, a.In.NoEvidence
	}
	return a, nil
}

func answerWhich(ctx context.Context, ix *index.Index, text string, o WhichOptions) (*Answer, error) {
	s, err := subject.Parse(text)
	if err != nil {
		return whichRisk(ix, text, o, err)
	}
	all, err := tracksOf(ix, o.Arch)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 && o.Arch != "" {
		return nil, fmt.Errorf("a release for %s is %w", o.Arch, ErrNotIndexed)
	}
	isOfOneRelease := o.In != ""
	w := &which{
		Answer: Answer{Query: s.ID, Kind: Kind(s.Kind)}, ix: ix, engine: fix.New(ix, fix.Tracks(all)),
		arch:         o.Arch,
		streamImages: !isOfOneRelease || o.AllImages,
		onward:       isOfOneRelease && o.Onward,
	}
	if w.in, err = findOptional(ix, o.In, o.Arch); err != nil {
		return nil, err
	}
	if w.images, err = indexedImages(ix, strings.FieldsFunc(o.Image, func(r rune) bool { return r == ',' })); err != nil {
		return nil, err
	}
	switch {
	case w.Kind == Erratum:
		return &w.Answer, w.answerErratum(ctx, s.ID)
	case s.IsRPM():
		return &w.Answer, w.answerRPM(ctx, s)
	case w.Kind == Package:
		return &w.Answer, w.answerModule(ctx, s)
	case isCVE(s.ID):
		return &w.Answer, w.answerVulnerability(ctx, s.ID)
	case w.images != nil:
		return nil, fmt.Errorf("an image is %w for %s: only vulnerabilities and packages are judged image by image", ErrInvalid, s)
	}
	var f *fix.Fix
	switch w.Kind {
	case Issue:
		f, err = w.findIssue(s.ID)
	case PullRequest:
		f, err = w.findPullRequest(s.ID, s.PR)
	case Commit:
		f, err = w.findCommit(s.ID)
	case Image:
		return &w.Answer, w.answerImage(s.ID)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if w.Kind == Commit && len(w.Matches) == 0 {
		if found, err := w.answerPinned(s.ID); found || err != nil {
			return &w.Answer, err
		}
	}
	return &w.Answer, w.answer(f)
}

type which struct {
	Answer
	ix     *index.Index
	engine fix.Engine
	in     int    // a release, or -1
	arch   string // that was asked for, if any
	repo   string // if set, no other repository can hold the answer

	images       func(name string) bool // nil for all
	streamImages bool                   // each stream's verdict lists its images
	onward       bool                   // see WhichOptions
}

func (w *which) answer(f *fix.Fix) (err error) {
	var hidden []int
	if w.Streams, hidden, err = verdictsOn(w.ix, f); err != nil {
		return err
	}
	for _, m := range matchesOf(w.ix, f) {
		isAsked := w.Kind == Commit && m.Commit == w.Query // findCommit has listed it
		if !isAsked {
			w.Matches = append(w.Matches, m)
		}
	}
	w.Title, w.Listings = cmp.Or(w.Title, f.Title()), listingsOf(w.ix, f)
	if err := w.addNotes(f); err != nil {
		return err
	}
	if err := w.addMentions(f); err != nil {
		return err
	}
	if w.in >= 0 {
		if w.In, err = inOf(w.ix, f, w.in, isCVE(w.Query)); err != nil {
			return err
		}
		hidden = nil
		if w.In.Status == Unknown {
			hidden = []int{w.in}
		}
	}
	if err := w.addLinkedRisks(f); err != nil || w.Risk != nil {
		return err
	}
	isAnswered := w.In == nil || w.In.Vendor != nil
	if len(f.Parts) == 0 && len(f.Listings) > 0 && isAnswered {
		w.Matches = append([]Match{}, w.Matches...)
		return nil // no gap can undo the vendor's word
	}
	if len(f.Parts) == 0 {
		return w.addGaps(w.mayHoldAnswer)
	}
	homes, err := homesOf(w.ix, f)
	if err != nil {
		return err
	}
	return w.addGaps(func(repo string, release int) bool {
		isHome := repo == "" || slices.Contains(homes, repo)
		return isHome && slices.Contains(hidden, release)
	})
}

func (w *which) addMentions(f *fix.Fix) error {
	for _, s := range f.Mentions {
		if slices.ContainsFunc(w.Matches, func(m Match) bool { return m.Ref == refOf(s.Change) }) {
			continue
		}
		reach, err := w.ix.Reach(s.Change.Node)
		if err != nil {
			return err
		}
		mention := matchOf(w.ix, f.Tracks, s.Change, reach)
		mention.Via, mention.Evidence = s.Via, s.Evidence
		w.Mentions = append(w.Mentions, mention)
	}
	return nil
}

// mayHoldAnswer reports whether a gap may be why nothing was found.
func (w *which) mayHoldAnswer(repo string, release int) bool {
	rightRelease := w.in < 0 || release == w.in
	rightRepo := w.repo == "" || repo == "" || repo == w.repo
	return rightRelease && rightRepo
}

// homesOf returns the repositories that a fix's images are built from, in any release.
func homesOf(ix *index.Index, f *fix.Fix) (names []string, err error) {
	repos, err := ix.Repos()
	var images []string
	for _, repo := range repos {
		if slices.ContainsFunc(f.Parts, func(p *fix.Part) bool { return p.Repo() == repo.Name }) {
			images = append(images, repo.Images...)
		}
	}
	for _, repo := range repos {
		if slices.ContainsFunc(repo.Images, func(image string) bool { return slices.Contains(images, image) }) {
			names = append(names, repo.Name)
		}
	}
	return names, err
}

// addGaps lists the gaps that matter, and says what was not searched.
func (w *which) addGaps(matters func(repo string, release int) bool) error {
	holes, err := holesOf(w.ix)
	w.Gaps = holes.gaps(w.ix, matters)
	w.Matches = append([]Match{}, w.Matches...)
	if len(w.Matches)+len(w.Streams)+len(w.Listings) == 0 {
		w.NotSearched += notSearchedIn(w.ix)
		if w.In != nil && len(w.Gaps) > 0 {
			w.In.Status = Unknown
		}
		return err
	}
	for _, h := range holes {
		repo := repoURL(h.Name)
		if w.Kind == Issue && !slices.ContainsFunc(w.Matches, func(m Match) bool { return m.Repo == repo }) {
			w.Unsearched = append(w.Unsearched, repo)
		}
	}
	return err
}
