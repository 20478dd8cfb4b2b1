package streamfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/release"
)

// fullness orders the forms, from the one that tells least of a release.
var fullness = []release.Form{
	release.FormChangelog, release.FormListing, release.FormReferences, release.FormInfo, release.FormManifests, release.FormImage,
}

// Valid reports whether a release can be stored: it has a version and a known form.
func Valid(r *release.Release) bool { return r.Version != "" && slices.Contains(fullness, r.Form) }

// fuller goes by the form and then by the files, for a user may have saved only some of a payload's.
func fuller(a, b *release.Release) bool {
	return cmp.Or(slices.Index(fullness, a.Form)-slices.Index(fullness, b.Form), len(a.Files)-len(b.Files)) > 0
}

// namesAllImages is false of a published changelog, which names those that changed.
func namesAllImages(r *release.Release) bool { return r.Form != release.FormChangelog }

// SameRelease reports whether two records, of which either may be partial, can
// be of one release.
func SameRelease(a, b *release.Release) bool {
	switch {
	case a.Version != b.Version:
		return false
	case a.PullDigest() != "" && b.PullDigest() != "":
		return sameDigest(a.Summary, b.Summary)
	case differ(a.Arch, b.Arch):
		return false
	}
	return sameListing(a, b) || !imagesDiffer(a, b)
}

func sameDigest(a, b release.Summary) bool {
	switch {
	case a.Digest != "" && a.Digest == b.Digest:
		return true
	case a.ListDigest != b.ListDigest:
		// A changelog or a listing gives one digest, and does not say of which kind.
		return a.PullDigest() == b.PullDigest()
	}
	// The images of a multi-architecture release differ only in the operator beneath the manifests.
	return a.ListDigest != "" && a.Arch == "multi" && b.Arch == "multi"
}

// sameListing reports whether two saved tables are of one build. People edit and
// cut such tables, so their headers count for more than their rows.
func sameListing(a, b *release.Release) bool {
	return a.Form == release.FormListing && b.Form == release.FormListing && !a.Created.IsZero() && a.Created.Equal(b.Created)
}

// imagesDiffer reports whether the images of two records cannot be one release's.
func imagesDiffer(a, b *release.Release) bool {
	if namesAllImages(a) && namesAllImages(b) && len(a.Images) != len(b.Images) {
		return true
	}
	return slices.ContainsFunc(a.Images, func(im release.Image) bool {
		other := imageOf(b, im.Name)
		if other == nil {
			return namesAllImages(b)
		}
		return differ(im.Digest(), other.Digest()) || differ(shortCommit(im), shortCommit(*other))
	})
}

// Contradicts reports whether two readings of one release in one form disagree
// on its images. One of them was then misread, as a table with a lost row is.
func Contradicts(a, b *release.Release) bool {
	if a.Form != b.Form || !namesAllImages(a) {
		return false
	}
	return imagesDiffer(a, b) || slices.ContainsFunc(a.Images, func(im release.Image) bool {
		other := imageOf(b, im.Name)
		return differ(im.Commit, other.Commit) || differ(im.Repo(), other.Repo())
	})
}

// shortCommit is as much of a commit as every changelog gives.
func shortCommit(im release.Image) string { return im.Commit[:min(len(im.Commit), 8)] }

// differ reports whether two values are both known, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

func imageOf(r *release.Release, name string) *release.Image {
	if i := slices.IndexFunc(r.Images, func(im release.Image) bool { return im.Name == name }); i >= 0 {
		return &r.Images[i]
	}
	return nil
}

// Complete joins two records of one release. The fuller form wins. Of equal forms
// the old record does, unless the added one contradicts it. The other fills in
// what the winner lacks.
func Complete(old, added *release.Release) *release.Release {
	r, other := *old, added
	if fuller(added, old) || Contradicts(old, added) {
		r, other = *added, old
	}
	r.Arch = cmp.Or(r.Arch, other.Arch)
	r.ListDigest = cmp.Or(r.ListDigest, other.ListDigest)
	if r.Digest == "" || r.Digest == r.ListDigest {
		r.Digest = cmp.Or(other.Digest, r.Digest)
	}
	r.Errata = cmp.Or(r.Errata, other.Errata)
	r.Location = cmp.Or(r.Location, other.Location)
	r.PromotedFrom = cmp.Or(r.PromotedFrom, other.PromotedFrom)
	if r.Created.IsZero() {
		r.Created = other.Created
	}
	if r.Config == nil {
		r.Config = other.Config
	}
	if r.Metadata == nil {
		r.Metadata = other.Metadata
	}
	// A changelog or a listing shows only some of what is known of an image.
	showsParts := r.Form == release.FormChangelog || r.Form == release.FormListing
	if showsParts && r.Form == other.Form && !Contradicts(old, added) {
		r.Images = joinImages(&r, other)
	}
	if r.Form == release.FormManifests && other.Form == release.FormInfo {
		r.Form = release.FormImage
	}
	r.Changelogs = joinChangelogs(old.Changelogs, added.Changelogs)
	return &r
}

func joinImages(r, other *release.Release) []release.Image {
	joined := release.Release{Images: slices.Clone(r.Images)}
	for _, im := range other.Images {
		if own := imageOf(&joined, im.Name); own == nil {
			joined.Images = append(joined.Images, im)
		} else {
			own.Source, own.Commit = cmp.Or(own.Source, im.Source), cmp.Or(own.Commit, im.Commit)
			if strings.HasSuffix(im.PullSpec, own.PullSpec) { // it is empty, or a bare digest
				own.PullSpec = im.PullSpec
			}
		}
	}
	slices.SortFunc(joined.Images, func(a, b release.Image) int { return strings.Compare(a.Name, b.Name) })
	return joined.Images
}

// joinChangelogs keeps one changelog from each release: the longer, for a page
// that was cut between two sections cannot be told from a whole one.
func joinChangelogs(old, added []release.Changelog) []release.Changelog {
	lines := func(log release.Changelog) int {
		count := len(log.New) + len(log.Removed) + len(log.Rebuilt)
		for _, r := range log.Ranges {
			count += 1 + len(r.Entries)
		}
		return count
	}
	all := slices.Concat(old, added)
	slices.SortStableFunc(all, func(a, b release.Changelog) int {
		return cmp.Or(release.CompareVersions(a.From, b.From), cmp.Compare(lines(b), lines(a)))
	})
	return slices.CompactFunc(all, func(a, b release.Changelog) bool { return a.From == b.From })
}
