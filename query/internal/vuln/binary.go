package vuln

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/fix"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// NoContents is what is uncollected of a release whose images were not all read.
const NoContents = "contents"

// claimPrograms puts what the programs of each image that was read say of some targets in the place
// of what its source says. Red Hat's word in flaws counts for what Red Hat built.
func (j *Judgement) claimPrograms(targets []gocode.Target, flaws []*fact.Flaw) {
	if len(targets) == 0 || len(j.builds) == 0 {
		return
	}
	judge := j.programJudge(targets, flaws)
	byBuild := map[*build][]Claim{}
	for _, b := range j.builds {
		if j.keep == nil || j.keep(b.image) {
			byBuild[b] = b.claimsOf(judge)
		}
	}
	for _, release := range j.releases {
		if j.read[release] == nil {
			continue
		}
		for image, b := range j.read[release].builds {
			unlinked := onlyInSource(j.versionClaims(image, release), byBuild[b])
			j.retract(image, release, func(Claim) bool { return true })
			j.claim(ByVersion, []string{image}, []int{release}, j.note(unlinked...))
		}
		if j.isAllRead(release) {
			j.retract(AllImages, release, func(c Claim) bool { return gocode.IsGoItself(c.Package) })
		}
	}
	j.claimOfBuilds(byBuild)
}

func (e *Engine) programJudge(targets []gocode.Target, flaws []*fact.Flaw) gocode.ProgramJudge {
	return gocode.ProgramJudge{Targets: targets, RedHat: redhat.NewJudges(flaws, e.compareRPMs)}
}

func (b *build) claimsOf(judge gocode.ProgramJudge) (claims []Claim) {
	for i := range b.Programs {
		for _, c := range judge.On(&b.Programs[i], b.host) {
			c.Foreign = b.foreign[i]
			claims = append(claims, c)
		}
	}
	return claims
}

// isAllRead reports whether every image that is asked about was read.
func (j *Judgement) isAllRead(release int) bool {
	read, unread := j.Coverage(release, j.asked)
	return read > 0 && unread == 0 && !slices.Contains(j.partial, release)
}

// onlyInSource clears an image of the modules that its source has, and none of its programs.
// If one of those does not show its modules, it may be the one that has them.
func onlyInSource(bySource, byPrograms []Claim) (claims []Claim) {
	unlinked := Claim{Status: NotAffected, Basis: ByBinary, Why: "is in the image's source, but linked into none of its programs"}
	if i := slices.IndexFunc(byPrograms, Claim.IsBlindSpot); i >= 0 {
		unlinked = Claim{Status: Unknown, Basis: ByBinary, Foreign: true, Why: "is in the image's source, and " + byPrograms[i].Why}
	}
	for _, c := range bySource {
		isAnswered := hasClaimOn(byPrograms, c.Package) || hasClaimOn(claims, c.Package)
		needsNoProgram := c.Status.Clear() && !unlinked.Status.Clear() // the blind spot speaks for it
		if c.Package != "" && c.Advisory != "" && !isAnswered && !needsNoProgram {
			unlinked.Package, unlinked.Version, unlinked.Advisory = c.Package, c.Version, c.Advisory
			claims = append(claims, unlinked)
		}
	}
	return claims
}

// claimOfBuilds adds the claims on some builds to every release that has them.
func (j *Judgement) claimOfBuilds(byBuild map[*build][]Claim) {
	if len(byBuild) == 0 {
		return
	}
	noted := map[*build]claimSet{}
	for b, claims := range byBuild {
		noted[b] = j.note(claims...)
	}
	for _, release := range j.releases {
		if r := j.read[release]; r != nil {
			for image, b := range r.builds {
				j.claim(ByVersion, []string{image}, []int{release}, noted[b])
			}
			j.doubtUnread(release, byBuild)
		}
	}
}

// doubtUnread keeps a release from being clear only because its images were not read. If an
// image has a flawed openssl in 4.18.20, nothing in git says whether it still has in 4.18.21.
func (j *Judgement) doubtUnread(release int, byBuild map[*build][]Claim) {
	if slices.ContainsFunc(j.versionClaims(AllImages, release), func(c Claim) bool { return c.Uncollected == NoContents }) {
		return
	}
	for _, b := range j.read[release].neighbours {
		for _, c := range byBuild[b] {
			// Go itself is unknown anyway, as long as some image is unread.
			if !c.Foreign || c.Package == "" || gocode.IsGoItself(c.Package) || !j.isAsked(b.image) {
				continue
			}
			if !c.Status.Clear() {
				j.claim(ByVersion, []string{AllImages}, []int{release}, j.note(b.doubtOfUnread(c, "is not clear in")))
				return
			}
			if _, isFound := j.foundNearby[release]; !isFound {
				j.foundNearby[release] = b.doubtOfUnread(c, "is in")
			}
		}
	}
}

// doubtOfUnread turns a claim on a build into one on a release that has another build of that image.
func (b *build) doubtOfUnread(c Claim, relation string) Claim {
	return Claim{
		Status: Unknown, Basis: ByBinary, Package: c.Package, Advisory: c.Advisory, Uncollected: NoContents,
		Why: fmt.Sprintf("%s %s of %s, which was read, and in this release that image was not", relation, b.image, b.version),
	}
}

// doubtSilence keeps a release from seeming to have nothing to do with a package, when only
// its images were not read.
func (j *Judgement) doubtSilence() {
	for release, doubt := range j.foundNearby {
		if !j.hasFindings(release) {
			j.claim(ByVersion, []string{AllImages}, []int{release}, j.note(doubt))
		}
	}
}

// doubtPartlyRead keeps a release from being clear on the sole strength of the images that were read.
// That some have a fixed curl says nothing of the others, and git shows no RPMs.
func (j *Judgement) doubtPartlyRead() {
	for _, release := range j.releases {
		if read, unread := j.Coverage(release, j.asked); unread > 0 && j.isClearedByReadingAlone(release) {
			j.claim(ByVersion, []string{AllImages}, []int{release}, j.note(Claim{
				Status: Unknown, Basis: ByBinary, Uncollected: NoContents,
				Why: fmt.Sprintf("only %d of %d images were read, and nothing shows what the others have", read, read+unread),
			}))
		}
	}
}

func (j *Judgement) isClearedByReadingAlone(release int) (isCleared bool) {
	for image := range j.rows {
		for _, f := range j.weighedAt(image, release).findings {
			if !f.Foreign || !f.Status.Clear() {
				return false
			}
			isCleared = true
		}
	}
	return isCleared
}

// isOpenInBinaryOnly reports whether a claim leaves an image in doubt, on grounds that its source could not show.
func isOpenInBinaryOnly(c Claim) bool {
	isOfGo := c.Basis == ByBinary && gocode.IsGoItself(c.Package)
	return !c.Status.Clear() && c.Package != "" && (c.Foreign || isOfGo)
}

// claimAbsence clears a release of which nothing else speaks, if all of its images were read.
func (j *Judgement) claimAbsence(targets []gocode.Target) {
	if len(targets) == 0 {
		return
	}
	absent := Claim{Status: NotAffected, Basis: ByBinary, Package: targets[0].Path, Advisory: targets[0].Advisory, Why: "is in no program of the image"}
	for _, release := range j.releases {
		if j.isAllRead(release) && !j.hasFindings(release) {
			j.claim(ByVersion, slices.Collect(maps.Keys(j.read[release].builds)), []int{release}, j.note(absent))
		}
	}
}

func (j *Judgement) hasFindings(release int) bool {
	for image, row := range j.rows {
		if j.isAsked(image) && row[j.columns[release]] != (cell{}) {
			return true
		}
	}
	return false
}

// needingContents wraps a judge of the releases after one. Where that release's findings could
// only be made by reading an image, a later one is not clear until its image is read too.
func (j *Judgement) needingContents(findings []Finding, judge fix.Judge) fix.Judge {
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return !isOpenInBinaryOnly(f.Claim) })
	return func(t *fix.Track, release int) fix.Status {
		status := judge(t, release)
		if status == fix.Present && slices.ContainsFunc(findings, func(f Finding) bool { return j.isUnread(f.Image, release) }) {
			return fix.Unknown
		}
		return status
	}
}

// JudgeAfter returns the judge of whether every image is clear in the releases after one.
func (j *Judgement) JudgeAfter(from int) fix.Judge { return j.needingContents(j.In(from), j.AsJudge()) }

// isSameEvidence reports whether two findings can be compared, though only one comes from an
// image that was read. That a package turns out not to be linked, say, is no change.
func isSameEvidence(was, is Finding) bool {
	isAnnounced := func(f Finding) bool { return f.Basis == ByVendor || f.Basis == ByCommit }
	isBumped := was.Package == is.Package && was.Version != is.Version && (was.Status == Fixed || is.Status == Fixed)
	switch {
	case was.Foreign, is.Foreign:
		return false
	case isAnnounced(is):
		return is.Status == Fixed || isAnnounced(was)
	}
	return isBumped
}
