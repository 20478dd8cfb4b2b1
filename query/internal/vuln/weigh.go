package vuln

import (
	"slices"
)

// evidence is what bears on one package of one image. A claim may be nil.
type evidence struct {
	vendor, version, commit *Claim
}

// A rule gives the claim that decides, if it applies.
type rule struct {
	name   string
	decide func(evidence) (Claim, bool)
}

var rules = [...]rule{
	{"the vendor's \"fixed\" decides", vendorsFix},
	{"the vendor decides where the version cannot, or where it only finds the version in range", vendorsWord},
	{"a commit decides where the version says nothing", commitAlone},
	{"a commit beside a version in range may have patched the vendored copy", patchedCopy},
	{"a commit decides where the version cannot", commitForFork},
	{"otherwise the version decides", func(e evidence) (Claim, bool) { return *e.version, true }},
}

func (e evidence) hasCommit() bool { return e.commit != nil && e.commit.Status == Fixed }

func vendorsFix(e evidence) (Claim, bool) {
	if e.vendor == nil || e.vendor.Status != Fixed {
		return Claim{}, false
	}
	return e.vendorsClaim(), true
}

func vendorsWord(e evidence) (Claim, bool) {
	if e.vendor == nil {
		return Claim{}, false
	}
	versionIsSilent := e.version == nil || e.version.Status == Unknown
	knowsBetter := !versionIsSilent && e.version.Status == Affected && e.vendor.Status == NotAffected
	return e.vendorsClaim(), versionIsSilent || knowsBetter
}

// vendorsClaim is the vendor's word on the image, as it bears on the package.
func (e evidence) vendorsClaim() Claim {
	c := *e.vendor
	if e.version != nil {
		c.Package, c.Version, c.RPM = e.version.Package, e.version.Version, e.version.RPM
	}
	return c
}

func commitAlone(e evidence) (Claim, bool) {
	if e.version != nil {
		return Claim{}, false
	}
	return *e.commit, true
}

func patchedCopy(e evidence) (Claim, bool) {
	c := *e.version
	applies := c.Status == Affected && e.hasCommit()
	c.Status, c.Why = Unknown, "is in range, yet a commit says that it fixes this: the vendored copy may be patched"
	return c, applies
}

// commitForFork does not apply to modules that were never collected, for they may yet disagree.
func commitForFork(e evidence) (Claim, bool) {
	if e.version.Status != Unknown || e.version.Uncollected != "" || !e.hasCommit() {
		return Claim{}, false
	}
	c := *e.commit
	c.Package, c.Advisory = e.version.Package, e.version.Advisory
	return c, true
}

func (e evidence) decide() (f Finding) {
	for _, r := range rules {
		if claim, applies := r.decide(e); applies {
			f.Claim = claim
			break
		}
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
	if len(claims) == 0 {
		return nil
	}
	if i := slices.IndexFunc(claims, func(c Claim) bool { return c.Status == Fixed }); i >= 0 {
		return &claims[i]
	}
	return new(slices.MinFunc(claims, worseFirst))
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
	claims := func(basis Basis) []Claim { return j.sets[c[slices.Index(bases[:], basis)]] }
	vendor := firmest(claims(ByVendor))
	var commit *Claim
	if commits := claims(ByCommit); len(commits) > 0 {
		commit = new(slices.MinFunc(commits, worseFirst))
	}
	for _, same := range byPackage(claims(ByVersion)) {
		f := evidence{vendor, &same[0], commit}.decide()
		f.Others = append(f.Others, same[1:]...)
		w.findings = append(w.findings, f)
	}
	if w.findings == nil {
		w.findings = []Finding{evidence{vendor: vendor, commit: commit}.decide()}
	}
	slices.SortStableFunc(w.findings, func(a, b Finding) int { return worseFirst(a.Claim, b.Claim) })
	for _, f := range w.findings {
		w.statuses |= setOf(f.Status)
	}
	j.weighed[c] = w
	return w
}

func worseFirst(a, b Claim) int { return a.Status.Compare(b.Status) }

// byPackage groups claims, each group's worst first. An image can have one module
// several times, in programs that are built from several directories.
func byPackage(claims []Claim) (groups [][]Claim) {
	for _, c := range slices.SortedStableFunc(slices.Values(claims), worseFirst) {
		i := slices.IndexFunc(groups, func(group []Claim) bool { return group[0].Package == c.Package })
		switch {
		case i < 0:
			groups = append(groups, []Claim{c})
		case !slices.Contains(groups[i], c):
			groups[i] = append(groups[i], c)
		}
	}
	return groups
}
