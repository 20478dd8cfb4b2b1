package redhat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/rpm"
	"github.com/reldex/reldex/query/internal/vuln/claim"
)

// StatementClaim is the claim of a statement about every build of a package or an image.
func StatementClaim(s *fact.FlawStatement, subject string) claim.Claim {
	c := claim.Claim{Status: statusOf(s.Status), Basis: claim.ByVendor, Justification: s.Justification}
	subject += " of " + ProductName(s.Product)
	switch s.Status {
	case fact.VendorAffected:
		c.Why = "Red Hat says that " + subject + " is affected, and names no fix"
	case fact.VendorNotAffected:
		c.Why = "Red Hat says that " + subject + " is not affected"
		if s.Justification != "" {
			c.Why += ": " + strings.ReplaceAll(s.Justification, "_", " ")
		}
	case fact.VendorFixed:
		c.Why = "Red Hat says that " + subject + " is fixed, but not in which build"
	default:
		c.Why = "Red Hat is still investigating " + subject
	}
	return c
}

func statusOf(status fact.VendorStatus) claim.Status {
	switch status {
	case fact.VendorAffected:
		return claim.Affected
	case fact.VendorNotAffected:
		return claim.NotAffected
	}
	return claim.Unknown
}

// Deciding returns the worst of some statements that name no fix. One on a whole major
// version yields to one on a minor of it, and one on a minor to one on a later minor.
func Deciding(statements []*fact.FlawStatement) (worst *fact.FlawStatement) {
	for _, s := range statements {
		yields := slices.ContainsFunc(statements, func(other *fact.FlawStatement) bool {
			return other.Product.Family() == s.Product.Family() && other.Product.Minor > s.Product.Minor
		})
		if yields {
			continue
		}
		if worst == nil || statusOf(s.Status).Compare(statusOf(worst.Status)) < 0 {
			worst = s
		} else if s.Status == worst.Status && s.OfSource {
			worst = s // it names the package
		}
	}
	return worst
}

// Predates reports whether a statement on all of OpenShift 4 is from before work on a stream began.
// Red Hat assesses a flaw when it becomes public, and does not come back to it for each new stream.
func Predates(flaw *fact.Flaw, s *fact.FlawStatement, stream fact.Product) bool {
	const monthsOfDevelopment = 6
	isOfAllStreams := s.Product.OpenShift && s.Product.Minor == fact.AnyMinor
	return isOfAllStreams && !flaw.Published.IsZero() && flaw.Published.AddDate(0, monthsOfDevelopment, 0).Before(rpm.ReleaseDate(stream))
}

// ProductName returns a name such as "RHEL 9.4" or "OpenShift 4".
func ProductName(p fact.Product) string {
	name := "RHEL " + strconv.Itoa(p.Major)
	if p.OpenShift {
		name = "OpenShift " + strconv.Itoa(p.Major)
	}
	if p.Minor < 0 {
		return name
	}
	return name + "." + strconv.Itoa(p.Minor)
}
