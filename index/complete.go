package index

import (
	"cmp"
	"slices"
	"strings"
)

// sameRelease reports whether two records, of which either may be partial, can
// be of one release.
func sameRelease(a, b *Release) bool {
	switch {
	case a.Version != b.Version:
		return false
	case a.ListDigest != "" && a.ListDigest == b.ListDigest && a.Arch == "multi" && b.Arch == "multi":
		return true // its images differ only in the operator beneath the manifests
	case a.PullDigest() != "" && b.PullDigest() != "":
		// A changelog or a listing gives one digest, and does not say of which kind.
		return a.Digest != "" && a.Digest == b.Digest ||
			a.ListDigest != b.ListDigest && a.PullDigest() == b.PullDigest()
	case !sameArch(a.Arch, b.Arch), min(a.Form, b.Form) > FormChangelog && len(a.Images) != len(b.Images):
		return false
	}
	for _, im := range a.Images {
		other := b.image(im.Name)
		if other == nil && b.Form > FormChangelog {
			return false
		}
		if other != nil && (differ(im.Digest(), other.Digest()) || differ(shortCommit(im), shortCommit(*other))) {
			return false
		}
	}
	return true
}

// shortCommit is as much of a commit as every changelog gives.
func shortCommit(im Image) string { return im.Commit[:min(len(im.Commit), 8)] }

func sameArch(a, b string) bool { return !differ(a, b) }

// differ reports whether two values are both known, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

func (r *Release) image(name string) *Image {
	if i := slices.IndexFunc(r.Images, func(im Image) bool { return im.Name == name }); i >= 0 {
		return &r.Images[i]
	}
	return nil
}

// complete joins two records of one release. The fuller form wins, and of equal
// forms the old record; the other fills in what that one lacks.
func complete(old, added *Release) *Release {
	r, other := *old, added
	if added.Form > old.Form {
		r, other = *added, old
	}
	r.Arch = cmp.Or(r.Arch, other.Arch)
	if r.ListDigest = cmp.Or(r.ListDigest, other.ListDigest); r.Digest == "" || r.Digest == r.ListDigest {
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
	if r.Form == FormManifests && other.Form == FormInfo {
		r.Form = FormImage
	}
	if r.Form == FormChangelog {
		r.Images = slices.Clone(r.Images)
		for _, im := range other.Images {
			if own := r.image(im.Name); own == nil {
				r.Images = append(r.Images, im)
			} else {
				own.PullSpec, own.Source, own.Commit = cmp.Or(own.PullSpec, im.PullSpec), cmp.Or(own.Source, im.Source), cmp.Or(own.Commit, im.Commit)
			}
		}
		slices.SortFunc(r.Images, func(a, b Image) int { return strings.Compare(a.Name, b.Name) })
	}
	r.Changelogs = slices.Concat(old.Changelogs, added.Changelogs)
	slices.SortStableFunc(r.Changelogs, func(a, b Changelog) int { return CompareVersions(a.From, b.From) })
	r.Changelogs = slices.CompactFunc(r.Changelogs, func(a, b Changelog) bool { return a.From == b.From })
	return &r
}
