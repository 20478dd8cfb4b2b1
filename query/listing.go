package query

import (
	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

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
		if own := where(ix, releaseName{version: l.Version}.hasVersion); len(own) > 0 {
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
