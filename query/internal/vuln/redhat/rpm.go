// Package redhat holds one RPM or image against what Red Hat says of a CVE.
package redhat

import (
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// A Platform is what a package is installed on. What is not known of it is zero.
type Platform struct{ RHEL, OpenShift fact.Product }

// JudgeRPM says how a package at some version, [EPOCH:]VERSION-RELEASE, stands to a
// CVE, by what Red Hat says of the product that it was built for. The name may be a
// source package's. It reports false if Red Hat says nothing that concerns the package.
func JudgeRPM(flaw *fact.Flaw, installed fact.RPM, on Platform) (claim.Claim, bool) {
	return NewJudge(flaw, rpm.Compare).On(installed, on)
}

// A Judge judges many packages against one flaw.
type Judge struct {
	flaw       *fact.Flaw
	compare    func(a, b string) int
	statements []rpmStatement
	subjects   map[string]*rpmSubject // by the name of an RPM
	work       rpmCase                // each case in turn, so that its lists are made once
}

// An rpmStatement is a statement on a package. If it names a fixed build, line is the minor
// or the stream that this was built for. Otherwise line is the statement's product.
type rpmStatement struct {
	*fact.FlawStatement
	build rpm.Build
	line  fact.Product
}

// An rpmSubject is what is said of an RPM. Those of which the same is said share one, and
// its last claim: kernel-core and kernel-modules are judged once.
type rpmSubject struct {
	statements []*rpmStatement
	isSource   bool // it has the name of its source package

	lastVersion  string
	lastPlatform Platform
	lastClaim    claim.Claim
}

// NewJudge returns a judge that orders versions with compare.
func NewJudge(flaw *fact.Flaw, compare func(a, b string) int) *Judge {
	r := &Judge{flaw: flaw, compare: compare, subjects: map[string]*rpmSubject{}, statements: make([]rpmStatement, len(flaw.Statements))}
	for i := range flaw.Statements {
		s := &flaw.Statements[i]
		r.statements[i] = rpmStatement{s, rpm.BuildOf(s.Version), lineOf(s.Product)}
		if built := r.statements[i].build.Product; built.Minor != fact.AnyMinor {
			r.statements[i].line = built
		}
	}
	return r
}

// On is [JudgeRPM] for the judge's flaw.
func (r *Judge) On(installed fact.RPM, on Platform) (claim.Claim, bool) {
	subject := r.subjectOf(installed.Name)
	if len(subject.statements) == 0 {
		return claim.Claim{}, false
	}
	isRepeat := subject.lastVersion != "" && subject.lastVersion == installed.Version && subject.lastPlatform == on
	if !isRepeat {
		c := &r.work
		*c = rpmCase{
			Judge: r, subject: subject, version: installed.Version, build: rpm.BuildOf(installed.Version), on: on,
			lines: c.lines[:0], fixes: c.fixes[:0], unfixed: c.unfixed[:0], elsewhere: c.elsewhere[:0],
		}
		c.findOwnLines()
		for _, s := range subject.statements {
			c.add(s)
		}
		subject.lastVersion, subject.lastPlatform, subject.lastClaim = installed.Version, on, c.decide()
	}
	word := subject.lastClaim
	word.Package, word.Version, word.RPM = installed.Name, installed.Version, true
	return word, word.Status != ""
}

func (r *Judge) subjectOf(name string) *rpmSubject {
	if subject := r.subjects[name]; subject != nil {
		return subject
	}
	var naming []*rpmStatement
	isSource := false
	for i, s := range r.statements {
		if s.Package == name || slices.Contains(s.Binaries, name) {
			naming = append(naming, &r.statements[i])
		}
		if s.OfSource && s.Package == name {
			isSource = true
		}
	}
	if !isSource {
		naming = withoutOverruledSources(naming)
	}
	for _, other := range r.subjects {
		if other.isSource == isSource && slices.Equal(other.statements, naming) {
			r.subjects[name] = other
			return other
		}
	}
	r.subjects[name] = &rpmSubject{statements: naming, isSource: isSource}
	return r.subjects[name]
}

// withoutOverruledSources lets Red Hat's word on an RPM itself take the place of a different
// word on its source, in one product.
func withoutOverruledSources(statements []*rpmStatement) []*rpmStatement {
	return slices.DeleteFunc(slices.Clone(statements), func(source *rpmStatement) bool {
		overrules := func(own *rpmStatement) bool {
			return !own.OfSource && own.Version == "" && own.Product == source.Product && own.Status != source.Status
		}
		return source.OfSource && source.Version == "" && slices.ContainsFunc(statements, overrules)
	})
}

func lineOf(p fact.Product) fact.Product {
	p.Extended = false
	return p
}

func sameFamily(a, b fact.Product) bool { return a.OpenShift == b.OpenShift && a.Major == b.Major }

// An rpmCase is what bears on one installed package.
type rpmCase struct {
	*Judge
	subject *rpmSubject
	version string
	build   rpm.Build
	on      Platform
	lines   []fact.Product // see findOwnLines

	fixes     []*rpmStatement       // for its major version of RHEL, or for OpenShift if it is OpenShift's
	unfixed   []*fact.FlawStatement // that hold for its product
	elsewhere []*fact.FlawStatement // that are of its major version, but cannot be held against it
}

// findOwnLines finds the products whose fixes a package would get: the one that it was built
// for, and those of its platform, which take over what no minor has rebuilt.
func (c *rpmCase) findOwnLines() {
	built := c.build.Product
	if built.Minor != fact.AnyMinor {
		c.lines = append(c.lines, built)
	}
	if sameFamily(built, c.on.RHEL) && built.Minor <= c.on.RHEL.Minor {
		c.lines = append(c.lines, c.on.RHEL)
	}
	if built.Minor == fact.AnyMinor {
		c.lines = append(c.lines, c.on.OpenShift)
	}
}

func (c *rpmCase) add(s *rpmStatement) {
	isOfOwnLine := slices.Contains(c.lines, s.line)
	isOfOwnFamily := sameFamily(s.line, c.build.Product)
	if s.Version == "" {
		coversOwnLine := slices.ContainsFunc(c.lines, func(line fact.Product) bool { return line.Family() == s.line })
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
	case s.OfSource && !c.subject.isSource && rpm.Major(c.version) > rpm.Major(s.Version):
		// It may be numbered apart from its source, as bpftool 7.3 is from kernel 5.14.
		c.elsewhere = append(c.elsewhere, s.FlawStatement)
	default:
		c.fixes = append(c.fixes, s)
	}
}
