package vuln

import (
	"slices"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/index/release"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// shippedWith returns the word of the errata of a release and of those before it in its stream,
// on the packages that they fixed. It stands where no list shows those packages.
func shippedWith(flaw *fact.Flaw, version string, isListed bool) (claims []Claim) {
	for i := range flaw.Statements {
		s := &flaw.Statements[i]
		if s.Package == "" || !follows(version, s.Release) || hasClaimOn(claims, s.Package) {
			continue
		}
		why := "Red Hat fixed " + s.Package + " in " + s.Release + " (" + s.Erratum + ")"
		if isListed {
			why += "; the operating system does not have that package"
		}
		claims = append(claims, Claim{Status: Fixed, Basis: ByVendor, Advisory: s.Erratum, Package: s.Package, FixedVersion: s.Version, RPM: true, Why: why})
	}
	return claims
}

func hasClaimOn(claims []Claim, name string) bool {
	return slices.ContainsFunc(claims, func(c Claim) bool { return c.Package == name })
}

// withoutList returns what can be said of a system that no list settles, beyond the packages
// that its stream's errata shipped. It is unknown only for a package that a node may have, and
// that may be affected: a flaw of Go names dozens of others, such as grafana.
func withoutList(flaw *fact.Flaw, stream release.Stream, shipped []Claim, hasNeighbour bool) (claims []Claim) {
	for i := range flaw.Statements {
		s := &flaw.Statements[i]
		if !s.OnNodes || !mayRunOn(s.Product, stream) || hasClaimOn(shipped, s.Package) {
			continue
		}
		if s.Status != fact.VendorNotAffected {
			return []Claim{noList}
		}
		isCertain := s.Product == nodesRHEL(stream) || isOfStream(s.Product, stream)
		if isCertain && s.OfSource && !hasClaimOn(claims, s.Package) {
			claim := redhat.StatementClaim(s, s.Package)
			claim.Package, claim.RPM = s.Package, true
			claims = append(claims, claim)
		}
	}
	if hasNeighbour && len(shipped) == 0 {
		return []Claim{noList} // the neighbours' lists have a package that is concerned, and differ on it
	}
	return claims
}

// nodesRHEL returns the RHEL that a stream's operating system is made of.
func nodesRHEL(stream release.Stream) fact.Product {
	if stream.Major == 4 && stream.Minor < 13 {
		return fact.Product{Major: 8, Minor: fact.AnyMinor}
	}
	return fact.Product{Major: 9, Minor: fact.AnyMinor}
}

// mayRunOn rules out only an earlier RHEL, for a stream may offer the next one besides its own.
func mayRunOn(p fact.Product, stream release.Stream) bool {
	return p.OpenShift || p.Major >= nodesRHEL(stream).Major
}
