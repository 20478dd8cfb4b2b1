package fix

import (
	"cmp"
	"slices"

	"github.com/reldex/reldex/index"
)

// A Listing is the vendor's word that a bug is fixed in a release, which need not be indexed.
type Listing struct {
	Version string
	Source  string // an erratum's id, or the name of another document
	URL     string

	stream index.Stream // of Version
}

// NewListing returns the listing that a source makes for a version.
func NewListing(version, source, url string) Listing {
	return Listing{version, source, url, index.StreamOf(version)}
}

// listingsOf gathers the vendor's word on a bug from every source, by version.
func listingsOf(ix *index.Index, bug string) (listings []Listing, err error) {
	errata, errataErr := ix.Errata(bug)
	notes, notesErr := ix.Notes(bug)
	for _, erratum := range errata {
		listings = append(listings, NewListing(erratum.Release, erratum.ID, index.ErratumURL(erratum.ID)))
	}
	for _, note := range notes {
		// A later release that has the bug as a known issue belies the note, and so does its own.
		belies := func(other index.Note) bool {
			return other.Known && index.StreamOf(other.Release) == index.StreamOf(note.Release) && index.CompareVersions(other.Release, note.Release) >= 0
		}
		if !slices.ContainsFunc(notes, belies) && !slices.Contains(listings, ListingOf(note)) {
			listings = append(listings, ListingOf(note))
		}
	}
	slices.SortStableFunc(listings, func(a, b Listing) int { return index.CompareVersions(a.Version, b.Version) })
	return listings, cmp.Or(errataErr, notesErr)
}

// ListingOf returns the listing that a release note of a fixed bug is.
func ListingOf(note index.Note) Listing {
	return NewListing(note.Release, "Red Hat's release note", note.URL())
}

// Listed returns a fix that only the vendor's word tells of.
func (e Engine) Listed(listings ...Listing) *Fix { return &Fix{Engine: e, Listings: listings} }

// isFor reports whether a listing is of a track's stream.
func (l Listing) isFor(t *Track) bool { return l.stream == t.Stream }

func (f *Fix) firstListingOn(t *Track) *Listing {
	if i := slices.IndexFunc(f.Listings, func(l Listing) bool { return l.isFor(t) }); i >= 0 {
		return &f.Listings[i]
	}
	return nil
}

// listingIn returns the first listing that holds for a release, or nil. A listing holds
// for its own release, and for the later ones of its stream until history shows a revert.
func (f *Fix) listingIn(t *Track, release int) *Listing {
	for i, l := range f.Listings {
		if l.isFor(t) && index.CompareVersions(l.Version, t.all[release].Version) <= 0 && !f.isRevertedSince(l, t, release) {
			return &f.Listings[i]
		}
	}
	return nil
}

// isRevertedSince reports whether a release has a revert, or may have, that a listing's own release lacks.
func (f *Fix) isRevertedSince(l Listing, t *Track, release int) bool {
	listed, isIndexed := t.find(l.Version)
	return slices.ContainsFunc(f.Effects(), func(e *Effect) bool {
		mayHave := e.Reach.In[release] == index.Present || e.Reach.In[release] == index.Unknown
		hadIt := isIndexed && e.Reach.In[listed] == index.Present
		return e.Undoes && mayHave && !hadIt && t.all[release].Version != l.Version
	})
}

// find returns the release of a track that has a version.
func (t *Track) find(version string) (release int, found bool) {
	i := slices.IndexFunc(t.Releases, func(release int) bool { return t.all[release].Version == version })
	if i < 0 {
		return 0, false
	}
	return t.Releases[i], true
}

// ByHistory returns how a release stands by commits alone. It is Unconcerned if they say nothing.
func (f *Fix) ByHistory(release int) Status {
	return f.expectedOn(f.Tracks.Of(release)).factsIn(release).status()
}
