package vuln

import (
	"slices"

	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/scan"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// Reported is where a scanner saw a vulnerability. Any field may be empty:
// with no image it is about the whole release.
type Reported struct {
	Image            string
	Kind             scan.Kind
	Package, Version string
}

// A ReportedVerdict is the finding that decides what a scanner has reported.
type ReportedVerdict struct {
	Finding
	// Images are those that stand as the finding does, if the scanner named none.
	Images []string
	// Later judges later releases. It is nil if nothing can show it to be closed.
	Later fix.Judge
}

// OnReported judges a reported finding of the vulnerability v, whose judgement this is.
func (j *Judgement) OnReported(v *Vulnerability, inventory *Inventory, reported Reported) ReportedVerdict {
	if reported.Kind == scan.Other && v.namesRPM(reported.Package) { // a report may give no version to tell it by
		reported.Kind = scan.RPM
	}
	switch reported.Kind {
	case scan.GoModule:
		return j.onModule(v, inventory, reported)
	case scan.GoToolchain:
		return j.onGo(v, inventory, reported)
	case scan.RPM:
		if r, settled := j.onImageRPM(v, inventory, reported); settled {
			return r
		}
		return j.onRPM(v, inventory, reported)
	case scan.Other:
		return j.byVendorsWord(inventory, reported, noEvidence("only Go modules, Go itself and RPMs are judged by their versions"))
	}
	return j.byFindings(v, inventory, reported)
}

// NoBasis is the basis of a reported finding on which there is no evidence.
const NoBasis Basis = "none"

func noEvidence(why string) Claim { return Claim{Status: Unknown, Basis: NoBasis, Why: why} }

// Undecided returns the verdict on a reported finding on which there is no evidence.
func Undecided(why string) ReportedVerdict { return verdictOfClaim(noEvidence(why)) }

func verdictOfClaim(c Claim) ReportedVerdict { return ReportedVerdict{Finding: Finding{Claim: c}} }

// byFindings gives the worst of the findings that a reported finding is about.
func (j *Judgement) byFindings(v *Vulnerability, inventory *Inventory, reported Reported) ReportedVerdict {
	findings, later := j.findingsOf(inventory, reported)
	isByCommits := !slices.ContainsFunc(findings, func(f Finding) bool { return f.Basis != ByCommit })
	switch {
	case len(findings) == 0 && !v.IsPublished():
		return Undecided("the index has no advisory of it, and no commit names it")
	case len(findings) == 0:
		return Undecided("its advisories name nothing that the index knows to be there")
	case reported.Image == AllImages && isByCommits && findings[0].Status.Clear():
		// Evidence about some images does not clear the others.
		c := findings[0].Claim
		c.Status, c.Why = Unknown, "a commit fixes it in "+findings[0].Image+", and nothing is known of other images"
		return verdictOfClaim(c)
	}
	r := ReportedVerdict{Finding: findings[0], Later: later}
	if reported.Image != AllImages && r.Image == AllImages {
		r.Later = nil // what the image's own findings come to does not settle this one
	}
	if reported.Image != AllImages || r.Image == AllImages {
		return r
	}
	for _, f := range findings {
		standsAlike := f.Status == r.Status || r.Status.Clear() // if the worst is clear, all are
		if standsAlike && f.Image != AllImages && !slices.Contains(r.Images, f.Image) {
			r.Images = append(r.Images, f.Image)
		}
	}
	return r
}

// findingsOf returns the findings that a reported finding is about, worst first.
func (j *Judgement) findingsOf(inventory *Inventory, reported Reported) (findings []Finding, later fix.Judge) {
	if reported.Image == AllImages {
		findings, later = j.In(inventory.release), j.JudgeAfter(inventory.release)
	} else {
		findings, later = j.Of(reported.Image, inventory.release), j.JudgeOf(reported.Image, inventory.release)
	}
	if reported.Package != "" {
		isOfOtherPackage := func(f Finding) bool {
			mayHoldModule := f.RPM && reported.Kind == scan.GoModule && !f.Status.Clear() // as the node's runc does
			return f.Package != "" && f.Package != reported.Package && !mayHoldModule && f.Basis != ByRelated
		}
		return slices.DeleteFunc(findings, isOfOtherPackage), later
	}
	// The scanner may mean the Go that built the image.
	if reported.Image != AllImages && !slices.ContainsFunc(findings, isVendors) {
		findings = append(findings, j.Of(AllImages, inventory.release)...)
		slices.SortStableFunc(findings, func(a, b Finding) int { return claim.WorseFirst(a.Claim, b.Claim) })
	}
	return findings, later
}

func isVendors(f Finding) bool { return f.Basis == ByVendor }

// byVendorsWord weighs a claim on something that git does not show against the vendor's word on
// the image. Only that word can show it to be closed in a later release.
func (j *Judgement) byVendorsWord(inventory *Inventory, reported Reported, c Claim) ReportedVerdict {
	r, row := verdictOfClaim(c), j.rows[reported.Image]
	if reported.Image == AllImages || row == nil {
		return r
	}
	wordOn := func(release int) *Claim {
		if !j.judges(release) {
			return nil
		}
		return firmest(j.sets[row[j.columns[release]][slices.Index(bases[:], ByVendor)]])
	}
	switch word := wordOn(inventory.release); {
	case word == nil:
	case c.Basis == NoBasis:
		r.Claim = *word
	default:
		r.Finding = evidence{vendor: word, version: &c}.decide()
	}
	r.Later = func(_ *fix.Track, release int) fix.Status {
		if word := wordOn(release); word != nil && word.Status.Clear() {
			return fix.Present
		}
		return fix.Absent
	}
	return r
}
