package vuln

import (
	"maps"
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// claimNodePrograms holds the operating system's programs against their modules' advisories, where Red Hat is silent on them.
func (j *Judgement) claimNodePrograms(targets []gocode.Target) error {
	byRPM := gocode.ByNodeRPM(targets)
	if len(byRPM) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(byRPM))
	lists := &claimsOfLists{j: j, names: names, judge: func(p fact.RPM, _ redhat.Platform) (Claim, bool) { return gocode.OnNodeRPM(p, byRPM[p.Name]), true }}
	isOnProgram := func(c Claim) bool { return slices.Contains(names, c.Package) }
	systems, err := j.systemsWith(names)
	for _, s := range systems {
		// That Red Hat speaks only of other streams is no word on this one.
		j.retract(s.image, s.release, func(c Claim) bool { return isOnProgram(c) && c.Status == Unknown && c.Basis == ByVersion })
		if slices.ContainsFunc(j.versionClaims(s.image, s.release), isOnProgram) {
			continue
		}
		claims, settled := lists.in(s)
		if !settled {
			claims = j.note(noList)
		}
		j.claim(ByVersion, []string{s.image}, []int{s.release}, claims)
	}
	return err
}
