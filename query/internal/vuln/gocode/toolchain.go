package gocode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

var goVersion = regexp.MustCompile(`^(?:go|v)?(1\.\d+)(\.\d+)?(?:-?(rc|beta)\.?(\d+))?(?:$|[ +-])`)

// SemverOfGo returns a version of Go as advisories write it, or "". Scanners have
// go1.20, v1.21.0-rc.2 or "1.21.13 (Red Hat 1.21.13-3.el9_4) X:strictfipsruntime".
func SemverOfGo(version string) string {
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

// redHatsGo finds the RPM's version in "go1.22.7 (Red Hat 1.22.7-1.el9_5) X:strictfipsruntime".
var redHatsGo = regexp.MustCompile(`\(Red Hat ([^\s)]+)\)`)

// onGo judges the Go that built a program.
func (pj ProgramJudge) onGo(t Target, p *fact.Program) claim.Claim {
	version := SemverOfGo(p.GoVersion)
	c := t.onVersion(version, t.presenceOfGoIn(p))
	// Only Red Hat's Go has the experiment strictfipsruntime.
	c.VendorMayPatch = strings.Contains(p.GoVersion, "Red Hat") || strings.Contains(p.GoVersion, "strictfipsruntime")
	if !c.VendorMayPatch || c.Status.Clear() || t.Advisory == "" {
		return c
	}
	var word claim.Claim
	if build := redHatsGo.FindStringSubmatch(p.GoVersion); build != nil {
		word, _ = pj.RedHat.WordOn(fact.InstalledRPM{RPM: fact.RPM{Name: "golang", Version: build[1]}}, redhat.Platform{})
	}
	// Each minor of Go is patched by itself, so a higher one need not have the fix.
	isOfOwnMinor := semver.MajorMinor(SemverOfGo(word.FixedVersion)) == semver.MajorMinor(version)
	switch {
	case word.Status == claim.NotAffected, word.Status == claim.Fixed && isOfOwnMinor:
		c.Status, c.Justification, c.Why = word.Status, word.Justification, "is in range, but is Red Hat's Go: "+sentenceOf(word)
	case word.Status == claim.Affected && isOfOwnMinor:
		c.VendorMayPatch, c.Why = false, c.Why+"; "+sentenceOf(word)
	default:
		c.Why += "; nothing shows that Red Hat's Go is patched"
	}
	return c
}

func (t *Target) presenceOfGoIn(p *fact.Program) presence {
	isTool := p.Module == "cmd" || strings.HasPrefix(p.Package, "cmd/")
	writesCode := func(path string) bool { return strings.HasPrefix(path, "cmd/compile") }
	switch {
	case t.Path != "toolchain", isTool:
		return t.presenceInProgram(p, nil)
	case len(t.Packages) == 0, slices.ContainsFunc(t.Packages, writesCode):
		return maybeMiscompiled
	}
	return onlyBuiltWith
}

// OnScannersGo holds the version of Go that a scanner saw against the targets. It returns nil if none is Go itself.
func OnScannersGo(targets []Target, name, version string) *claim.Claim {
	var claims []claim.Claim
	for _, t := range targets {
		if !IsGoItself(t.Path) {
			continue
		}
		c := claim.Claim{Status: claim.Unknown, Basis: claim.ByVersion, Package: name, Version: version, Advisory: t.Advisory}
		switch inRange, fixedIn := t.Covers(SemverOfGo(version)); {
		case version == "":
			c.Why = "is part of Go itself, and the report does not say which Go built the image"
		case SemverOfGo(version) == "":
			c.Why = "is no version of Go that can be compared"
		case t.Vague || len(t.Ranges) == 0:
			c.Why = noUsableRange
		case inRange:
			c.Status, c.FixedVersion = claim.Affected, fixedIn
			c.Why = "is in range, by the scanner's version; whether its code is reached, or Red Hat's Go is patched, is not known"
		default:
			c.Status, c.FixedVersion, c.Why = claim.Fixed, fixedIn, "is outside the advisory's ranges, by the scanner's version"
		}
		claims = append(claims, c)
	}
	return claim.Worst(claims)
}
