package scan

import (
	"regexp"
	"strings"
)

const knownIDPattern = `((CVE|GO|RH[SBE]A)-\d{4}[-:]\d+|GHSA(-\w{4}){3})`

var (
	// KnownID fits the ids of the databases that the index has.
	KnownID        = regexp.MustCompile(`(?i)\b` + knownIDPattern)
	leadingKnownID = regexp.MustCompile(`(?i)^` + knownIDPattern)
)

// LeadingID returns the id of a name such as "RHSA-2023:5453: glibc security update", or "".
func LeadingID(name string) string { return leadingKnownID.FindString(name) }

// IsCVE reports whether an id is a CVE, in any letter case.
func IsCVE(id string) bool { return strings.HasPrefix(strings.ToUpper(id), "CVE-") }

// OnlyCVE returns the CVE among some ids, if there is just one.
func OnlyCVE(ids []string) (cve string) {
	for _, id := range ids {
		if !IsCVE(id) || id == cve {
			continue
		}
		if cve != "" {
			return ""
		}
		cve = id
	}
	return cve
}
