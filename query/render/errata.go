package render

import (
	"strings"
	"time"

	"github.com/reldex/reldex/query"
)

// VendorWord words the vendor's word on a bug, and what history has against it.
func VendorWord(l query.VendorWord) string {
	words := l.Source + " lists it as fixed in " + l.Release
	switch l.History {
	case query.Reverted:
		return words + ", but history shows a revert"
	case query.Partial:
		return words + ", but history shows only part of the fix"
	case query.Absent:
		return words + ", but history lacks the changes that fix it"
	}
	return words
}

// Dispute names both sides of a disputed answer about a bug.
func Dispute(g *query.Grounds) string {
	speaksFor := "history has the fix"
	if g.Vendor != nil && g.Vendor.History != "" {
		return VendorWord(*g.Vendor)
	}
	if g.Vendor != nil && len(g.Changes) == 0 {
		speaksFor = VendorWord(*g.Vendor)
	}
	if g.KnownIssue != nil {
		return speaksFor + ", but " + knownIssue(*g.KnownIssue)
	}
	return speaksFor + ", but some updates to it have the risk " + g.OpenRisk
}

func knownIssue(n query.Note) string {
	return "the release notes of " + n.Release + " list it as a known issue"
}

// AboutErratum words an erratum's release, day and severity.
func AboutErratum(e *query.ErratumReport) string {
	var parts []string
	if e.Release != "" {
		parts = append(parts, "The erratum of "+e.Release+".")
	}
	if !e.Issued.IsZero() {
		parts = append(parts, "Issued "+e.Issued.Format(time.DateOnly)+".")
	}
	if e.Severity != "" {
		parts = append(parts, "Severity: "+e.Severity+".")
	}
	if len(e.DisputedBugs) > 0 {
		parts = append(parts, "Other evidence disputes the fix of "+strings.Join(e.DisputedBugs, ", ")+".")
	}
	return strings.Join(append(parts, e.URL), " ")
}

// replyOfErratum is [Reply] for the erratum of a release.
func replyOfErratum(a *query.Answer) (short, long string) {
	switch {
	case a.In.Status == query.Present:
		return "yes", "yes, it is " + a.Erratum.Release + " or follows it"
	case a.In.Vendor != nil:
		return "no", "no, the erratum comes later"
	}
	return "no evidence", "the erratum is of another stream: ask about its CVEs and bugs"
}
