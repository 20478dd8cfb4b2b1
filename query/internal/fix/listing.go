package fix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
)

// A Listing is the vendor's word that a bug is fixed in a release, which need not be indexed.
type Listing struct {
	Version string
	Source  string // an erratum's id, or the name of another document
	URL     string

	stream release.Stream // of Version
}

// NewListing returns the listing that a source makes for a version.
func NewListing(version, source, url string) Listing {
	return Listing{version, source, url, release.StreamOf(version)}
}

// ListingOf returns the listing that a release note of a fixed bug is.
func ListingOf(note fact.Note) Listing {
	return NewListing(note.Release, "Red Hat's release note", note.URL())
}

// Listed returns a fix that only the vendor's word tells of.
func (e Engine) Listed(listings ...Listing) *Fix { return &Fix{Engine: e, Listings: listings} }

// maxPatch bounds the search for a stream's versions, far past any real one.
const maxPatch = 1000

// ListedBetween returns, sorted, the bugs that the vendor lists as fixed after one version and up to
// another, in the stream of the second. The releases between them need not be indexed.
func (e Engine) ListedBetween(from, to string) (bugs []string, err error) {
	stream := release.StreamOf(to)
	for patch := range maxPatch {
		version := fmt.Sprintf("%d.%d.%d", stream.Major, stream.Minor, patch)
		if release.StreamOf(version) != stream || !isAtMost(version, to) {
			break
		}
		if isAtMost(version, from) {
			continue
		}
		errata, errataErr := e.ix.Errata(version)
		notes, notesErr := e.ix.ReleaseNotes(version)
		if err := cmp.Or(errataErr, notesErr); err != nil {
			return nil, err
		}
		for _, erratum := range errata {
			bugs = append(bugs, erratum.Bugs...)
		}
		for _, note := range cmp.Or(notes, &fact.ReleaseNotes{}).Notes {
			if !note.Known {
				bugs = append(bugs, note.Bugs...)
			}
		}
	}
	slices.Sort(bugs)
	return slices.Compact(bugs), nil
}

// readVendorsWord gathers the errata and release notes that list the bug as fixed, and
// the notes that call it a known issue, under its own id or that of a backport.
func (f *Fix) readVendorsWord() error {
	errata, err := f.ix.Errata(f.id)
	if err != nil {
		return err
	}
	for _, erratum := range errata {
		f.Listings = append(f.Listings, NewListing(erratum.Release, erratum.ID, fact.ErratumURL(erratum.ID)))
	}
	for _, bug := range f.Bugs(f.id) {
		notes, err := f.ix.Notes(bug)
		if err != nil {
			return err
		}
		for _, note := range notes {
			switch listing := ListingOf(note); {
			case note.Known:
				f.knownIssues = append(f.knownIssues, note)
			case bug == f.id && !slices.Contains(f.Listings, listing):
				f.Listings = append(f.Listings, listing)
			}
		}
	}
	slices.SortStableFunc(f.Listings, func(a, b Listing) int { return release.CompareVersions(a.Version, b.Version) })
	slices.SortStableFunc(f.knownIssues, func(a, b fact.Note) int { return release.CompareVersions(a.Release, b.Release) })
	return nil
}

// isFor reports whether a listing is of a track's stream.
func (l Listing) isFor(t *Track) bool { return l.stream == t.Stream }

func (f *Fix) firstListingOn(t *Track) *Listing {
	if i := slices.IndexFunc(f.Listings, func(l Listing) bool { return l.isFor(t) }); i >= 0 {
		return &f.Listings[i]
	}
	return nil
}

// listingIn returns the first listing that speaks for a release, or nil. A listing speaks
// for its own release and the later ones of its stream, up to a revert that came after it.
func (f *Fix) listingIn(t *Track, release int) *Listing {
	for i, l := range f.Listings {
		if l.isFor(t) && isAtMost(l.Version, f.versionOf(release)) && !f.isRevertedSince(l, t, release) {
			return &f.Listings[i]
		}
	}
	return nil
}

// listingShown returns the listing that speaks for a release, or else the first of its stream.
func (f *Fix) listingShown(t *Track, release int) *Listing {
	return cmp.Or(f.listingIn(t, release), f.firstListingOn(t))
}

// isRevertedSince reports whether a release has a revert, or may have, that a listing's own release lacks.
func (f *Fix) isRevertedSince(l Listing, t *Track, release int) bool {
	if f.versionOf(release) == l.Version {
		return false
	}
	return slices.ContainsFunc(f.Effects(), func(e *Effect) bool {
		mayHave := e.Reach.In[release] == index.Present || e.Reach.In[release] == index.Unknown
		if !e.Undoes || !mayHave {
			return false
		}
		listed, isIndexed := t.lastUpTo(l.Version)
		return !isIndexed || e.Reach.In[listed] != index.Present
	})
}

// lastUpTo returns the release of a track that has a version, or else the last one before it.
func (t *Track) lastUpTo(version string) (release int, found bool) {
	for _, release := range slices.Backward(t.Releases) {
		if isAtMost(t.all[release].Version, version) {
			return release, true
		}
	}
	return 0, false
}

// knownIssueIn returns the note by which a release still has the bug, or nil. A known
// issue always speaks for its own release. It speaks for the rest of its stream until
// history has the fix, or the vendor lists a later release as fixed.
func (f *Fix) knownIssueIn(t *Track, position int, history Status, listed bool) *fact.Note {
	for i, note := range slices.Backward(f.knownIssues) {
		version := f.versionOf(position)
		if note.Release == version {
			return &f.knownIssues[i]
		}
		if history == Present || release.StreamOf(note.Release) != t.Stream {
			continue
		}
		isFixedSince := slices.ContainsFunc(f.Listings, func(l Listing) bool {
			return !isAtMost(l.Version, note.Release) && isAtMost(l.Version, version)
		})
		// A later note matters too, if it takes back a listing.
		applies := listed || isAtMost(note.Release, version)
		if applies && !isFixedSince {
			return &f.knownIssues[i]
		}
	}
	return nil
}

func isAtMost(version, limit string) bool { return release.CompareVersions(version, limit) <= 0 }

func (f *Fix) versionOf(release int) string { return f.ix.Releases()[release].Version }
