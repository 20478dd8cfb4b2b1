package query

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/advice"
)

// Advice is what else there is to know about the release to take, or why there is none.
//
// The release to take is the first one from which on the fix is present, and to which a route
// leads: in the same stream, or else in the nearest later one. It is a pre-release only for a
// cluster that is on one.
type Advice struct {
	// Risks names the known risks of the route to it.
	Risks []string `json:"risks,omitempty"`
	// Channel is the family of channels that has the route, unless that is stable.
	Channel string `json:"channel,omitempty"`
	// RouteUnknown is set if the index cannot tell whether a route leads to it.
	RouteUnknown bool `json:"routeUnknown,omitempty"`
	// Gone names the images that are not fixed there, but are no longer in the release.
	Gone []string `json:"gone,omitempty"`
	// Dropped is set if the image is still there, but no longer has the package.
	Dropped bool `json:"dropped,omitempty"`
	// OutOfReach is set if there is none to take: a later release that has the fix, but no route or only a pre-release's.
	OutOfReach string `json:"outOfReach,omitempty"`
}

// adviceOf returns the version to take, and what else there is to know of it.
func adviceOf(ix *index.Index, a advice.Advice) (take string, _ Advice) {
	return versionOf(ix, a.Take), Advice{Risks: a.Risks, Channel: a.Channel, RouteUnknown: a.Unknown, OutOfReach: versionOf(ix, a.OutOfReach)}
}

// goneFrom returns those of some images that a release, which may be [advice.None], does not have.
func goneFrom(ix *index.Index, release int, images ...string) ([]string, error) {
	if release == advice.None {
		return nil, nil
	}
	payload, err := ix.Release(release)
	if err != nil {
		return nil, err
	}
	gone := slices.DeleteFunc(slices.Clone(images), func(name string) bool {
		return slices.ContainsFunc(payload.Images, func(image index.Image) bool { return image.Name == name })
	})
	return append([]string(nil), gone...), nil
}
