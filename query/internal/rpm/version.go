// Package rpm compares lists of RPMs, and judges a package by what Red Hat says of a CVE.
package rpm

import (
	"strconv"
	"strings"

	rpmversion "github.com/knqyf263/go-rpm-version"

	"github.com/reldex/reldex/index"
)

// Compare orders two versions as rpm does. Epochs count only if both state one, as
// `rpm -qa` leaves them out; and so do releases.
func Compare(a, b string) int {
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

// A build is what a package's release tells of where it was built. 3.7.6-21.el9_2.3 is of
// RHEL 9.2, 1.30.7-2.rhaos4.17.el9 is of OpenShift 4.17, and 2.3.1-4.el9 is of some RHEL 9.
type build struct {
	rhel    int // the major version; zero if it is not Red Hat's
	product index.Product
}

func buildOf(version string) build {
	_, release, _ := strings.Cut(version, "-")
	major, minor := numbersAfter(release, "el", "_")
	if strings.Contains(release, "module") {
		major, minor = numbersAfter(release, "+el", ".")
	}
	b := build{major, index.Product{Major: major, Minor: minor}}
	if major, minor := numbersAfter(release, "rhaos", "."); major != 0 {
		b.product = index.Product{OpenShift: true, Major: major, Minor: minor}
	}
	return b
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
		return major, index.AnyMinor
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
