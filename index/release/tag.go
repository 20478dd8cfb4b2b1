package release

import (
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
	if err != nil || namesComponent(v.Pre) {
		return "", "", false
	}
	return version, arch, true
}

// namesComponent tells a version with a component's name behind it (4.1.0-etcd,
// 4.1.0-rc.1-etcd) from a pre-release (rc.1, 0.nightly-2024-01-02-030405).
func namesComponent(pre []semver.PRVersion) bool {
	if len(pre) < 2 {
		return len(pre) == 1
	}
	last := pre[len(pre)-1].String()
	dash := strings.LastIndexByte(last, '-')
	if dash < 0 {
		return false
	}
	suffix := last[dash+1:]
	isOKDMilestone := strings.HasPrefix(last, "okd") && slices.Contains([]string{"beta", "rc", "ga"}, strings.TrimRight(suffix, digits))
	return !isDigits(suffix) && !isOKDMilestone
}

const digits = "0123456789"

func isDigits(s string) bool { return s != "" && strings.Trim(s, digits) == "" }

// Tag returns the release's usual tag, such as 4.17.3-x86_64.
func (s Summary) Tag() string {
	for _, names := range archNames {
		if names[0] == s.Arch {
			return s.Version + "-" + names[1]
		}
	}
	return s.Version
}
