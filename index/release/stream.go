package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// Stream names the line of releases that a version belongs to: "4.17" for
// OpenShift's releases and their candidates, "okd-4.17" for OKD's, and
// "4.17-nightly", "4.17-ci" or "4.17-hotfix" for builds outside that line. A hotfix,
// such as 4.17.3-assembly.art123, is built on top of 4.17.3 for one customer.
// A name that is no version is in the stream "other".
type Stream struct {
	Product      string // "ocp" or "okd"
	Major, Minor int
	Build        string // "nightly", "ci", "hotfix", …; empty for releases
}

// StreamOf returns the stream of a version.
func StreamOf(version string) Stream { return parseVersion(version).stream }

func (s Stream) String() string {
	if s.Product == "" {
		return "other"
	}
	name := fmt.Sprintf("%d.%d", s.Major, s.Minor)
	if s.Product == "okd" {
		name = "okd-" + name
	}
	if s.Build != "" {
		name += "-" + s.Build
	}
	return name
}

// Compare orders streams by product and kind of build, then oldest first.
func (s Stream) Compare(t Stream) int {
	return cmp.Or(cmp.Compare(s.Product, t.Product), cmp.Compare(s.Build, t.Build),
		cmp.Compare(s.Major, t.Major), cmp.Compare(s.Minor, t.Minor))
}

// Stable reports whether the release is a general one: no candidate, nightly or
// other pre-release.
func (s Summary) Stable() bool {
	if !strings.Contains(s.Version, "okd") { // most are told without parsing
		return !strings.Contains(s.Version, "-")
	}
	return parseVersion(s.Version).stable
}

// CompareVersions orders versions by stream, then oldest first.
func CompareVersions(a, b string) int { return parseVersion(a).compare(parseVersion(b)) }

// SortVersions sorts as [CompareVersions] orders. It reads each version only once.
func SortVersions(versions []string) {
	parsed := make([]*version, len(versions))
	for i, text := range versions {
		parsed[i] = new(parseVersion(text))
	}
	slices.SortFunc(parsed, func(a, b *version) int { return a.compare(*b) })
	for i, v := range parsed {
		versions[i] = v.text
	}
}

type version struct {
	text   string
	number semver.Version
	stream Stream
	stable bool
}

func parseVersion(text string) version {
	number, err := semver.Parse(text)
	if err != nil {
		return version{text: text}
	}
	v := version{text: text, number: number, stable: len(number.Pre) == 0}
	v.stream = Stream{Product: "ocp", Major: int(number.Major), Minor: int(number.Minor)}
	_, pre, _ := strings.Cut(text, "-")
	switch build, isBuild := strings.CutPrefix(pre, "0."); {
	case strings.Contains(pre, "okd"):
		v.stream.Product, v.stream.Build = "okd", okdBuild(pre)
		v.stable = v.stream.Build == "" && !isOKDCandidate(pre)
	case v.isAssembly():
		v.stream.Build = "hotfix"
	case isBuild:
		v.stream.Build = build[:strings.IndexAny(build+"-", "-.")]
	}
	return v
}

// okdBuild names the kind of an OKD build that is no release. 4.7.0-0.okd-DATE and
// 4.22.0-okd-scos.3 are releases, and 4.22.0-0.okd-scos-DATE comes from CI.
func okdBuild(pre string) string {
	switch {
	case strings.Contains(pre, "nightly"):
		return "nightly"
	case strings.HasPrefix(pre, "0.okd-scos-"):
		return "ci"
	}
	return ""
}

func isOKDCandidate(pre string) bool {
	return slices.ContainsFunc([]string{".ec.", ".rc.", "-beta", "-rc"}, func(mark string) bool { return strings.Contains(pre, mark) })
}

func (v version) isAssembly() bool {
	return len(v.number.Pre) > 0 && v.number.Pre[0].VersionStr == "assembly"
}

// compareAcrossStreams is semver's order, but that a hotfix follows the release
// that it is built on.
func (v version) compareAcrossStreams(w version) int {
	a, b := v.number, w.number
	if v.isAssembly() {
		a.Pre = nil
	}
	if w.isAssembly() {
		b.Pre = nil
	}
	return cmp.Or(a.Compare(b), compareBools(v.isAssembly(), w.isAssembly()))
}

// compareBools puts false before true.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// compare is semver's order, but that OKD's stable builds are pre-releases to
// semver, and must follow its candidates.
func (v version) compare(w version) int {
	if c := cmp.Or(v.stream.Compare(w.stream), cmp.Compare(v.number.Patch, w.number.Patch)); c != 0 {
		return c
	}
	return cmp.Or(compareBools(v.stable, w.stable), v.number.Compare(w.number), cmp.Compare(v.text, w.text))
}
