package held

import "github.com/reldex/reldex/index"

// How to get what an answer about the operating system, or about Red Hat's word, needs.
const (
	RPMRemedy    = "add the release's list of RPMs (ingest the release with --rpms, or the output of `rpm -qa` with --for RELEASE)"
	RedHatRemedy = "add Red Hat's advisories (run `reldex backfill --feed redhat`, or ingest its CSAF files)"
)

// SameSystem returns the name of a release's operating system, and whether another has the very same image.
func SameSystem(from, to *index.Release) (name string, same bool) {
	before, _ := from.SystemImage()
	after, _ := to.SystemImage()
	return after.Name, after.Digest() != "" && before.Digest() == after.Digest()
}
