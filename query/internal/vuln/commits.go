package vuln

import (
	"slices"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/fix"
)

// claimCommits takes in what the commits that name a CVE say of their own repositories' images.
func (j *Judgement) claimCommits(cve string) error {
	whole, err := j.fixes.Issue(cve)
	if err != nil {
		return err
	}
	for _, own := range whole.ByRepo() {
		var pins []*pin
		pinsIn := map[int]int{} // how many each release has
		for i := range j.pins {
			p := &j.pins[i]
			if slices.ContainsFunc(own.Parts, func(part *fix.Part) bool { return part.Repo() == p.repo }) {
				pins = append(pins, p)
				for _, release := range p.Releases {
					pinsIn[release]++
				}
			}
		}
		repo := &repoFix{Fix: own, j: j, claims: map[commitEvidence]claimSet{}, reached: map[*fix.Track]bool{}}
		for _, p := range pins {
			// The releases of one pin on one track stand alike, unless they have other pins too.
			var judged *fix.Track
			var claims claimSet
			for i, release := range p.Releases {
				if track := own.Tracks.Of(release); track != judged || pinsIn[release] > 1 {
					judged, claims = track, repo.claimsOn(p, release, track)
				}
				j.claim(ByCommit, p.Images, p.Releases[i:i+1], claims)
			}
		}
	}
	return nil
}

// A repoFix is one repository's fix of a vulnerability.
type repoFix struct {
	*fix.Fix
	j       *Judgement
	claims  map[commitEvidence]claimSet
	reached map[*fix.Track]bool // see reaches
}

type commitEvidence struct {
	status fix.Status
	change *index.Change // the last that decides it; if the fix is present, no follow-up
	// awaited is set if the fix is absent, and the stream gets it later.
	awaited         bool
	ownProgramsOnly bool
}

func (f *repoFix) claimsOn(p *pin, release int, track *fix.Track) claimSet {
	evidence := f.evidenceOn(p, release)
	evidence.awaited = evidence.status == fix.Absent && f.reaches(track)
	evidence.ownProgramsOnly = p.ownProgramsOnly
	// A fix that was made only for other release branches may never have been needed here.
	isNeedless := evidence.status == fix.Absent && !evidence.awaited && !f.isOnDefaultBranch()
	// A follow-up only shares a bug with the fix, so it cannot clear an image by itself.
	hasOnlyFollowUps := evidence.status == fix.Present && evidence.change == nil
	if isNeedless || hasOnlyFollowUps {
		return noClaims
	}
	if _, known := f.claims[evidence]; !known {
		f.claims[evidence] = f.j.note(evidence.claim())
	}
	return f.claims[evidence]
}

func (f *repoFix) evidenceOn(p *pin, release int) commitEvidence {
	evidence := commitEvidence{status: f.Status(release)}
	if evidence.status == fix.Absent {
		return evidence
	}
	changes := f.In(release).Changes
	if evidence.status == fix.Present {
		// The release may have the fix by another image of the repository.
		isLacking := func(e *fix.Effect) bool { return !slices.Contains(e.Reach.Images(release), p.Images[0]) }
		if slices.ContainsFunc(changes, isLacking) {
			return commitEvidence{status: fix.Absent}
		}
		changes = slices.DeleteFunc(slices.Clone(changes), (*fix.Effect).IsFollowUp)
	}
	if len(changes) > 0 {
		evidence.change = changes[len(changes)-1].Change
	}
	return evidence
}

// reaches reports whether the fix comes to a track at all, if only to its branch.
func (f *repoFix) reaches(track *fix.Track) bool {
	if _, known := f.reached[track]; !known {
		status := f.On(track).Status
		f.reached[track] = status != fix.Absent && status != fix.Unconcerned
	}
	return f.reached[track]
}

func (f *repoFix) isOnDefaultBranch() bool {
	return slices.ContainsFunc(f.Effects(), func(e *fix.Effect) bool { return e.Change.Branch.Default })
}

// claim never says "affected": that a commit is missing does not show that it was needed.
func (e commitEvidence) claim() Claim {
	c, name := Claim{Status: Unknown, Basis: ByCommit}, "a change"
	if e.change != nil {
		name = fix.Name(e.change)
	}
	switch {
	case e.status == fix.Present:
		c.Status, c.OwnProgramsOnly, c.Why = Fixed, e.ownProgramsOnly, "the commit message of "+name+" says that it fixes this"
	case e.status == fix.Partial:
		c.DeniesFix, c.Why = true, "it has only part of its repository's fix, by "+name
	case e.status == fix.Reverted:
		c.DeniesFix, c.Why = true, "its repository's fix is reverted, by "+name
	case e.status == fix.Unknown:
		c.Why = "a gap hides whether it has its repository's fix"
	case e.awaited:
		c.DeniesFix, c.Why = true, "its repository's fix comes later in this stream"
	default:
		c.Why = "its repository has a fix that it lacks"
	}
	return c
}

var otherImages = Claim{Status: Unknown, Basis: ByCommit, Why: "only commits speak of this, and no advisory says which images it concerns"}

// doubtOtherImages keeps commits from clearing a whole release. They say
// nothing of the images whose repositories never name the vulnerability.
func (j *Judgement) doubtOtherImages() {
	silent := map[int]bool{} // the releases in which commits leave out an image that is asked about
	for _, p := range j.pins {
		for _, image := range p.Images {
			for _, release := range p.Releases {
				silent[release] = silent[release] || j.isSilentOn(image, release)
			}
		}
	}
	doubted := slices.DeleteFunc(slices.Clone(j.releases), func(release int) bool {
		coversAllAsked := j.asked != nil && !silent[release]
		return coversAllAsked || !j.hasOnlyCommits(release)
	})
	j.claim(ByCommit, []string{AllImages}, doubted, j.note(otherImages))
}

func (j *Judgement) isSilentOn(image string, release int) bool {
	return j.isAsked(image) && j.weighedAt(image, release).findings == nil
}

// hasOnlyCommits reports whether commits speak of a release, and the vendor and versions do not.
func (j *Judgement) hasOnlyCommits(release int) (has bool) {
	for image := range j.rows {
		for _, f := range j.weighedAt(image, release).findings {
			if f.Basis == ByVendor || f.IsOfPackages() {
				return false
			}
			has = has || f.Basis == ByCommit
		}
	}
	return has
}
