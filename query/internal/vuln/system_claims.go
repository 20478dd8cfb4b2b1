package vuln

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/rpm"
)

// claimsOfLists judges the packages with some names in each list, and once where lists repeat them.
type claimsOfLists struct {
	j      *Judgement
	names  []string
	judge  func(index.RPM, Platform) (Claim, bool)
	last   []index.RPM
	lastOn Platform
	claims claimSet
}

func (c *claimsOfLists) of(list *index.RPMList) claimSet {
	if list == nil {
		return noClaims
	}
	packages, on := installed(list, c.names), platformOf(list)
	if on == c.lastOn && slices.Equal(packages, c.last) {
		return c.claims
	}
	var claims []Claim
	for _, p := range packages {
		if claim, concerned := c.judge(p, on); concerned {
			claims = append(claims, claim)
		}
	}
	c.last, c.lastOn, c.claims = packages, on, c.j.note(claims...)
	return c.claims
}

var noList = Claim{Status: Unknown, Basis: ByVersion, RPM: true, Why: "the operating system's RPMs have not been collected", Uncollected: NoRPMs}

// in returns the claims on a system. One with no list takes them from its neighbours where
// these agree, for a stream's packages do not go back: what is fixed stays so, and what is
// affected was not fixed before. It reports false if they do not settle it.
func (c *claimsOfLists) in(s system) (claims claimSet, settled bool) {
	before, after := c.of(s.before), c.of(s.after)
	all := func(list *index.RPMList, claims claimSet, fits func(Status) bool) bool {
		isUnlike := func(claim Claim) bool { return !fits(claim.Status) }
		return list == nil || !slices.ContainsFunc(c.j.sets[claims], isUnlike)
	}
	isAffected := func(s Status) bool { return s == Affected }
	switch {
	case s.isListed():
		return before, true
	case s.before != nil && all(s.before, before, Status.Clear) && all(s.after, after, Status.Clear):
		return c.borrow(before, "as in "+s.before.Release), true
	case s.after != nil && all(s.before, before, isAffected) && all(s.after, after, isAffected):
		return c.borrow(after, "as still in "+s.after.Release), true
	}
	return noClaims, false
}

func (c *claimsOfLists) borrow(claims claimSet, from string) claimSet {
	borrowed := slices.Clone(c.j.sets[claims])
	for i := range borrowed {
		borrowed[i].Version, borrowed[i].Why = "", borrowed[i].Why+", "+from+"; this release's own RPMs were not collected"
	}
	return c.j.note(borrowed...)
}

// claimRPMs holds each operating system's packages against what Red Hat says of a CVE.
func (j *Judgement) claimRPMs(flaw *index.Flaw) error {
	var names []string
	hasRPMs := false
	for i := range flaw.Statements {
		names, hasRPMs = append(names, flaw.Statements[i].Binaries...), hasRPMs || flaw.Statements[i].Package != ""
	}
	if !hasRPMs {
		return nil
	}
	slices.Sort(names)
	lists := &claimsOfLists{j: j, names: slices.Compact(names), judge: func(p index.RPM, on Platform) (Claim, bool) { return judgeRPM(flaw, p, on, j.compareRPMs) }}
	systems, err := j.systemsWith(lists.names)
	if err != nil {
		return err
	}
	for _, s := range systems {
		summary := j.ix.Releases()[s.release]
		if index.StreamOf(summary.Version).Product != "ocp" {
			continue // OKD's system is not RHEL
		}
		claims, settled := lists.in(s)
		if claims == noClaims || !s.isListed() {
			if shipped := shippedWith(flaw, summary.Version, s.isListed()); len(shipped) > 0 {
				claims, settled = j.note(slices.Concat(shipped, j.otherThan(shipped, claims))...), true
			}
		}
		if !settled {
			claims = j.note(noList)
		}
		j.claim(ByVersion, []string{s.image}, []int{s.release}, claims)
	}
	return nil
}

// otherThan returns those of some claims that are about other packages than the shipped ones.
func (j *Judgement) otherThan(shipped []Claim, claims claimSet) []Claim {
	return slices.DeleteFunc(slices.Clone(j.sets[claims]), func(c Claim) bool {
		return slices.ContainsFunc(shipped, func(fixed Claim) bool { return fixed.FixedVersion == c.FixedVersion })
	})
}

// shippedWith returns the word of the errata of a release and of those before it in its stream,
// on the packages that they fixed. It stands where no list shows those packages.
func shippedWith(flaw *index.Flaw, version string, isListed bool) (claims []Claim) {
	for i := range flaw.Statements {
		s := &flaw.Statements[i]
		isNamed := func(c Claim) bool { return c.Package == s.Package }
		if s.Package == "" || !follows(version, s.Release) || slices.ContainsFunc(claims, isNamed) {
			continue
		}
		c := fixedClaim(s, s.Package, s.Release)
		c.Package, c.FixedVersion, c.RPM = s.Package, s.Version, true
		if isListed {
			c.Why += "; the operating system does not have that package"
		}
		claims = append(claims, c)
	}
	return claims
}

// ShipsRPM judges which operating systems have a package at some version or a later one.
// Those count as fixed, and those with an older one as affected.
func (e *Engine) ShipsRPM(wanted index.RPM, keep func(image string) bool) (*Judgement, error) {
	j := e.newJudgement(keep)
	lists := &claimsOfLists{j: j, names: []string{wanted.Name}, judge: func(p index.RPM, _ Platform) (Claim, bool) {
		c := Claim{Status: Fixed, Basis: ByVersion, Package: p.Name, Version: p.Version, FixedVersion: wanted.Version, RPM: true, Why: "is that version or a later one"}
		if rpm.Compare(p.Version, wanted.Version) < 0 {
			c.Status, c.Why = Affected, "is older"
		}
		return c, true
	}}
	systems, err := e.systemsWith(lists.names)
	for _, s := range systems {
		claims, settled := lists.in(s)
		if !settled {
			claims = j.note(noList)
		}
		j.claim(ByVersion, []string{s.image}, []int{s.release}, claims)
	}
	return j.finish(), err
}
