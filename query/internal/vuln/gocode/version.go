package gocode

import (
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// A presence is what is known of whether the flawed packages are there. It decides for a version in range.
type presence struct {
	status claim.Status
	why    string // it follows "is in range"
}

const notReached = "; whether its code is reached is not known"

// What a repository's source shows.
var (
	vendored    = presence{claim.Affected, ", and an affected package is vendored" + notReached}
	required    = presence{claim.Affected, " by go.mod" + notReached}
	notVendored = presence{claim.NotAffected, ", but none of the advisory's packages is vendored"}
)

// What a program shows.
var (
	linked           = presence{claim.Affected, ", and an affected package is linked" + notReached}
	notShown         = presence{claim.Affected, "; the program does not show which of its packages are linked"}
	maybeInlined     = presence{claim.Unknown, "; none of its functions is left in the program, but the compiler may have inlined them beyond trace"}
	notLinked        = presence{claim.NotAffected, ", but none of the advisory's packages is linked"}
	otherPlatform    = presence{claim.NotAffected, ", but is flawed only on other platforms"}
	onlyBuiltWith    = presence{claim.NotAffected, ", but the flaw is in Go's tools, and not in what they build"}
	maybeMiscompiled = presence{claim.Unknown, "; the flaw is in Go's tools, which may have left it in what they built"}
)

const incomparable = "has no version that can be compared"

// onVersion judges a version, which may be empty, of the target's module.
func (t *Target) onVersion(version string, code presence) claim.Claim {
	c := claim.Claim{Status: claim.Unknown, Version: version}
	standing := misnumbered
	if semver.IsValid(version) {
		standing, c.FixedVersion = t.standingOf(version)
	}
	switch {
	case t.Advisory == "" && standing == inRange:
		c.Status, c.Why = claim.Affected, "is older"
	case t.Advisory == "" && standing != misnumbered:
		c.Status, c.Why = claim.Fixed, "is that version or a later one"
	case standing == pastFix:
		c.Status, c.Why = claim.Fixed, "is outside the advisory's ranges"
	case standing == beforeFlaw:
		c.Status, c.Why = claim.NotAffected, "is from before the flaw came in"
	case code.status.Clear() && standing == misnumbered:
		c.Status, c.Why = code.status, "may be in range"+code.why
	case code.status.Clear():
		c.Status, c.Why = code.status, "is in range"+code.why
	case !semver.IsValid(version):
		c.Why = incomparable
	case standing == misnumbered:
		c.Why = "sorts outside the advisory's ranges, but its date or its numbering does not bear that out"
	case t.Vague:
		c.Why = noUsableRange
	case len(t.Packages) == 0 && code != maybeMiscompiled:
		c.Status, c.WholeModule = claim.Affected, true
		c.Why = "is in range; the advisory names no package, so whether the flawed code is there is not known"
	default:
		c.Status, c.Why = code.status, "is in range"+code.why
	}
	return c
}

const noUsableRange = "cannot be judged, for the advisory gives no usable range"

func whyReplaced(m *fact.Module) string {
	return "is replaced by " + strings.TrimSpace(m.ReplacePath+" "+m.ReplaceVersion) + ", whose version says nothing of the original's"
}
