package vuln

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln/claim"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// FindReported is [Find] for a scanner's id, which may also be an erratum's.
func FindReported(ix *index.Index, id string) (*Vulnerability, error) {
	if fact.ErratumID(id) != id {
		return Find(ix, id)
	}
	erratum, err := ix.Bulletin(id)
	if erratum == nil {
		return &Vulnerability{ID: id}, err
	}
	return OfErratum(erratum), nil
}

// namesRPM reports whether Red Hat speaks of an RPM or a source package with some name.
func (v *Vulnerability) namesRPM(name string) bool {
	return slices.ContainsFunc(v.Flaws, func(flaw *fact.Flaw) bool {
		return slices.ContainsFunc(flaw.Statements, func(s fact.FlawStatement) bool { return s.Package == name || slices.Contains(s.Binaries, name) })
	})
}

// onRPM takes the operating system's findings if the scanner saw its package, and
// else holds the scanner's own version against Red Hat's data.
func (j *Judgement) onRPM(v *Vulnerability, inventory *Inventory, reported Reported) ReportedVerdict {
	seen := fact.RPM{Name: reported.Package, Version: scan.WithoutArch(reported.Version)}
	var listed []fact.RPM
	if mayBeSystem := reported.Image == inventory.system || reported.Image == AllImages; mayBeSystem && inventory.rpms != nil {
		listed = installed(inventory.rpms, []string{seen.Name})
	}
	isSeen := func(p fact.RPM) bool { return seen.Version == "" || rpm.Compare(p.Version, seen.Version) == 0 }
	switch {
	case slices.ContainsFunc(listed, isSeen):
		r := j.byFindings(v, inventory, Reported{Image: inventory.system, Package: reported.Package})
		if reported.Image == AllImages && r.Basis != NoBasis {
			r.Images = []string{inventory.system}
		}
		return r
	case len(listed) > 0 && reported.Image == inventory.system:
		return verdictOfClaim(differs(reported, []string{listed[0].Version}))
	case seen.Version == "":
		return Undecided("the report does not say which version of this RPM is installed")
	}
	var claims []Claim
	for _, flaw := range v.Flaws {
		if claim, concerned := redhat.JudgeRPM(flaw, seen, inventory.platform); concerned {
			claims = append(claims, claim)
		}
	}
	if len(claims) == 0 {
		return Undecided("the index has no word from Red Hat on this RPM")
	}
	return verdictOfClaim(slices.MinFunc(claims, claim.WorseFirst))
}
