package query

import (
	"cmp"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
	"github.com/reldex/reldex/query/internal/fix"
)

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
