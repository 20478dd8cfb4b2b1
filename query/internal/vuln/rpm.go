package vuln

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/rpm"
)

// A Platform is what a package is installed on. What is not known of it is zero.
type Platform struct{ RHEL, OpenShift index.Product }

// JudgeRPM says how a package at some version, [EPOCH:]VERSION-RELEASE, stands to a
// CVE, by what Red Hat says of the product that it was built for. The name may be a
// source package's. It reports false if Red Hat says nothing that concerns the package.
func JudgeRPM(flaw *index.Flaw, installed index.RPM, on Platform) (Claim, bool) {
	return newRPMJudge(flaw, rpm.Compare).judge(installed, on)
}

// An rpmJudge judges many packages against one flaw.
type rpmJudge struct {
	flaw    *index.Flaw
	compare func(a, b string) int
	naming  map[string][]rpmStatement // by the name of an RPM
}

// An rpmStatement is a statement on a package. If it names a fixed build, line is the minor
// or the stream that this was built for. Otherwise line is the statement's product.
type rpmStatement struct {
	*index.FlawStatement
	build rpm.Build
	line  index.Product
}

func newRPMJudge(flaw *index.Flaw, compare func(a, b string) int) *rpmJudge {
	return &rpmJudge{flaw, compare, map[string][]rpmStatement{}}
}

func (r *rpmJudge) judge(installed index.RPM, on Platform) (Claim, bool) {
	statements := r.statementsOn(installed.Name)
	if len(statements) == 0 {
		return Claim{}, false
	}
	c := rpmCase{rpmJudge: r, RPM: installed, build: rpm.BuildOf(installed.Version), on: on}
	c.findOwnLines()
	for _, s := range statements {
		c.add(s)
	}
	claim := c.decide()
	claim.Package, claim.Version, claim.RPM = installed.Name, installed.Version, true
	return claim, claim.Status != ""
}

// statementsOn returns the statements that name an RPM. Red Hat's word on the RPM itself
// takes the place of that on its source, in one product.
func (r *rpmJudge) statementsOn(name string) []rpmStatement {
	found, known := r.naming[name]
	if known {
		return found
	}
	var ownWord []index.Product
	for i := range r.flaw.Statements {
		s := &r.flaw.Statements[i]
		if s.Package != name && !slices.Contains(s.Binaries, name) {
			continue
		}
		statement := rpmStatement{s, rpm.BuildOf(s.Version), lineOf(s.Product)}
		if s.Version != "" && statement.build.Product.Minor != index.AnyMinor {
			statement.line = statement.build.Product
		}
		if s.Version == "" && !s.OfSource {
			ownWord = append(ownWord, s.Product)
		}
		found = append(found, statement)
	}
	r.naming[name] = slices.DeleteFunc(found, func(s rpmStatement) bool {
		return s.Version == "" && s.isOnlyOfSourceOf(name) && slices.Contains(ownWord, s.Product)
	})
	return r.naming[name]
}

func (s rpmStatement) isOnlyOfSourceOf(name string) bool { return s.OfSource && s.Package != name }

func lineOf(p index.Product) index.Product {
	p.Extended = false
	return p
}

func sameFamily(a, b index.Product) bool { return a.Family() == b.Family() }

// An rpmCase is what bears on one installed package.
type rpmCase struct {
	*rpmJudge
	index.RPM
	build rpm.Build
	on    Platform
	lines []index.Product // see findOwnLines

	fixes     []rpmStatement         // for its major version of RHEL, or for OpenShift if it is OpenShift's
	unfixed   []*index.FlawStatement // that hold for its product
	elsewhere []*index.FlawStatement // that are of its major version, but cannot be held against it
}

// findOwnLines finds the products whose fixes a package would get: the one that it was built
// for, and those of its platform, which take over what no minor has rebuilt.
func (c *rpmCase) findOwnLines() {
	built := c.build.Product
	if built.Minor != index.AnyMinor {
		c.lines = append(c.lines, built)
	}
	if sameFamily(built, c.on.RHEL) && built.Minor <= c.on.RHEL.Minor {
		c.lines = append(c.lines, c.on.RHEL)
	}
	if built.Minor == index.AnyMinor {
		c.lines = append(c.lines, c.on.OpenShift)
	}
}

func (c *rpmCase) add(s rpmStatement) {
	isOfOwnLine := slices.Contains(c.lines, s.line)
	isOfOwnFamily := sameFamily(s.line, c.build.Product)
	if s.Version == "" {
		coversOwnLine := slices.ContainsFunc(c.lines, func(line index.Product) bool { return line.Family() == s.line })
		if isOfOwnLine || coversOwnLine || s.line == c.build.Product.Family() {
			c.unfixed = append(c.unfixed, s.FlawStatement)
		} else if isOfOwnFamily {
			c.elsewhere = append(c.elsewhere, s.FlawStatement)
		}
		return
	}
	isComparable := isOfOwnFamily || isOfOwnLine
	sameRHEL := s.build.RHEL == c.build.RHEL || s.line.OpenShift
	switch {
	case !isComparable, !sameRHEL, s.build.Module != c.build.Module:
	case s.isOnlyOfSourceOf(c.Name) && rpm.Major(c.Version) > rpm.Major(s.Version):
		// It may be numbered apart from its source, as bpftool 7.3 is from kernel 5.14.
		c.elsewhere = append(c.elsewhere, s.FlawStatement)
	default:
		c.fixes = append(c.fixes, s)
	}
}
