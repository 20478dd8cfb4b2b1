package vuln

import (
	"slices"

	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// evidence is what bears on one package of one image. A claim may be nil.
type evidence struct {
	vendor, version, commit *Claim
	// bumped is set if some package of the image is at a fixed version. That is
	// enough to explain a commit, which then need not have patched anything.
	bumped bool
}

// A rule gives the claim that decides, if it applies.
type rule struct {
	name    string
	applies func(evidence) bool
	decide  func(evidence) Claim
}

// rules are those of docs/vulnerabilities.md. The first that applies decides.
var rules = [...]rule{
	{"the vendor's \"not affected\" holds against a version in range", evidence.isWaived, evidence.vendorsClaim},
	{"a commit patched the version in range, and the vendor says that it is fixed", evidence.isPatched, evidence.vendorsClaim},
	{"Red Hat patches its own Go and RPMs, and says that the image is fixed", evidence.isPatchedByVendor, evidence.vendorsClaim},
	{"the vendor and other evidence disagree", evidence.contradictsVendor, evidence.dispute},
	{"the vendor decides where the version agrees, or cannot tell", evidence.followsVendor, evidence.vendorsClaim},
	{"a commit decides where no version speaks", evidence.hasNoVersion, evidence.commitsClaim},
	{"a commit beside a version in range may have patched the vendored copy", evidence.mayBePatched, evidence.doubtedVersion},
	{"a commit decides where the version cannot tell", evidence.isMendedFork, evidence.commitsClaim},
	{"otherwise the version decides", func(evidence) bool { return true }, func(e evidence) Claim { return *e.version }},
}

// isWaived does not hold of an RPM in the image, for it is Red Hat that calls that one affected.
func (e evidence) isWaived() bool {
	return e.vendor.Says(NotAffected) && e.version.Says(Affected) && !e.version.IsOfImageRPM()
}

func (e evidence) isPatched() bool { return e.vendor.Says(Fixed) && e.mayBePatched() && !e.bumped }

func (e evidence) isPatchedByVendor() bool {
	return e.vendor.Says(Fixed) && e.version.Says(Affected) && e.version.VendorMayPatch
}

func (e evidence) mayBePatched() bool { return e.version.Says(Affected) && e.commit.Says(Fixed) }

func (e evidence) hasNoVersion() bool { return e.version == nil }

// versionTells reports whether the version is known to be in range or out of it. A commit is then of no weight.
func (e evidence) versionTells() bool { return e.version != nil && e.version.Status != Unknown }

// opponent returns the claim that contradicts the vendor's, or nil.
func (e evidence) opponent() *Claim {
	switch {
	case e.vendor.Clears() && e.version.Says(Affected), e.vendor.Says(Affected) && e.version.Clears():
		return e.version
	case e.versionTells(), e.commit == nil:
		return nil
	case e.vendor.Says(Fixed) && e.commit.DeniesFix, e.vendor.Says(Affected) && e.commit.Says(Fixed):
		return e.commit
	}
	return nil
}

func (e evidence) contradictsVendor() bool { return e.opponent() != nil }

func (e evidence) followsVendor() bool {
	if e.vendor == nil {
		return false
	}
	return !e.versionTells() || e.vendor.Says(Fixed)
}

// isMendedFork does not hold of modules that were never collected, for they may yet disagree.
func (e evidence) isMendedFork() bool {
	return e.version.Says(Unknown) && e.version.Uncollected == "" && !e.version.RPM && e.commit.Says(Fixed)
}

// vendorsClaim is the vendor's word on the image, as it bears on the package.
func (e evidence) vendorsClaim() Claim {
	c := *e.vendor
	if e.version != nil {
		c.Package, c.Version, c.RPM = e.version.Package, e.version.Version, e.version.RPM
		c.Program, c.Foreign = e.version.Program, e.version.Foreign
	}
	return c
}

func (e evidence) commitsClaim() Claim {
	c := *e.commit
	if e.version != nil {
		c.Package, c.Advisory = e.version.Package, e.version.Advisory
	}
	return c
}

// dispute is the vendor's claim, made unknown. The other side stays among the finding's other claims.
func (e evidence) dispute() Claim {
	c := e.vendorsClaim()
	c.Status, c.Disputed = Unknown, true
	return c
}

func (e evidence) doubtedVersion() Claim {
	c := *e.version
	c.Status, c.Disputed = Unknown, true
	c.Why = "is in range, yet a commit says that it fixes this: the vendored copy may be patched"
	return c
}

func (e evidence) decide() (f Finding) {
	f.Claim = rules[slices.IndexFunc(rules[:], func(r rule) bool { return r.applies(e) })].decide(e)
	if e.isPatched() {
		e.version = new(*e.version)
		e.version.Status, e.version.Why = Fixed, "is in range, but a commit has patched it"
	}
	for _, other := range []*Claim{e.vendor, e.version, e.commit} {
		if other != nil && !f.restsOn(other) {
			f.Others = append(f.Others, *other)
		}
	}
	return f
}

// restsOn reports whether a finding was made of a claim. Only the vendor makes two on one
// package: of the package, and of its image.
func (f Finding) restsOn(c *Claim) bool {
	if c.Basis == ByVendor {
		return c.Why == f.Why
	}
	return c.Basis == f.Basis
}

// firmest returns the vendor's claim that counts: the first fix, whatever else is said, or the worst.
func firmest(claims []Claim) *Claim {
	if i := slices.IndexFunc(claims, func(c Claim) bool { return c.Status == Fixed }); i >= 0 {
		return &claims[i]
	}
	return claim.Worst(claims)
}

// weighed is the findings of a cell, worst first, but for their image.
type weighed struct {
	findings []Finding
	statuses statusSet
}

func (j *Judgement) weigh(c cell) weighed {
	w, known := j.weighed[c]
	if known || c == (cell{}) {
		return w
	}
	vendor, commit := firmest(j.claimsIn(c, ByVendor)), claim.Worst(j.claimsIn(c, ByCommit))
	versions := j.claimsIn(c, ByVersion)
	bumped := slices.ContainsFunc(versions, func(c Claim) bool { return c.Status == Fixed && c.IsOwn() })
	for _, same := range byPackage(versions) {
		e := evidence{vendor, &same[0], commit, bumped}
		if !same[0].IsOwn() {
			e.commit = nil // the image's own commits mend nothing that it only takes
		}
		if same[0].IsOfImageRPM() && !vendor.Clears() {
			e.vendor = nil // the image may be affected through something else
		}
		f := e.decide()
		f.Others = append(f.Others, same[1:]...)
		w.findings = append(w.findings, f)
	}
	hasOwnVersion := slices.ContainsFunc(versions, Claim.IsOwn)
	hasOwnCommit := commit != nil && !hasOwnVersion
	isOther := func(c Claim) bool { return !c.IsOfImageRPM() || vendor.Clears() }
	hasOnlyVendor := vendor != nil && !slices.ContainsFunc(versions, isOther)
	if hasOwnCommit || hasOnlyVendor {
		w.findings = append(w.findings, evidence{vendor: vendor, commit: commit}.decide())
	}
	w.findings = withRelated(w.findings, j.claimsIn(c, ByRelated))
	slices.SortStableFunc(w.findings, func(a, b Finding) int { return claim.WorseFirst(a.Claim, b.Claim) })
	for _, f := range w.findings {
		w.statuses |= setOf(f.Status)
	}
	j.weighed[c] = w
	return w
}

// byPackage groups claims, each group's worst first. An image can have one module
// several times, in programs that are built from several directories. What it takes
// from elsewhere is a group apart.
func byPackage(claims []Claim) (groups [][]Claim) {
	for _, c := range slices.SortedStableFunc(slices.Values(claims), claim.WorseFirst) {
		i := slices.IndexFunc(groups, func(group []Claim) bool {
			first := group[0]
			return first.Package == c.Package && first.TakenFrom == c.TakenFrom && first.Foreign == c.Foreign && first.VendorMayPatch == c.VendorMayPatch
		})
		switch {
		case i < 0:
			groups = append(groups, []Claim{c})
		case !slices.Contains(groups[i], c):
			groups[i] = append(groups[i], c)
		}
	}
	return groups
}
