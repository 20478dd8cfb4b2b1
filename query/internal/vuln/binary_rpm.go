package vuln

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index"
	"github.com/reldex/reldex/query/internal/rpm"
)

// An installation is one RPM in one build.
type installation struct {
	*index.InstalledRPM
	in *build
}

// installationsOf lists the RPMs of some builds under their own names, and under their sources'.
func installationsOf(builds []*build) map[string][]installation {
	byName := map[string][]installation{}
	for _, b := range builds {
		if b.isSystem {
			continue
		}
		for i := range b.RPMs {
			p := &b.RPMs[i]
			byName[p.Name] = append(byName[p.Name], installation{p, b})
			if p.Source != "" && p.Source != p.Name {
				byName[p.Source] = append(byName[p.Source], installation{p, b})
			}
		}
	}
	return byName
}

// rpmJudges has a judge for each of a vulnerability's CVEs.
type rpmJudges []*rpmJudge

func (e *Engine) rpmJudges(flaws []*index.Flaw) (judges rpmJudges) {
	for _, flaw := range flaws {
		judges = append(judges, newRPMJudge(flaw, e.compareRPMs))
	}
	return judges
}

// wordOn returns the worst of what Red Hat says of a package, if it speaks of it for every CVE.
func (judges rpmJudges) wordOn(p index.InstalledRPM, on Platform) (_ Claim, speaks bool) {
	var claims []Claim
	for _, judge := range judges {
		c, concerned := judge.judge(p.RPM, on)
		// Red Hat may name only the source. Its fix is then not taken to clear, as a package may be numbered apart.
		if !concerned && p.Source != "" && len(judge.subjectOf(p.Name).statements) == 0 {
			c, concerned = judge.judge(index.RPM{Name: p.Source, Version: p.Version}, on)
			c.Package, concerned = p.Name, concerned && c.Status != Fixed
		}
		if !concerned {
			return Claim{}, false
		}
		claims = append(claims, c)
	}
	return *cmp.Or(worst(claims), new(Claim)), len(claims) > 0
}

// claimImageRPMs holds the packages inside the images against what Red Hat says of a CVE, as [Judgement.claimRPMs] does the node's.
func (j *Judgement) claimImageRPMs(flaw *index.Flaw) {
	if len(j.builds) == 0 {
		return
	}
	names := map[string]bool{}
	for i := range flaw.Statements {
		names[flaw.Statements[i].Package] = true
		for _, name := range flaw.Statements[i].Binaries {
			names[name] = true
		}
	}
	if delete(names, ""); len(names) == 0 {
		return
	}
	redHat := j.rpmJudges([]*index.Flaw{flaw})
	j.claimInstalled(slices.Sorted(maps.Keys(names)), func(p installation) (Claim, bool) {
		if p.in.stream.Product != "ocp" { // OKD's images are not made of RHEL
			return Claim{}, false
		}
		return redHat.wordOn(*p.InstalledRPM, p.in.platform)
	})
}

// claimImagesWith judges which images have a package at some version or a later one.
func (j *Judgement) claimImagesWith(wanted index.RPM) {
	j.claimInstalled([]string{wanted.Name}, func(p installation) (Claim, bool) {
		c := Claim{Status: Fixed, Basis: ByBinary, Package: p.Name, Version: p.Version, FixedVersion: wanted.Version, RPM: true, Why: "is that version or a later one"}
		if rpm.Compare(p.Version, wanted.Version) < 0 {
			c.Status, c.Why = Affected, "is older"
		}
		return c, p.Name == wanted.Name
	})
}

// claimInstalled judges the RPMs with some names, or from sources with those names, in every build.
func (j *Judgement) claimInstalled(names []string, judge func(installation) (Claim, bool)) {
	byBuild := map[*build][]Claim{}
	for _, name := range names {
		for _, p := range j.installations[name] {
			c, concerned := judge(p)
			if c.foreign = true; c.Basis == ByVersion {
				c.Basis = ByBinary
			}
			if concerned && !slices.Contains(byBuild[p.in], c) {
				byBuild[p.in] = append(byBuild[p.in], c)
			}
		}
	}
	for _, b := range j.builds {
		if b.RPMProblem != "" && !b.isSystem {
			byBuild[b] = []Claim{b.unknownRPMs()}
		}
	}
	j.claimOfBuilds(byBuild)
}

func (b *build) unknownRPMs() Claim {
	return Claim{Status: Unknown, Basis: ByBinary, RPM: true, Why: "its RPMs are not known: " + b.RPMProblem, foreign: true}
}

// InstalledInImages returns how the images that were read spell a package's name, or "" if none has it.
func (e *Engine) InstalledInImages(name string) string {
	for spelled, all := range e.installations {
		if strings.EqualFold(spelled, name) && slices.ContainsFunc(all, func(p installation) bool { return p.Name == spelled }) {
			return spelled
		}
	}
	return ""
}
