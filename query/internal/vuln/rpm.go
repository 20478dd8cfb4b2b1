package vuln

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/rpm"
)

// A Platform is what a package is installed on. What is not known of it is zero.
type Platform struct{ RHEL, OpenShift index.Product }

// JudgeRPM says how a package at some version, [EPOCH:]VERSION-RELEASE, stands to a
// CVE, by what Red Hat says of the product that it was built for. The name may be a
// source package's. It reports false if Red Hat says nothing that concerns the package.
func JudgeRPM(flaw *index.Flaw, installed index.RPM, on Platform) (Claim, bool) {
	return judgeRPM(flaw, installed, on, rpm.Compare)
}

func judgeRPM(flaw *index.Flaw, installed index.RPM, on Platform, compare func(a, b string) int) (Claim, bool) {
	c := rpmCase{flaw: flaw, compare: compare, version: installed.Version, build: rpm.BuildOf(installed.Version), on: on}
	c.lines = c.ownLines()
	for i := range flaw.Statements {
		if s := &flaw.Statements[i]; s.Package == installed.Name || slices.Contains(s.Binaries, installed.Name) {
			c.add(s)
		}
	}
	if !c.named {
		return Claim{}, false
	}
	claim := c.decide()
	claim.Package, claim.Version, claim.RPM = installed.Name, installed.Version, true
	return claim, claim.Status != ""
}

// An rpmCase is what bears on one installed package.
type rpmCase struct {
	flaw    *index.Flaw
	version string
	build   rpm.Build
	compare func(a, b string) int
	on      Platform
	lines   [3]index.Product // see ownLines

	named   bool                   // some statement names the package, for whatever product
	fixes   []rpmFix               // for its major version of RHEL, or for OpenShift if it is OpenShift's
	unfixed []*index.FlawStatement // that hold for its product
}

// An rpmFix is a fixed build, and the minor or the stream that it was built for.
type rpmFix struct {
	*index.FlawStatement
	line index.Product
}

func (c *rpmCase) add(s *index.FlawStatement) {
	c.named = true
	if s.Claim != index.ClaimFixed {
		isWhole := s.Product.Minor == index.AnyMinor && sameFamily(s.Product, c.build.Product)
		if isWhole || slices.Contains(c.lines[:], lineOf(s.Product)) {
			c.unfixed = append(c.unfixed, s)
		}
		return
	}
	built := rpm.BuildOf(s.Version)
	fix := rpmFix{s, built.Product}
	if built.Product.Minor == index.AnyMinor {
		fix.line = lineOf(s.Product)
	}
	isComparable := sameFamily(fix.line, c.build.Product) || slices.Contains(c.lines[:], fix.line)
	sameRHEL := built.RHEL == c.build.RHEL || fix.line.OpenShift
	if isComparable && sameRHEL && built.Module == c.build.Module {
		c.fixes = append(c.fixes, fix)
	}
}

func lineOf(p index.Product) index.Product {
	p.Extended = false
	return p
}

func sameFamily(a, b index.Product) bool { return a.OpenShift == b.OpenShift && a.Major == b.Major }

// ownLines returns the products whose fixes a package would get: the one that it was
// built for, and that of its platform, which takes over what no minor has rebuilt.
func (c *rpmCase) ownLines() [3]index.Product {
	built, none := c.build.Product, index.Product{Major: -1}
	lines := [3]index.Product{built, none, none}
	if built.Minor == index.AnyMinor {
		lines[0], lines[2] = none, c.on.OpenShift
	}
	if sameFamily(built, c.on.RHEL) && built.Minor <= c.on.RHEL.Minor {
		lines[1] = c.on.RHEL
	}
	return lines
}

// decide goes through the rules of docs/vulnerabilities.md. The claim has no status if the package is not concerned.
func (c *rpmCase) decide() Claim {
	if c.build.RHEL == 0 {
		return Claim{Status: Unknown, Basis: ByVersion, Why: "is not marked as a build for RHEL, so Red Hat's versions do not apply"}
	}
	for _, rule := range [...]func() (Claim, bool){c.byOwnFix, c.byStatement, c.byHigherFix, c.byInheritance} {
		if claim, applies := rule(); applies {
			return claim
		}
	}
	if len(c.fixes) == 0 && !c.flaw.Surveyed.IsZero() {
		return Claim{}
	}
	return Claim{Status: Unknown, Basis: ByVersion, Why: "cannot be judged: the index has Red Hat's word only for other versions of RHEL or OpenShift"}
}

// byOwnFix compares the package with the first fix of its own line. The streams of a
// module cannot be told apart, so there it must have the last.
func (c *rpmCase) byOwnFix() (Claim, bool) {
	for _, line := range c.lines {
		var deciding *rpmFix
		for i, fix := range c.fixes {
			if fix.line == line && c.prefers(fix, deciding) {
				deciding = &c.fixes[i]
			}
		}
		switch {
		case deciding == nil:
		case c.compare(c.version, deciding.Version) >= 0:
			return deciding.claim(Fixed, "has the fix for"), true
		default:
			return deciding.claim(Affected, "is older than the fix for"), true
		}
	}
	return Claim{}, false
}

// prefers reports whether a fix decides rather than another of its line, which may be nil.
func (c *rpmCase) prefers(fix rpmFix, other *rpmFix) bool {
	switch {
	case other == nil:
		return true
	case c.build.Module != "":
		return c.compare(fix.Version, other.Version) > 0
	}
	return c.compare(fix.Version, other.Version) < 0
}

// byStatement takes Red Hat's word on a package with no fix: that on its own minor first, and then the worst.
func (c *rpmCase) byStatement() (Claim, bool) {
	if len(c.unfixed) == 0 {
		return Claim{}, false
	}
	s := slices.MinFunc(c.unfixed, func(a, b *index.FlawStatement) int {
		return cmp.Or(cmp.Compare(b.Product.Minor, a.Product.Minor), statusOf(a.Claim).Compare(statusOf(b.Claim)))
	})
	return statementClaim(s, s.Package), true
}

// byHigherFix applies if the package is older than the fix of another line. A later line's
// counts only if the VEX file shows that the package's own line has none.
func (c *rpmCase) byHigherFix() (Claim, bool) {
	for _, fix := range c.fixes {
		isTelling := fix.line.Minor < c.minor() || !c.flaw.Surveyed.IsZero()
		if isTelling && c.compare(c.version, fix.Version) < 0 {
			return fix.claim(Affected, "has no fix of its own, and is older than that for"), true
		}
	}
	return Claim{}, false
}

// settlingMonths is how long after a fix the next minor is out, and has its own if it needs one.
const settlingMonths = 6

// byInheritance applies to a package of a later line than every fix. A higher version
// alone shows nothing, for the next minor is branched off months before it comes out.
func (c *rpmCase) byInheritance() (Claim, bool) {
	if len(c.fixes) == 0 || slices.ContainsFunc(c.fixes, func(fix rpmFix) bool { return c.compare(c.version, fix.Version) < 0 }) {
		return Claim{}, false
	}
	last := slices.MaxFunc(c.fixes, func(a, b rpmFix) int { return cmp.Or(a.line.Minor-b.line.Minor, a.Issued.Compare(b.Issued)) })
	isMainLine := !last.Product.Extended && !last.Product.OpenShift
	isLongPast := isMainLine && last.line.Minor >= 0 && c.minor() > last.line.Minor+1
	isSettled := c.minor() > last.line.Minor && !last.Issued.IsZero() && c.flaw.Surveyed.After(last.Issued.AddDate(0, settlingMonths, 0))
	return last.claim(Fixed, "inherits the fix for"), isLongPast || isSettled
}

// minor returns the latest of the package's own lines.
func (c *rpmCase) minor() int {
	if sameFamily(c.build.Product, c.on.RHEL) {
		return max(c.build.Product.Minor, c.on.RHEL.Minor)
	}
	return c.build.Product.Minor
}

func (f rpmFix) claim(status Status, relation string) Claim {
	why := relation + " " + productName(f.line) + ", " + f.Version
	if f.Erratum != "" {
		why += " (" + f.Erratum + ")"
	}
	return Claim{Status: status, Basis: ByVersion, FixedVersion: f.Version, Advisory: f.Erratum, Why: why}
}

func productName(p index.Product) string {
	name := "RHEL "
	if p.OpenShift {
		name = "OpenShift "
	}
	if p.Minor < 0 {
		return fmt.Sprint(name, p.Major)
	}
	return fmt.Sprint(name, p.Major, ".", p.Minor)
}

func statusOf(claim index.Claim) Status {
	switch claim {
	case index.ClaimAffected:
		return Affected
	case index.ClaimNotAffected:
		return NotAffected
	}
	return Unknown
}

// statementClaim is the claim of a statement about every build of a package or an image.
func statementClaim(s *index.FlawStatement, subject string) Claim {
	c := Claim{Status: statusOf(s.Claim), Basis: ByVendor, Justification: s.Justification}
	subject += " of " + productName(s.Product)
	switch c.Status {
	case Affected:
		c.Why = "Red Hat says that " + subject + " is affected, and names no fix"
	case NotAffected:
		c.Why = "Red Hat says that " + subject + " is not affected"
		if s.Justification != "" {
			c.Why += ": " + strings.ReplaceAll(s.Justification, "_", " ")
		}
	default:
		c.Why = "Red Hat is still investigating " + subject
	}
	return c
}
