package report

import (
	"slices"

	"github.com/reldex/reldex/query"
	doc "github.com/reldex/reldex/query/document"
)

// A reply is how one release stands to a fix, in words.
type reply struct {
	verdict
	words string // they complete "In 4.17.3: "
}

// A verdict is a word or two, by which replies are counted.
type verdict struct {
	short string
	tone  doc.Tone
}

var (
	yes        = verdict{"yes", doc.Good}
	inPart     = verdict{"in part", doc.Doubt}
	reverted   = verdict{"reverted", doc.Bad}
	no         = verdict{"no", doc.Bad}
	noEvidence = verdict{"no evidence", doc.Unknown}
	disputed   = verdict{"disputed", doc.Disputed}
	unknown    = verdict{"unknown", doc.Unknown}
)

// replyTo words the answer for the release that was asked about.
func replyTo(a *query.Answer) reply {
	switch {
	case len(a.In.Components) > 0 && a.In.Awaited == nil:
		return replyByImage(a.In, a.Kind)
	case a.Risk != nil:
		return replyOfRisk(a.In)
	case a.Erratum != nil:
		return replyOfErratum(a.In, a.Erratum)
	}
	return replyOfFix(a.In, a.Kind)
}

// replyOfFix is the reply for a bug, a change or an image.
func replyOfFix(in *query.In, kind query.Kind) reply {
	switch {
	case in.Disputed:
		return reply{disputed, "unknown, as the evidence is disputed: " + disputeOfBug(in.Grounds)}
	case in.Status == query.Present && kind == query.Image:
		return reply{yes, "yes, it has the image"}
	case in.Status == query.Present:
		return reply{yes, "yes, it has the fix"}
	case in.Status == query.Partial:
		return reply{inPart, "no, it has only part of the fix"}
	case in.Status == query.Reverted:
		return reply{reverted, "no, the fix is reverted there"}
	case in.Status == query.Unknown:
		return reply{unknown, "unknown, for a gap hides the answer"}
	case kind == query.Image:
		return reply{no, "no, it does not have the image"}
	case in.OpenRisk != "":
		return reply{no, "no, some updates to it have the risk " + in.OpenRisk}
	case len(in.Awaited) > 0, in.Vendor != nil:
		return reply{no, "no, its stream got the fix later"}
	case in.KnownIssue != nil && in.NoEvidence:
		return reply{noEvidence, "there is no evidence of the fix, and " + knownIssue(in.KnownIssue)}
	case in.KnownIssue != nil:
		return reply{no, "no, " + knownIssue(in.KnownIssue)}
	case !in.NoEvidence && kind != query.Issue && kind != query.Package:
		return reply{no, "no, it has neither the change nor a known backport"}
	}
	return reply{noEvidence, "there is no evidence of the fix"}
}

// disputeOfBug names both sides.
func disputeOfBug(g *query.Grounds) string {
	if g.Vendor != nil && g.Vendor.History != "" {
		return vendorsWord(*g.Vendor).Text
	}
	speaksFor := "history has the fix"
	if g.Vendor != nil && len(g.Changes) == 0 {
		speaksFor = vendorsWord(*g.Vendor).Text
	}
	if g.KnownIssue != nil {
		return speaksFor + ", but " + knownIssue(g.KnownIssue)
	}
	return speaksFor + ", but some updates to it have the risk " + g.OpenRisk
}

func knownIssue(n *query.Note) string {
	return "the release notes of " + n.Release + " list it as a known issue"
}

// replyByImage is the reply for a vulnerability or a package.
func replyByImage(in *query.In, kind query.Kind) reply {
	counts := prefixed(" (images: ", imageCounts(in.Components, kind))
	if counts != "" {
		counts += ")"
	}
	isPackage := kind == query.Package
	switch {
	case in.Disputed:
		first := in.Components[slices.IndexFunc(in.Components, func(c query.Component) bool { return c.Disputed })]
		return reply{disputed, "unknown, as the evidence on " + first.Image + " is disputed: " + disputeOfImage(first) + counts}
	case in.Status == query.Unknown:
		return reply{unknown, "unknown" + counts}
	case isPackage && in.Status == query.Present:
		return reply{yes, "yes, wherever it is known to ship" + counts}
	case isPackage && in.Status == query.Partial:
		return reply{inPart, "in some images only" + counts}
	case isPackage:
		return reply{no, "no, only older versions" + counts}
	case in.Status == query.Present:
		return reply{yes, "yes, every image that it is known to concern is clear" + counts}
	case in.Status == query.Partial:
		return reply{inPart, "no, it is fixed in some images only" + counts}
	case in.Status == query.Reverted:
		return reply{reverted, "no, the fix is reverted there" + counts}
	case in.NoEvidence:
		return reply{noEvidence, "there is no evidence of the fix" + counts}
	}
	return reply{no, "no" + counts}
}

// disputeOfImage names both sides.
func disputeOfImage(c query.Component) string {
	if len(c.Others) == 0 || c.Basis == "version" { // which has both in its reason
		return c.Evidence()
	}
	other := c.Others[max(0, slices.IndexFunc(c.Others, func(other query.Claim) bool { return other.Status != query.ImageUnknown }))]
	return c.Evidence() + ", but " + other.Evidence()
}

func replyOfRisk(in *query.In) reply {
	switch in.Status {
	case query.Present:
		return reply{yes, "yes, it has the fix: no update to it has this risk"}
	case query.Absent:
		return reply{no, "no, some updates to it have this risk"}
	}
	return reply{unknown, "unknown: neither this risk nor its fix is declared for it"}
}

func replyOfErratum(in *query.In, e *query.ErratumReport) reply {
	switch {
	case in.Status == query.Present:
		return reply{yes, "yes, it is " + e.Release + " or follows it"}
	case in.Vendor != nil:
		return reply{no, "no, the erratum comes later"}
	case e.Release == "":
		return reply{noEvidence, "there is no evidence of its packages"}
	}
	return reply{noEvidence, "the erratum is of another stream: ask about its CVEs and bugs"}
}
