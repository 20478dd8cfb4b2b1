package vuln

import (
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// claimsOfLists judges the packages with some names in each list, and once where lists repeat them.
type claimsOfLists struct {
	j     *Judgement
	names []string // sorted
	judge func(fact.RPM, redhat.Platform) (Claim, bool)

	last         *packageList // the list that was judged last, and what came of it
	lastPackages []fact.RPM
	lastVanished []fact.RPM
	claims       claimSet
	scratch      []Claim
}

func (c *claimsOfLists) of(list *packageList) claimSet {
	if list == nil {
		return noClaims
	}
	packages, vanished := installed(list.RPMList, c.names), installed(list.vanished, c.names)
	samePlatform := c.last != nil && c.last.platform == list.platform
	if samePlatform && slices.Equal(packages, c.lastPackages) && slices.Equal(vanished, c.lastVanished) {
		return c.claims
	}
	claims := c.scratch[:0]
	for _, p := range packages {
		claim, concerned := c.judge(p, list.platform)
		if c.j.OnlyStatuses {
			claim.Version, claim.Why = "", ""
		}
		if concerned {
			claims = append(claims, claim)
		}
	}
	// A list may have been cut short, so a package that vanishes from it is not thereby fixed.
	for _, p := range vanished {
		if was, concerned := c.judge(p, list.platform); concerned && !was.Status.Clear() {
			why := "was last listed as " + p.Version + ", which is not known to have the fix; later lists lack it, and may be incomplete"
			claims = append(claims, Claim{Status: Unknown, Basis: ByVersion, Package: p.Name, RPM: true, Why: why})
		}
	}
	c.last, c.lastPackages, c.lastVanished, c.scratch = list, packages, vanished, claims
	if !slices.Equal(claims, c.j.sets[c.claims]) {
		c.claims = c.j.note(slices.Clone(claims)...)
	}
	return c.claims
}

var noList = Claim{Status: Unknown, Basis: ByVersion, RPM: true, Why: "the operating system's RPMs have not been collected", Uncollected: NoRPMs}

// in returns the claims on a system. One with no list takes them from its neighbours where
// these agree, for a stream's packages do not go back: what is fixed stays so, and what is
// affected was not fixed before. It reports false if they do not settle it.
func (c *claimsOfLists) in(s system) (claims claimSet, settled bool) {
	if s.isListed() {
		return c.of(s.before), true
	}
	before, after := c.of(s.before), c.of(s.after)
	all := func(fits func(Status) bool) bool {
		isUnlike := func(claim Claim) bool { return !fits(claim.Status) }
		return !slices.ContainsFunc(c.j.sets[before], isUnlike) && !slices.ContainsFunc(c.j.sets[after], isUnlike)
	}
	switch {
	case before == noClaims && after == noClaims:
		return noClaims, s.before != nil || s.after != nil
	case before != noClaims && all(Status.Clear):
		return c.borrow(before, "as in "+s.before.Release), true
	case after != noClaims && all(func(s Status) bool { return s == Affected }):
		return c.borrow(after, "as still in "+s.after.Release), true
	case after != noClaims && all(func(s Status) bool { return s == NotAffected }):
		return c.borrow(after, "as in "+s.after.Release), true
	}
	return noClaims, false
}

func (c *claimsOfLists) borrow(claims claimSet, from string) claimSet {
	if c.j.OnlyStatuses {
		return claims
	}
	borrowed := slices.Clone(c.j.sets[claims])
	for i := range borrowed {
		borrowed[i].Version, borrowed[i].Why = "", borrowed[i].Why+", "+from+"; this release's own RPMs were not collected"
	}
	return c.j.note(borrowed...)
}

// claimRPMs holds each operating system's packages against what Red Hat says of a CVE.
func (j *Judgement) claimRPMs(flaw *fact.Flaw) error {
	var names []string
	hasRPMs := false
	for i := range flaw.Statements {
		names, hasRPMs = append(names, flaw.Statements[i].Binaries...), hasRPMs || flaw.Statements[i].Package != ""
	}
	if !hasRPMs {
		return nil
	}
	slices.Sort(names)
	lists := &claimsOfLists{j: j, names: slices.Compact(names), judge: redhat.NewJudge(flaw, j.compareRPMs).On}
	systems, err := j.systemsWith(lists.names)
	for _, s := range systems {
		if s.stream.Product == "ocp" { // OKD's system is not RHEL
			j.claim(ByVersion, []string{s.image}, []int{s.release}, j.claimsOnSystem(flaw, lists, s))
		}
	}
	return err
}

// claimsOnSystem goes by the lists, and by Red Hat's word alone where they say nothing.
func (j *Judgement) claimsOnSystem(flaw *fact.Flaw, lists *claimsOfLists, s system) claimSet {
	claims, settled := lists.in(s)
	if s.isListed() && claims != noClaims {
		return claims
	}
	shipped := shippedWith(flaw, j.ix.Releases()[s.release].Version, s.isListed())
	if !settled {
		hasNeighbour := s.before != nil || s.after != nil
		return j.note(append(shipped, withoutList(flaw, s.stream, shipped, hasNeighbour)...)...)
	}
	if len(shipped) == 0 {
		return claims
	}
	others := slices.DeleteFunc(slices.Clone(j.sets[claims]), func(c Claim) bool {
		return slices.ContainsFunc(shipped, func(fixed Claim) bool { return fixed.FixedVersion == c.FixedVersion })
	})
	return j.note(append(shipped, others...)...)
}

// ShipsRPM judges which operating systems and images have a package at some version or a later one.
// Those count as fixed, and those with an older one as affected.
func (e *Engine) ShipsRPM(wanted fact.RPM, keep func(image string) bool) (*Judgement, error) {
	j := e.newJudgement(keep)
	lists := &claimsOfLists{j: j, names: []string{wanted.Name}, judge: func(p fact.RPM, _ redhat.Platform) (Claim, bool) {
		return isAtLeast(p, wanted), true
	}}
	systems, err := e.systemsWith(lists.names)
	for _, s := range systems {
		claims, settled := lists.in(s)
		if !settled {
			claims = j.note(noList)
		}
		j.claim(ByVersion, []string{s.image}, []int{s.release}, claims)
	}
	j.claimInstalled(lists.names, func(p installation) (Claim, bool) { return isAtLeast(p.RPM, wanted), p.Name == wanted.Name })
	return j.finish(), err
}

func isAtLeast(p, wanted fact.RPM) Claim {
	c := Claim{Status: Fixed, Basis: ByVersion, Package: p.Name, Version: p.Version, FixedVersion: wanted.Version, RPM: true, Why: "is that version or a later one"}
	if rpm.Compare(p.Version, wanted.Version) < 0 {
		c.Status, c.Why = Affected, "is older"
	}
	return c
}
