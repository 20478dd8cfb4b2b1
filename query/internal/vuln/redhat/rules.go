package redhat

import (
	"cmp"
	"slices"
	"time"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// decide goes through the rules of docs/redhat.md. The claim has no status if the package is not concerned.
func (c *rpmCase) decide() claim.Claim {
	if c.build.RHEL == 0 {
		return claim.Claim{Status: claim.Unknown, Basis: claim.ByVersion, Why: "is not marked as a build for RHEL, so Red Hat's versions do not apply"}
	}
	if word, applies := c.byOwnFix(); applies {
		return word
	}
	if len(c.unfixed) > 0 {
		return c.byStatement()
	}
	if word, applies := c.byHigherFix(); applies {
		return word
	}
	if word, applies := c.byInheritance(); applies {
		return word
	}
	if word, applies := c.byEveryMinor(); applies {
		return word
	}
	isOpenElsewhere := len(c.fixes) > 0 || slices.ContainsFunc(c.elsewhere, isOpen)
	if !isOpenElsewhere && !c.flaw.Surveyed.IsZero() {
		return claim.Claim{}
	}
	return claim.Claim{Status: claim.Unknown, Basis: claim.ByVersion, Why: "cannot be judged: the index has Red Hat's word only for other versions of RHEL or OpenShift"}
}

// isOpen reports whether a statement leaves some build of its package in doubt.
func isOpen(s *fact.FlawStatement) bool { return s.Status != fact.VendorNotAffected }

// byOwnFix compares the package with the first fix of its own line. The streams of a
// module cannot be told apart, so there it must have the last.
func (c *rpmCase) byOwnFix() (claim.Claim, bool) {
	for _, line := range c.lines {
		var first *rpmStatement
		for _, fix := range c.fixes {
			if fix.line == line && c.prefers(fix, first) {
				first = fix
			}
		}
		switch {
		case first == nil:
		case c.isOlderThan(first):
			return first.claim(claim.Affected, "is older than the fix for"), true
		case c.isOfMinorAfter(first) && slices.ContainsFunc(c.fixes, c.isOlderThan):
		default:
			return first.claim(claim.Fixed, "has the fix for"), true
		}
	}
	return claim.Claim{}, false
}

// isOfMinorAfter reports whether a package that is newer than a fix was taken from a later minor.
// What a minor builds after its release is marked with it, so 2.34-100.el9 does not follow 2.34-60.el9_2.14.
func (c *rpmCase) isOfMinorAfter(fix *rpmStatement) bool {
	return c.build.Product.Minor == fact.AnyMinor && fix.build.Product.Minor != fact.AnyMinor && !fix.line.OpenShift
}

func (c *rpmCase) isOlderThan(fix *rpmStatement) bool { return c.compare(c.version, fix.Version) < 0 }

// prefers reports whether a fix decides rather than another of its line, which may be nil.
func (c *rpmCase) prefers(fix *rpmStatement, other *rpmStatement) bool {
	switch {
	case other == nil:
		return true
	case c.build.Module != "":
		return c.compare(fix.Version, other.Version) > 0
	}
	return c.compare(fix.Version, other.Version) < 0
}

// byStatement takes Red Hat's word on a package with no fix.
func (c *rpmCase) byStatement() claim.Claim {
	s, stream := Deciding(c.unfixed), c.on.OpenShift
	if c.build.Product.OpenShift {
		stream = c.build.Product
	}
	word := StatementClaim(s, nameIn(s))
	if word.Status == claim.Affected && Predates(c.flaw, s, stream) {
		word.Status, word.Why = claim.Unknown, word.Why+", but that is from before "+ProductName(stream)
	}
	return word
}

// nameIn returns what a statement calls the package.
func nameIn(s *fact.FlawStatement) string {
	if s.OfSource {
		return s.Package
	}
	return "this RPM"
}

// byHigherFix applies if the package is older than the fix of another line. A later line's
// counts only if the VEX file shows that the package's own line has none.
func (c *rpmCase) byHigherFix() (claim.Claim, bool) {
	for _, fix := range c.fixes {
		isTelling := fix.line.Minor < c.minor() || !c.flaw.Surveyed.IsZero()
		if isTelling && c.isOlderThan(fix) {
			return fix.claim(claim.Affected, "has no fix of its own, and is older than that for"), true
		}
	}
	return claim.Claim{}, false
}

// byInheritance applies to a package of a later minor than every fix. Red Hat tells scanners
// to hold such a package against the fix of RHEL's main line. It says no such thing of
// extended support or of OpenShift's streams, which are mended side by side.
//
// The very next minor is branched off months before it comes out, and often needs a fix
// of its own. So it inherits only if a VEX file from after its release lists none.
func (c *rpmCase) byInheritance() (claim.Claim, bool) {
	if len(c.fixes) == 0 || slices.ContainsFunc(c.fixes, c.isOlderThan) {
		return claim.Claim{}, false
	}
	last := slices.MaxFunc(c.fixes, func(a, b *rpmStatement) int { return cmp.Or(a.line.Minor-b.line.Minor, a.Issued.Compare(b.Issued)) })
	isOfMainLine := slices.ContainsFunc(c.fixes, func(fix *rpmStatement) bool { return fix.line == last.line && fix.isOfMainLine() })
	isOpenSince := slices.ContainsFunc(c.elsewhere, func(s *fact.FlawStatement) bool { return isOpen(s) && s.Product.Minor > last.line.Minor })
	if !isOfMainLine || isOpenSince || c.minor() <= last.line.Minor {
		return claim.Claim{}, false
	}
	const monthsForOwnFix = 2
	isNextMinor := c.minor() == last.line.Minor+1
	neededNone := c.flaw.Surveyed.After(last.nextMinorsRelease().AddDate(0, monthsForOwnFix, 0))
	return last.claim(claim.Fixed, "inherits the fix for"), !isNextMinor || neededNone
}

// isOfMainLine reports whether later minors of RHEL are made from the line of a fix. Until the
// next minor comes out, a minor's extended support is that line too, and vex-feed names it so.
func (s *rpmStatement) isOfMainLine() bool {
	if s.Product.OpenShift || s.line.OpenShift || s.line.Minor < 0 {
		return false
	}
	wasNewestMinor := !s.Issued.IsZero() && s.Issued.Before(s.nextMinorsRelease())
	return !s.Product.Extended || wasNewestMinor
}

func (s *rpmStatement) nextMinorsRelease() time.Time {
	return rpm.ReleaseDate(fact.Product{Major: s.line.Major, Minor: s.line.Minor + 1})
}

// byEveryMinor applies to a package whose minor is not known, if Red Hat says the same of each.
func (c *rpmCase) byEveryMinor() (claim.Claim, bool) {
	if c.minor() != fact.AnyMinor || len(c.fixes) > 0 || len(c.elsewhere) == 0 {
		return claim.Claim{}, false
	}
	s := *c.elsewhere[0]
	s.Product = s.Product.Family()
	differs := func(other *fact.FlawStatement) bool { return other.Status != s.Status }
	return StatementClaim(&s, nameIn(&s)), !slices.ContainsFunc(c.elsewhere, differs)
}

// minor returns the latest of the package's own lines.
func (c *rpmCase) minor() int {
	if sameFamily(c.build.Product, c.on.RHEL) {
		return max(c.build.Product.Minor, c.on.RHEL.Minor)
	}
	return c.build.Product.Minor
}

func (s *rpmStatement) claim(status claim.Status, relation string) claim.Claim {
	why := relation + " " + ProductName(s.line) + ", " + s.Version
	if s.Erratum != "" {
		why += " (" + s.Erratum + ")"
	}
	return claim.Claim{Status: status, Basis: claim.ByVersion, FixedVersion: s.Version, Advisory: s.Erratum, Why: why}
}
