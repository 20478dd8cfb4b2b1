package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/naming"
)

// Standing is how a release or a stream stands to a fix.
type Standing string

// The standings. Only Present means that the fix is there.
const (
	Present    = Standing(fix.Present)
	Partial    = Standing(fix.Partial)    // some of its changes are there, and others are not
	Reverted   = Standing(fix.Reverted)   // it was there, and has been taken out
	Unreleased = Standing(fix.Unreleased) // it is merged for the stream, but in no indexed release
	Unknown    = Standing(fix.Unknown)    // a gap hides the answer, or the evidence disagrees
	Absent     = Standing(fix.Absent)     // of a release: the fix comes later, or there is no evidence of it
)

// Verdict is how a stream stands to a fix, as of its latest release.
type Verdict struct {
	Stream string   `json:"stream"`
	Status Standing `json:"status"`
	// Disputed is set if the status is unknown because the evidence disagrees.
	Disputed bool `json:"disputed,omitempty"`
	// First is set if the status is present: the release from which on it is so.
	First       string   `json:"first,omitempty"`
	FirstStable string   `json:"firstStable,omitempty"`
	Errata      string   `json:"errata,omitempty"` // that of FirstStable
	Arches      []string `json:"architectures,omitempty"`
	// Inherited says that the stream has had it from the default branch from its start.
	Inherited bool `json:"inherited,omitempty"`
	// OldestIndexed and GapBefore say that an earlier release than First may have it too.
	OldestIndexed bool `json:"oldestIndexed,omitempty"`
	GapBefore     bool `json:"gapBefore,omitempty"`

	// Vendor is the vendor's word on a bug in this stream, if there is any.
	Vendor *VendorWord `json:"vendor,omitempty"`
	// KnownIssue is the release note by which the stream still has the bug.
	KnownIssue *Note `json:"knownIssue,omitempty"`

	Changes []Landing `json:"changes,omitempty"` // those that decide the status
	Lacks   []Ref     `json:"lacks,omitempty"`   // if it is partial, the changes and commits that have no counterpart
	History []Step    `json:"history,omitempty"` // each release at which the standing changed
	// NeedsFiles says of a partial verdict that only the files could show whether the rest is there in another form.
	NeedsFiles bool `json:"needsFiles,omitempty"`

	// These are set if it was judged image by image: the stream's ends in the index,
	// and the worst of each image in the latest release.
	Oldest     string      `json:"oldest,omitempty"`
	Latest     string      `json:"latest,omitempty"`
	Components []Component `json:"components,omitempty"`
	// SupportEnded is set with them if the feed lifecycle shows that the stream is no longer supported.
	SupportEnded bool `json:"supportEnded,omitempty"`
}

// Landing is a change in a stream.
type Landing struct {
	Ref
	Images   []string `json:"images,omitempty"`
	Evidence string   `json:"evidence"`
}

// Step is a release at which a stream's standing changed.
type Step struct {
	Release  string   `json:"release"`
	Status   Standing `json:"status"`
	Disputed bool     `json:"disputed,omitempty"`
}

// verdictsOn judges each stream that there is something to say of. It also returns
// the releases whose gaps could change that.
func verdictsOn(ix *index.Index, f *fix.Fix) (verdicts []Verdict, hidden []int, err error) {
	verdicts = []Verdict{}
	for _, judged := range f.Verdicts() {
		v := verdictOf(ix, judged)
		if v.Lacks, err = lacksOf(ix, judged.Finding); err != nil {
			return nil, nil, err
		}
		if v.Errata, err = erratumOrNotes(ix, v.FirstStable, v.Errata); err != nil {
			return nil, nil, err
		}
		verdicts, hidden = addVerdict(verdicts, v), append(hidden, judged.Hidden...)
	}
	if len(verdicts) == 0 && len(ix.Releases()) > 0 {
		for _, m := range f.Merges() {
			verdicts = append(verdicts, Verdict{Stream: m.Branch, Status: Standing(m.Status), Changes: landingsOf(m.Changes, -1)})
		}
	}
	return verdicts, hidden, nil
}

func verdictOf(ix *index.Index, judged fix.Verdict) Verdict {
	releases := ix.Releases()
	v := Verdict{
		Stream: judged.Track.Stream.String(), Status: Standing(judged.Status), Changes: landingsOf(judged.Changes, judged.Release),
		Inherited: judged.Inherited, OldestIndexed: judged.OldestIndexed, GapBefore: judged.GapBefore, NeedsFiles: judged.NeedsFiles,
		Vendor: vendorsWord(judged.Finding), KnownIssue: knownIssueOf(judged.Finding), Disputed: judged.Disputed,
	}
	if judged.Track.Arch != "" {
		v.Arches = []string{judged.Track.Arch}
	}
	for _, step := range judged.Steps {
		s := Step{Release: releases[step.Release].Version, Status: Standing(step.Status)}
		if step.Status == fix.Disputed {
			s.Status, s.Disputed = Unknown, true
		}
		v.History = append(v.History, s)
	}
	if v.Status == Present {
		v.First = v.History[len(v.History)-1].Release
	}
	if v.Status == Unreleased {
		v.Changes = landingsOf(judged.Awaited, judged.Release)
	}
	if judged.FirstStable >= 0 {
		v.FirstStable, v.Errata = releases[judged.FirstStable].Version, releases[judged.FirstStable].Errata
	}
	return v
}

// addVerdict folds a verdict into that of another architecture, if they agree.
func addVerdict(verdicts []Verdict, v Verdict) []Verdict {
	i := slices.IndexFunc(verdicts, func(old Verdict) bool {
		return old.Stream == v.Stream && old.Status == v.Status && old.FirstStable == v.FirstStable &&
			old.OldestIndexed == v.OldestIndexed && slices.Equal(old.History, v.History) && slices.EqualFunc(old.Components, v.Components, sameComponent)
	})
	if i < 0 {
		return append(verdicts, v)
	}
	verdicts[i].Arches = append(verdicts[i].Arches, v.Arches...)
	return verdicts
}

// landingsOf describes some changes, with the images of a release that have them.
func landingsOf(effects []*fix.Effect, release int) (landings []Landing) {
	for _, e := range effects {
		landings = append(landings, Landing{refOf(e.Change), e.Reach.Images(release), e.Evidence()})
	}
	return landings
}

func lacksOf(ix *index.Index, found fix.Finding) (lacks []Ref, err error) {
	for _, change := range found.LacksChanges {
		lacks = append(lacks, refOf(change))
	}
	for _, node := range found.LacksCommits {
		commit, err := commitRef(ix, node)
		if err != nil {
			return nil, err
		}
		lacks = append(lacks, commit)
	}
	return slices.Compact(lacks), nil
}

// revertedIn returns the change by which a release lacks another that it has by ancestry, or nil.
func revertedIn(ix *index.Index, node index.Node, release int) (*Ref, error) {
	revert, err := fix.RevertIn(ix, node, release)
	if revert == nil {
		return nil, err
	}
	return new(refOf(revert)), nil
}

// VendorWord is the vendor's word that a bug is fixed in a release, and so in the
// later ones of its stream. Where history disagrees, the answer is disputed.
type VendorWord struct {
	Basis   string `json:"basis"`   // "vendor"
	Release string `json:"release"` // which need not be indexed
	Source  string `json:"source"`  // an erratum's id, or the name of another document
	URL     string `json:"url,omitempty"`
	// History is what commits alone say of the release that is judged, if they disagree.
	History Standing `json:"history,omitempty"`
}

func listingOf(l fix.Listing) VendorWord {
	return VendorWord{Basis: "vendor", Release: l.Version, Source: l.Source, URL: l.URL}
}

// listingsOf describes all that the vendor lists, each beside the history of its own release.
func listingsOf(ix *index.Index, f *fix.Fix) (listings []VendorWord) {
	for _, l := range f.Listings {
		listing := listingOf(l)
		if own := naming.WithVersion(ix, l.Version); len(own) > 0 {
			listing.History = dissent(f.ByHistory(own[0]))
		}
		listings = append(listings, listing)
	}
	return listings
}

// vendorsWord describes the listing of a finding, or returns nil.
func vendorsWord(found fix.Finding) *VendorWord {
	if found.Listing == nil {
		return nil
	}
	listing := listingOf(*found.Listing)
	if found.Disputed {
		listing.History = dissent(found.History)
	}
	return &listing
}

// dissent returns a status by history if it contradicts a listing.
func dissent(history fix.Status) Standing {
	if history.Lacks() {
		return Standing(history)
	}
	return ""
}

// knownIssueOf describes the known issue of a finding, or returns nil.
func knownIssueOf(found fix.Finding) *Note {
	if found.KnownIssue == nil {
		return nil
	}
	return new(noteOf(*found.KnownIssue))
}
