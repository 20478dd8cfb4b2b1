package redhat

import (
	"cmp"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// Judges has a judge for each of a vulnerability's CVEs.
type Judges []*Judge

// NewJudges returns the judges of some CVEs. They order versions with compare.
func NewJudges(flaws []*fact.Flaw, compare func(a, b string) int) (judges Judges) {
	for _, flaw := range flaws {
		judges = append(judges, NewJudge(flaw, compare))
	}
	return judges
}

// WordOn returns the worst of what Red Hat says of a package, if it speaks of it for every CVE.
func (judges Judges) WordOn(p fact.InstalledRPM, on Platform) (_ claim.Claim, speaks bool) {
	var claims []claim.Claim
	for _, judge := range judges {
		c, concerned := judge.On(p.RPM, on)
		// Red Hat may name only the source. Its fix is then not taken to clear, as a package may be numbered apart.
		if !concerned && p.Source != "" && len(judge.subjectOf(p.Name).statements) == 0 {
			c, concerned = judge.On(fact.RPM{Name: p.Source, Version: p.Version}, on)
			c.Package, concerned = p.Name, concerned && c.Status != claim.Fixed
		}
		if !concerned {
			return claim.Claim{}, false
		}
		claims = append(claims, c)
	}
	return *cmp.Or(claim.Worst(claims), new(claim.Claim)), len(claims) > 0
}
