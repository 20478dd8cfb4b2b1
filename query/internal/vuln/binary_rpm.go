package vuln

import (
	"maps"
	"slices"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// An installation is one RPM in one build.
type installation struct {
	*fact.InstalledRPM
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

// claimImageRPMs holds the packages inside the images against what Red Hat says of a CVE, as [Judgement.claimRPMs] does the node's.
func (j *Judgement) claimImageRPMs(flaw *fact.Flaw) {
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
	redHat := redhat.NewJudges([]*fact.Flaw{flaw}, j.compareRPMs)
	j.claimInstalled(slices.Sorted(maps.Keys(names)), func(p installation) (Claim, bool) {
		c, speaks := redHat.WordOn(*p.InstalledRPM, p.in.host.Platform)
		return c, speaks && p.in.host.IsRedHats
	})
}

// claimInstalled judges the RPMs with some names, or from sources with those names, in every build.
func (j *Judgement) claimInstalled(names []string, judge func(installation) (Claim, bool)) {
	byBuild := map[*build][]Claim{}
	for _, name := range names {
		for _, p := range j.installations[name] {
			c, concerned := judge(p)
			if c.Foreign = true; c.Basis == ByVersion {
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
	return Claim{Status: Unknown, Basis: ByBinary, RPM: true, Why: "its RPMs are not known: " + b.RPMProblem, Foreign: true}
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
