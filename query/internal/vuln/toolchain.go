package vuln

import (
	"cmp"
	"regexp"
	"slices"
)

var goVersion = regexp.MustCompile(`^(?:go|v)?(1\.\d+)(\.\d+)?(?:-?(rc|beta)\.?(\d+))?(?:$|[ +-])`)

// semverOfGo returns a version of Go as advisories write it, or "". Scanners have
// go1.20, v1.21.0-rc.2 or "1.21.13 (Red Hat 1.21.13-3.el9_4) X:strictfipsruntime".
func semverOfGo(version string) string {
	parts := goVersion.FindStringSubmatch(version)
	if parts == nil {
		return ""
	}
	version = "v" + parts[1] + cmp.Or(parts[2], ".0")
	if parts[3] != "" {
		version += "-" + parts[3] + "." + parts[4]
	}
	return version
}

// claimOnToolchain holds the version of Go that built a program against the advisories.
func claimOnToolchain(v *Vulnerability, name, version string) Claim {
	var claims []Claim
	for _, t := range targetsOf(v) {
		if !isGoItself(t.Path) {
			continue
		}
		c := Claim{Status: Unknown, Basis: ByVersion, Package: name, Version: version, Advisory: t.advisory}
		switch inRange, fixedIn := t.covers(semverOfGo(version)); {
		case version == "":
			c.Why = "is part of Go itself, and the report does not say which Go built the image"
		case semverOfGo(version) == "":
			c.Why = "is no version of Go that can be compared"
		case t.Vague || len(t.Ranges) == 0:
			c.Why = "cannot be judged, for the advisory gives no usable range"
		case inRange:
			c.Status, c.FixedVersion = Affected, fixedIn
			c.Why = "is in range, by the scanner's version; whether its code is reached, or Red Hat's Go is patched, is not known"
		default:
			c.Status, c.FixedVersion, c.Why = Fixed, fixedIn, "is outside the advisory's ranges, by the scanner's version"
		}
		claims = append(claims, c)
	}
	if len(claims) == 0 {
		return noEvidence("the index has no advisory that ties it to Go itself")
	}
	return slices.MinFunc(claims, worseFirst)
}
