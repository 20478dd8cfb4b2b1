package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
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

func (o WhichOptions) images() []string {
	return append([]string(nil), strings.FieldsFunc(o.Image, func(r rune) bool { return r == ',' })...)
}

// Answer is the answer of [Which].
type Answer struct {
	Query string `json:"query"` // as it was understood
	Kind  Kind   `json:"kind"`
	// Images are the names or patterns that the answer is narrowed to, if any.
	Images []string `json:"images,omitempty"`
	// Title is that of the change which answers the question most directly.
	Title string `json:"title,omitempty"`
	// Vulnerability is set if one was asked about, and something is published of it.
	Vulnerability *Vulnerability `json:"vulnerability,omitempty"`
	// Erratum is set if one was asked about, and the index knows of it.
	Erratum *ErratumReport `json:"erratum,omitempty"`
	// Related are the advisories of other flaws that bear on a vulnerability, with their verdicts.
	Related []RelatedAdvisory `json:"related,omitempty"`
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
		return strings.Replace(notSearched, " were searched", ", and the ingested release notes, were searched", 1) + whereNotesEnd(ix)
	}
	return notSearched
}

// which is one answer in the making.
type which struct {
	*Asker
	Answer
	repo string // if set, no other repository can hold the answer
}

func (w *which) answerFound(f *fix.Fix, err error) error {
	if err != nil {
		return err
	}
	return w.answer(f)
}

func (w *which) answerCommit(prefix string) error {
	f, err := w.findCommit(prefix)
	if err == nil && len(w.Matches) == 0 {
		if found, err := w.answerPinned(prefix); found || err != nil {
			return err
		}
	}
	return w.answerFound(f, err)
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
		if w.In, err = w.standingOf(f); err != nil {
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
	incomplete, err := incompleteRepos(w.ix)
	w.Gaps = incomplete.gaps(w.ix, matters)
	w.Matches = append([]Match{}, w.Matches...)
	if len(w.Matches)+len(w.Streams)+len(w.Listings) == 0 {
		w.NotSearched += notSearchedIn(w.ix)
		if w.In != nil && len(w.Gaps) > 0 {
			w.In.Status = Unknown
		}
		return err
	}
	for _, h := range incomplete {
		repo := repoURL(h.Name)
		if w.Kind == Issue && !slices.ContainsFunc(w.Matches, func(m Match) bool { return m.Repo == repo }) {
			w.Unsearched = append(w.Unsearched, repo)
		}
	}
	return err
}

// In is how one release stands to a fix.
type In struct {
	Release string   `json:"release"`
	Status  Standing `json:"status"`
	// Disputed is set if the status is unknown because the evidence disagrees.
	Disputed bool `json:"disputed,omitempty"`
	// NoEvidence is set if nothing speaks for the fix or against it, which is not a "no".
	NoEvidence bool `json:"noEvidence,omitempty"`
	// Take is the release to update to for the fix. [Advice] says how it is chosen.
	Take   string `json:"take,omitempty"`
	Advice Advice `json:"advice,omitzero"`
	// Grounds is never nil in an answer. Its fields stand beside the others in JSON.
	*Grounds
}

// Grounds are the evidence for how one release stands to a fix.
type Grounds struct {
	// Vendor is the vendor's word on a bug in the release's stream, which may name a later release.
	Vendor *VendorWord `json:"vendor,omitempty"`
	// KnownIssue is the release note by which the release still has the bug.
	KnownIssue *Note `json:"knownIssue,omitempty"`
	// OpenRisk names an update risk that links to the bug, and that the release still has.
	OpenRisk string    `json:"openRisk,omitempty"`
	Changes  []Landing `json:"changes,omitempty"` // those in the release that decide its status
	Lacks    []Ref     `json:"lacks,omitempty"`   // if it is partial or disputed, the changes and commits that have no counterpart
	// Awaited are the changes that its stream gets only later. An absent release
	// with some is known to lack the fix; with none, there is merely no evidence.
	Awaited []Landing `json:"awaited,omitempty"`
	// NeedsFiles says that only the files could show whether the rest of a partial fix is there in another form.
	NeedsFiles bool `json:"needsFiles,omitempty"`
	// Components has, for a vulnerability or a package, each image that it concerns, worst first.
	Components []Component `json:"components,omitempty"`
	// Repos has, for a vulnerability that only commits tell of, each repository that has a fix on any branch.
	Repos []RepoStanding `json:"repos,omitempty"`
}

// RepoStanding is how a release stands to one repository's fix of a vulnerability.
type RepoStanding struct {
	Repo   string   `json:"repo"` // a URL
	Status Standing `json:"status"`
}

// inOf says how a guide's release stands to a fix.
func inOf(ix *index.Index, f *fix.Fix, guide *advice.Guide) (*In, error) {
	in, inErr := inWithoutAdvice(ix, f, guide.From())
	advised, err := guide.Take(f.Judge())
	in.Take, in.Advice = adviceOf(ix, advised)
	return in, cmp.Or(inErr, err)
}

func inWithoutAdvice(ix *index.Index, f *fix.Fix, release int) (*In, error) {
	found := f.In(release)
	lacks, err := lacksOf(ix, found)
	return &In{
		Release: versionOf(ix, release), Status: Standing(found.Status),
		Disputed: found.Disputed, NoEvidence: found.NoEvidence,
		Grounds: &Grounds{
			Vendor: vendorsWord(found), KnownIssue: knownIssueOf(found), Lacks: lacks, NeedsFiles: found.NeedsFiles,
			Changes: landingsOf(found.Changes, release), Awaited: landingsOf(found.Awaited, release),
		},
	}, err
}

// standingOf says how the release that is asked about stands to a fix.
func (a *Asker) standingOf(f *fix.Fix) (*In, error) {
	if a.givesNoAdvice {
		return inWithoutAdvice(a.ix, f, a.in)
	}
	return inOf(a.ix, f, a.guide)
}

// standingsByRepo judges each repository's fix of a vulnerability apart.
func standingsByRepo(f *fix.Fix, release int) (standings []RepoStanding) {
	for _, own := range f.ByRepo() {
		if own.Concerns(release) {
			standings = append(standings, RepoStanding{repoURL(own.Parts[0].Repo()), Standing(own.Status(release))})
		}
	}
	return standings
}
