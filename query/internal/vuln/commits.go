package vuln

import (
	"path"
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
		repo := &repoFix{Fix: own, j: j, claims: map[commitEvidence]claimSet{}, lacking: map[*fix.Track]bool{}}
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
	lacking map[*fix.Track]bool // see isMissedOn
}

type commitEvidence struct {
	status fix.Status
	change *index.Change // the last that decides it; if the fix is present, no follow-up
}

func (f *repoFix) claimsOn(p *pin, release int, track *fix.Track) claimSet {
	evidence := f.evidenceOn(p, release)
	isNeedless := evidence.status == fix.Absent && !f.isMissedOn(track)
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

// isMissedOn reports whether to lack the fix means anything on a track. A fix that
// was made only for other release branches may never have been needed there.
func (f *repoFix) isMissedOn(track *fix.Track) bool {
	if _, known := f.lacking[track]; !known {
		onDefault := slices.ContainsFunc(f.Effects(), func(e *fix.Effect) bool { return e.Change.Branch.Default })
		status := f.On(track).Status
		hasEvidence := status != fix.Absent && status != fix.Unconcerned
		f.lacking[track] = onDefault || hasEvidence
	}
	return f.lacking[track]
}

// claim never says "affected": that a commit is missing does not show that it was needed.
func (e commitEvidence) claim() Claim {
	c, name := Claim{Status: Unknown, Basis: ByCommit}, "a change"
	if e.change != nil {
		name = path.Base(e.change.Repo) + " " + fix.Label(e.change)
	}
	switch e.status {
	case fix.Present:
		c.Status, c.Why = Fixed, "it has "+name+", which says that it fixes this"
	case fix.Partial:
		c.Why = "it has only part of its repository's fix, by " + name
	case fix.Reverted:
		c.Why = "its repository's fix is reverted, by " + name
	case fix.Unknown:
		c.Why = "a gap hides whether it has its repository's fix"
	default:
		c.Why = "its repository has a fix that it lacks"
	}
	return c
}
