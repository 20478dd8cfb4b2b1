// Package held says what the index holds of a release. Its form mostly tells, but
// a listing has commits, digests or pull specs by the flag that oc was given.
package held

import (
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// Commits reports whether the commits of all of a release's images are known.
func Commits(r *index.Release) bool {
	return holds(r, func(im index.Image) bool { return im.Commit != "" })
}

// Digests reports whether the digests of all of a release's images are known.
func Digests(r *index.Release) bool {
	return holds(r, func(im index.Image) bool { return im.PullSpec != "" })
}

// PullSpecs reports whether the whole pull specs of a release's images are known.
func PullSpecs(r *index.Release) bool {
	return holds(r, func(im index.Image) bool { return strings.Contains(im.PullSpec, "/") })
}

func holds(r *index.Release, hasColumn func(index.Image) bool) bool {
	if r.Form == release.FormListing {
		return slices.ContainsFunc(r.Images, hasColumn)
	}
	return r.Form >= index.FormReferences
}
