package vuln

import (
	"maps"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
)

// addBuild takes an image's modules from its programs.
func (inventory *Inventory) addBuild(b *build) {
	inventory.listed[b.image] = true
	for _, p := range b.Programs {
		inventory.add(b.image, []fact.MainModule{{Path: p.Module, Modules: p.Dependencies()}})
		if p.Module == "" {
			inventory.listed[b.image] = false
		}
	}
}

// scannedBuilds returns the builds that a reported finding may be about, if all of those were read.
func (j *Judgement) scannedBuilds(inventory *Inventory, reported Reported) []*build {
	switch read := j.read[inventory.release]; {
	case reported.Image == AllImages && j.isAllRead(inventory.release):
		return slices.Collect(maps.Values(read.builds))
	case j.isRead(reported.Image, inventory.release):
		return []*build{read.builds[reported.Image]}
	}
	return nil
}

// onGo goes by the scanner's version of Go, and by what is linked if the image was read.
func (j *Judgement) onGo(v *Vulnerability, inventory *Inventory, reported Reported) ReportedVerdict {
	byScanner := noEvidence("the index has no advisory that ties it to Go itself")
	if c := gocode.OnScannersGo(v.targets(), reported.Package, reported.Version); c != nil {
		byScanner = *c
	}
	var versions []string
	for _, b := range j.scannedBuilds(inventory, reported) {
		for _, p := range b.Programs {
			if p.Problem == "" {
				versions = append(versions, gocode.SemverOfGo(p.GoVersion))
			}
		}
	}
	targets := v.targets()
	i := slices.IndexFunc(targets, func(t gocode.Target) bool { return gocode.IsGoItself(t.Path) })
	switch isSeen := reported.Version == "" || slices.Contains(versions, gocode.SemverOfGo(reported.Version)); {
	case len(versions) == 0, i < 0:
		return j.byVendorsWord(inventory, reported, byScanner)
	case !isSeen:
		semver.Sort(versions)
		return verdictOfClaim(differs(reported, slices.Compact(versions)))
	}
	r := j.byFindings(v, inventory, Reported{Image: reported.Image, Package: targets[i].Path})
	if isOfAnotherProgram := byScanner.Status.Clear() && r.Version != gocode.SemverOfGo(reported.Version); isOfAnotherProgram {
		return j.byVendorsWord(inventory, reported, byScanner)
	}
	return r
}

// onImageRPM takes the findings of the images that were read, if the scanner saw the RPM that they have.
func (j *Judgement) onImageRPM(v *Vulnerability, inventory *Inventory, reported Reported) (_ ReportedVerdict, settled bool) {
	seen := scan.WithoutArch(reported.Version)
	var versions []string
	for _, b := range j.scannedBuilds(inventory, reported) {
		for _, p := range b.RPMs {
			if p.Name == reported.Package && !b.isSystem {
				versions = append(versions, p.Version)
			}
		}
	}
	isSeen := func(version string) bool { return seen == "" || rpm.Compare(version, seen) == 0 }
	switch {
	case len(versions) == 0:
		return ReportedVerdict{}, false
	case !slices.ContainsFunc(versions, isSeen):
		return verdictOfClaim(differs(reported, versions[:1])), reported.Image != AllImages
	}
	r := j.byFindings(v, inventory, Reported{Image: reported.Image, Package: reported.Package})
	return r, r.Package == reported.Package
}
