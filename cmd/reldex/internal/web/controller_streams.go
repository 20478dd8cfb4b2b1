package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/release"
)

// defaultArch is that of the release controller's names which state none.
const defaultArch = "amd64"

// controllerStreams returns the positions of the releases in each of the release
// controller's streams, newest first and each version once.
func controllerStreams(ix *index.Index) map[string][]int {
	all, streams := ix.Releases(), map[string][]int{}
	for position, s := range slices.Backward(all) {
		for _, name := range controllerNames(s) {
			streams[name] = append(streams[name], position)
		}
	}
	for name, members := range streams {
		streams[name] = slices.CompactFunc(members, func(a, b int) bool { return all[a].Version == all[b].Version })
	}
	return streams
}

func controllerStream(ix *index.Index, name string) ([]int, error) {
	streams := controllerStreams(ix)
	members := streams[name]
	if members == nil {
		// OKD has a controller of its own, which calls its releases 4-stable too.
		members = streams["okd-"+name]
	}
	if members == nil {
		return nil, notFound("stream %q is not in the index; these are: %s", name, strings.Join(slices.Sorted(maps.Keys(streams)), ", "))
	}
	return members, nil
}

// controllerNames returns the names of the streams that hold a release: the
// index's own, then the controller's.
func controllerNames(s index.Summary) []string {
	stream := release.StreamOf(s.Version)
	names := []string{stream.String()}
	add := func(format string, args ...any) { names = append(names, fmt.Sprintf(format, args...)) }
	switch okd, scos := stream.Product == "okd", strings.Contains(s.Version, "scos"); {
	case stream.Product == "", okd && stream.Build == "ci":
	case okd && stream.Build != "":
		add("%d.%d.0-0.okd-scos-%s", stream.Major, stream.Minor, stream.Build)
	case okd && scos && s.Stable():
		add("%d-scos-stable", stream.Major)
	case okd && scos:
		add("%d-scos-next", stream.Major)
	case okd:
		add("okd-%d-stable", stream.Major)
	case stream.Build != "":
		add("%d.%d.0-0.%s", stream.Major, stream.Minor, stream.Build)
	case strings.Contains(s.Version, "-ec."):
		add("%d-dev-preview", stream.Major)
	default:
		add("%d-stable", stream.Major)
	}
	if _, build, dated := strings.Cut(s.Version, "-0.okd"); dated && stream.Build != "nightly" {
		flavour, _, _ := strings.Cut(build, "-2") // up to the year
		add("%d.%d.0-0.okd%s", stream.Major, stream.Minor, flavour)
	}
	for i := range names {
		names[i] += archSuffix(s)
	}
	return names
}

func archSuffix(s index.Summary) string {
	if cmp.Or(s.Arch, defaultArch) == defaultArch {
		return ""
	}
	return "-" + s.Arch
}

// publicPullSpec returns the name that releases of its kind are published under.
// Where this copy was read from would mean nothing to a client.
func publicPullSpec(s index.Summary) string {
	switch stream := release.StreamOf(s.Version); {
	case stream.Product == "":
		return ""
	case stream.Product == "okd" && strings.Contains(s.Version, "scos"):
		return "quay.io/okd/scos-release:" + s.Version
	case stream.Product == "okd":
		return "quay.io/openshift/okd:" + s.Version
	case stream.Build == "nightly" || stream.Build == "ci":
		repository := "release"
		if stream.Major > 4 {
			repository = fmt.Sprint("release-", stream.Major)
		}
		return fmt.Sprintf("registry.ci.openshift.org/ocp%s/%s%[1]s:%[3]s", archSuffix(s), repository, s.Version)
	case release.CompareVersions(s.Version, "4.2.14") < 0: // tags had no architecture yet
		return "quay.io/openshift-release-dev/ocp-release:" + s.Version
	}
	s.Arch = cmp.Or(s.Arch, defaultArch)
	return "quay.io/openshift-release-dev/ocp-release:" + s.Tag()
}
