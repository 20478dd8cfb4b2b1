package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// archNames pairs each architecture with the name that release tags give it.
var archNames = [][2]string{
	{"amd64", "x86_64"}, {"arm64", "aarch64"}, {"s390x", "s390x"}, {"ppc64le", "ppc64le"}, {"multi", "multi"},
}

// ParseArch returns the index's name for an architecture, given either that
// name (amd64) or the one in release tags (x86_64).
func ParseArch(name string) (arch string, ok bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, names := range archNames {
		if slices.Contains(names[:], name) {
			return names[0], true
		}
	}
	return "", false
}

// ParseTag splits a release's tag, such as 4.17.3-x86_64, into its version and,
// if the tag has one, its architecture. It is not ok for any other tag, such as
// a signature's or a component's (4.17.3-x86_64-etcd).
func ParseTag(tag string) (version, arch string, ok bool) {
	parts := strings.Split(strings.TrimPrefix(tag, "v"), "-")
	for i, part := range parts {
		if name, isArch := ParseArch(part); isArch && i > 0 {
			switch rest := parts[i+1:]; {
			case len(rest) == 0:
				arch, parts = name, parts[:i]
			case !isDigits(rest[0]): // a nightly has its date there: 4.9.0-0.nightly-s390x-2021-…
				return "", "", false
			}
			break
		}
	}
	version = strings.Join(parts, "-")
	v, err := semver.Parse(version)
	if err != nil || len(v.Pre) > 0 && !isBuildName(v.Pre) {
		return "", "", false
	}
	return version, arch, true
}

// isBuildName tells a pre-release (rc.1, 0.nightly-2024-01-02-030405) from a
// version with a component's name behind it (4.1.0-etcd, 4.1.0-rc.1-etcd).
func isBuildName(pre []semver.PRVersion) bool {
	last := pre[len(pre)-1].String()
	dash := strings.LastIndexByte(last, '-')
	return len(pre) > 1 && (dash < 0 || isDigits(last[dash+1:]))
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// Tag returns the release's usual tag, such as 4.17.3-x86_64.
func (s Summary) Tag() string {
	for _, names := range archNames {
		if names[0] == s.Arch {
			return s.Version + "-" + names[1]
		}
	}
	return s.Version
}

// Stream names the line of releases that a version belongs to: "4.17" for
// OpenShift's releases and their candidates, "okd-4.17" for OKD's, and
// "4.17-nightly", "4.17-ci" or "4.17-hotfix" for builds outside that line.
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
	if _, pre, dashed := strings.Cut(s.Version, "-"); !dashed || !strings.Contains(pre, "okd") {
		return !dashed
	}
	return parseVersion(s.Version).stable
}

// CompareVersions orders versions by stream, then oldest first.
func CompareVersions(a, b string) int { return parseVersion(a).compare(parseVersion(b)) }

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
		v.stream.Product = "okd"
		v.stable = !strings.Contains(pre, ".ec.") && !strings.Contains(pre, ".rc.") && !strings.Contains(pre, "nightly")
		if strings.Contains(pre, "nightly") {
			v.stream.Build = "nightly"
		}
	case isBuild:
		v.stream.Build = build[:strings.IndexAny(build+"-", "-.")]
	}
	return v
}

// compare is semver's order, but that OKD's stable builds are pre-releases to
// semver, and must follow its candidates.
func (v version) compare(w version) int {
	if c := cmp.Or(v.stream.Compare(w.stream), cmp.Compare(v.number.Patch, w.number.Patch)); c != 0 {
		return c
	}
	if v.stable != w.stable {
		if v.stable {
			return 1
		}
		return -1
	}
	return cmp.Or(v.number.Compare(w.number), cmp.Compare(v.text, w.text))
}
