package vuln

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// onModule trusts the index's findings only if the scanner saw what the index has.
func (j *Judgement) onModule(v *Vulnerability, inventory *Inventory, reported Reported) ReportedVerdict {
	var versions []string
	images := []string{reported.Image}
	for _, f := range j.Of(reported.Image, inventory.release) {
		images = append(images, f.TakenFrom) // the scanner sees the programs that it takes from others too
	}
	for _, shipped := range inventory.moduleOf(reported.Package) {
		if reported.Image != AllImages && !slices.Contains(images, shipped.image) {
			continue
		}
		if shipped.mayBe(reported.Version) {
			reported.Package = shipped.Path
			return j.byFindings(v, inventory, reported)
		}
		versions = append(versions, shipped.version())
	}
	if len(versions) > 0 {
		slices.SortFunc(versions, semver.Compare)
		return verdictOfClaim(differs(reported, slices.Compact(versions)))
	}
	r := j.byFindings(v, inventory, reported)
	isOfModules := r.Basis == ByVersion || r.Program != ""
	isUnseen := isOfModules && !inventory.listed[reported.Image]
	if seen := claimInRange(v, reported); seen != nil && isVendors(r.Finding) {
		r.Finding = evidence{vendor: &r.Claim, version: seen}.decide()
		return r
	}
	if isUnseen || isVendors(r.Finding) {
		return r
	}
	return Undecided("the scanner saw " + reported.Package + ", which the index does not have there: the program may come from another repository")
}

// claimInRange returns a claim if the scanner's own version of a module is in an advisory's range.
func claimInRange(v *Vulnerability, reported Reported) *Claim {
	version := "v" + strings.TrimPrefix(reported.Version, "v")
	for _, t := range v.targets() {
		if inRange, fixedIn := t.Covers(version); inRange && semver.IsValid(version) && strings.HasPrefix(reported.Package+"/", t.Path+"/") {
			return &Claim{
				Status: Affected, Basis: ByVersion, Package: reported.Package, Version: reported.Version, FixedVersion: fixedIn,
				Advisory: t.Advisory, Why: "is in range, by the scanner's version",
			}
		}
	}
	return nil
}

func differs(reported Reported, indexed []string) Claim {
	has := indexed[0]
	if len(indexed) > 1 {
		has = "other versions, from " + has + " to " + indexed[len(indexed)-1]
	}
	return Claim{Status: Unknown, Basis: ByVersion, Package: reported.Package, Version: reported.Version, Why: "is what the scanner saw, which differs from the index: that has " + has}
}
