// Package rpm compares RPMs, and reads from their versions where they were built.
package rpm

import (
	"strconv"
	"strings"

	rpmversion "github.com/knqyf263/go-rpm-version"

	"github.com/reldex/reldex/index/fact"
)

// Compare orders two versions as rpm does. Epochs count only if both state one, as
// `rpm -qa` leaves them out; and so do releases.
func Compare(a, b string) int {
	if a == b {
		return 0
	}
	if !strings.Contains(a, ":") || !strings.Contains(b, ":") {
		a, b = withoutEpoch(a), withoutEpoch(b)
	}
	if !strings.Contains(a, "-") || !strings.Contains(b, "-") {
		a, b = withoutRelease(a), withoutRelease(b)
	}
	return rpmversion.NewVersion(a).Compare(rpmversion.NewVersion(b))
}

func withoutEpoch(version string) string { return version[strings.IndexByte(version, ':')+1:] }

func withoutRelease(version string) string {
	upstream, _, _ := strings.Cut(version, "-")
	return upstream
}

// A Build is what a package's release tells of where it was built. 3.7.6-21.el9_2.3 is of
// RHEL 9.2, 1.30.7-2.rhaos4.17.el9 is of OpenShift 4.17, and 2.3.1-4.el9 is of some RHEL 9.
type Build struct {
	RHEL    int // the major version; zero if it is not Red Hat's
	Product fact.Product
	// Module is set for a module's package, to the first number of its version. Only
	// builds that share it can be of one of the module's streams.
	Module string
}

// fastDatapath stands for the minor of Open vSwitch's packages (el9fdp), which serve every minor alike.
const fastDatapath = -2

// BuildOf reads [EPOCH:]VERSION-RELEASE.
func BuildOf(version string) (b Build) {
	upstream, release, _ := strings.Cut(withoutEpoch(version), "-")
	major, minor := numbersAfter(release, "el", "_")
	switch {
	case strings.Contains(release, "module"):
		major, minor = numbersAfter(release, "el", ".")
		b.Module, _, _ = strings.Cut(upstream, ".")
	case strings.Contains(release, "fdp"):
		minor = fastDatapath
	}
	b.RHEL, b.Product = major, fact.Product{Major: major, Minor: minor}
	if major, minor := numbersAfter(release, "rhaos", "."); major != 0 {
		b.Product = fact.Product{OpenShift: true, Major: major, Minor: minor}
	}
	return b
}

// RHELOf returns the minor that a version of the package redhat-release, such as 9.4-0.5.el9, stands for.
func RHELOf(version string) fact.Product {
	major, rest := leadingNumber(withoutEpoch(version))
	minor, _ := leadingNumber(strings.TrimPrefix(rest, "."))
	return fact.Product{Major: major, Minor: minor}
}

// numbersAfter reads the 9 and the 2 of "21.el9_2.3", given "el" and "_".
func numbersAfter(text, marker, separator string) (major, minor int) {
	for found := true; found && major == 0; {
		_, text, found = strings.Cut(text, marker)
		major, text = leadingNumber(text)
	}
	rest, hasMinor := strings.CutPrefix(text, separator)
	minor, after := leadingNumber(rest)
	if !hasMinor || after == rest {
		return major, fact.AnyMinor
	}
	return major, minor
}

func leadingNumber(text string) (n int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if rest != text {
		n, _ = strconv.Atoi(text[:len(text)-len(rest)]) // one that is too long is no version
	}
	return n, rest
}

// Major returns the first number of [EPOCH:]VERSION-RELEASE.
func Major(version string) int {
	major, _ := leadingNumber(withoutEpoch(version))
	return major
}
