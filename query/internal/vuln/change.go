package vuln

import (
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/fix"
)

// A Change is what an update does to one vulnerability. Each list has the later release's worst finding of each image.
type Change struct {
	Closed []Finding
	// Opened has the images that become affected, if the earlier release was clear. If it was not, Spread has them.
	Opened, Spread []Finding
	// Doubted has the images that were affected, and are now unknown.
	Doubted []Finding
	// Remaining names the images of the later release that are not clear.
	Remaining []string
}

// IsOpen reports whether some image of a release is affected.
func (j *Judgement) IsOpen(release int) bool {
	return j.Status(release) == fix.Absent || j.Status(release) == fix.Partial
}

// Between compares two of the judged releases.
func (j *Judgement) Between(from, to int) (c Change) {
	wasClear := true
	for _, image := range j.images {
		was, is := j.worstOf(image, from), j.worstOf(image, to)
		wasClear = wasClear && !was.isInDoubt()
		switch {
		case j.isReadInOne(image, from, to) && !isSameEvidence(was, is):
		case is.Status == Affected && becameAffected(was, is):
			c.Spread = append(c.Spread, is)
		case was.Status == Affected && is.Status == Unknown:
			c.Doubted = append(c.Doubted, is)
		case was.Status == Affected && is.Status.Clear(), isAnnouncedFix(was, is):
			c.Closed = append(c.Closed, is)
		case was.Status == Affected && is.Status == "" && was.IsRedHats() && !j.hasLostRPM(was, to):
			c.Doubted = append(c.Doubted, fellSilent(was))
		case was.Status == Affected && is.Status == "" && !slices.Contains(j.partial, to):
			c.Closed = append(c.Closed, gone(was))
		}
		if is.Status == Affected || is.Status == Unknown {
			c.Remaining = append(c.Remaining, image)
		}
	}
	for _, f := range c.Doubted {
		if !slices.Contains(c.Remaining, f.Image) {
			c.Remaining = append(c.Remaining, f.Image)
		}
	}
	if wasClear {
		c.Opened, c.Spread = c.Spread, nil
	}
	return c
}

// worstOf returns a finding with no status if there is none.
func (j *Judgement) worstOf(image string, release int) (f Finding) {
	if findings := j.weighedAt(image, release).findings; len(findings) > 0 {
		f = findings[0]
	}
	f.Image = image
	return f
}

func (f Finding) isInDoubt() bool {
	if f.Status == Unknown {
		return !f.IsBlindSpot()
	}
	return f.Status == Affected
}

// becameAffected does not hold if the image may have been affected before, and the index only knows more now.
func becameAffected(was, is Finding) bool {
	isNewWord := is.IsRedHats() && !was.Status.Clear()
	return was.Status != Affected && !was.IsBlindSpot() && !isNewWord
}

// isAnnouncedFix reports whether a commit or the vendor closes what no version had shown.
func isAnnouncedFix(was, is Finding) bool {
	isAnnounced := is.Basis == ByCommit || is.Basis == ByVendor
	return is.Status == Fixed && isAnnounced && !was.Status.Clear()
}

// hasLostRPM reports whether an image that was read in a release lacks the RPM of an earlier finding.
func (j *Judgement) hasLostRPM(was Finding, release int) bool {
	if !was.IsOfImageRPM() || !j.isRead(was.Image, release) {
		return false
	}
	return !slices.ContainsFunc(j.read[release].builds[was.Image].RPMs, func(p fact.InstalledRPM) bool { return p.Name == was.Package })
}

// fellSilent is the finding where Red Hat's evidence ends. A list of RPMs may have been cut short.
func fellSilent(was Finding) Finding {
	c := Claim{Status: Unknown, Basis: was.Basis, Why: "Red Hat says nothing of this stream"}
	if was.Basis != ByVendor {
		c.Package, c.RPM, c.Why = was.Package, true, "is not in the release's list of RPMs, or nothing is said of its version there; that does not show a fix"
	}
	return Finding{Image: was.Image, Claim: c}
}

// gone is the finding for a package that a release no longer has in an image.
func gone(was Finding) Finding {
	return Finding{Image: was.Image, Claim: Claim{
		Status: NotAffected, Basis: was.Basis, Package: was.Package, Advisory: was.Advisory,
		Why: "is no longer in the image, or the image is no longer in the release",
	}}
}
