// Package gocode holds Go code against an advisory: a module in a repository's source, a
// program that was read, or one that the operating system ships as an RPM.
package gocode

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
)

// A Target is the versions and packages of one module that are asked about.
type Target struct {
	fact.AffectedModule
	Advisory string // empty if the question is only which version ships
	year     int    // in which the flaw was made known, or 0
}

// TargetsOf returns the modules of some advisories. GitHub's entries may name a package
// instead, which then stands for each module that could hold it.
func TargetsOf(advisories []fact.Advisory) (targets []Target) {
	for _, a := range advisories {
		for _, m := range a.Modules {
			targets = append(targets, Target{m, a.ID, yearOf(a)})
			if _, major, _ := module.SplitPathVersion(m.Path); strings.HasPrefix(a.ID, "GO-") || major != "" {
				continue
			}
			for _, above := range ModulesAbove(m.Path)[1:] {
				holder := fact.AffectedModule{Path: above, Ranges: m.Ranges, Vague: m.Vague, Packages: []string{m.Path}}
				targets = append(targets, Target{holder, a.ID, yearOf(a)})
			}
		}
	}
	return targets
}

// yearOf returns the earliest year in an advisory's ids, as in CVE-2024-24786, or else that of its date.
func yearOf(a fact.Advisory) int {
	var years []int
	for _, id := range append([]string{a.ID}, a.Aliases...) {
		if parts := strings.Split(id, "-"); len(parts) == 3 {
			if year, err := strconv.Atoi(parts[1]); err == nil {
				years = append(years, year)
			}
		}
	}
	if len(years) == 0 {
		return a.Published.Year()
	}
	return slices.Min(years)
}

// A standing is where a version lies among an advisory's ranges.
type standing int

const (
	inRange standing = iota
	beforeFlaw
	pastFix
	// A misnumbered version sorts outside the ranges, but its number is not to be trusted.
	misnumbered
)

// standingOf places a version. It also returns the fix: the end of the version's range, or else
// of the last range before it. If the advisory has no ranges, every version is in range.
func (t *Target) standingOf(version string) (_ standing, fixedIn string) {
	if len(t.Ranges) == 0 {
		return inRange, ""
	}
	found := beforeFlaw
	for _, r := range t.Ranges {
		switch {
		case r.Fixed != "" && semver.Compare(version, r.Fixed) >= 0:
			found, fixedIn = pastFix, r.Fixed
		case r.LastAffected != "" && semver.Compare(version, r.LastAffected) > 0:
			found = pastFix
		case r.Introduced == "" || semver.Compare(version, r.Introduced) >= 0:
			return inRange, r.Fixed
		}
	}
	switch {
	case found == pastFix && t.predates(version, fixedIn), found == beforeFlaw && t.isLateAndUntagged(version):
		return misnumbered, fixedIn
	}
	return found, fixedIn
}

// Covers reports whether a version is in one of the ranges, and returns the fix that is nearest.
func (t *Target) Covers(version string) (_ bool, fixedIn string) {
	found, fixedIn := t.standingOf(version)
	return found == inRange && len(t.Ranges) > 0, fixedIn
}

// predates reports whether a version may be older than a fix that it sorts above. That happens
// where a module has started its numbers again: Prometheus went from v2.5.0+incompatible
// to v0.35.0, and Go calls its commits in between v1.8.2-0.DATE-HASH.
func (t *Target) predates(version, fix string) bool {
	isRenumbered := semver.Major(fix) == "v0" && semver.Major(version) != "v0"
	committed, err := module.PseudoVersionTime(version)
	if isTag := err != nil; isTag {
		return isRenumbered && semver.Build(version) == "+incompatible"
	}
	if fixed, err := module.PseudoVersionTime(fix); err == nil {
		return committed.Before(fixed)
	}
	return isRenumbered && committed.Year() <= t.year
}

// isLateAndUntagged reports whether a version is v0.0.0-DATE-HASH, which sorts below every tag
// however new it is, and is too new to be surely from before the flaw.
func (t *Target) isLateAndUntagged(version string) bool {
	committed, err := module.PseudoVersionTime(version)
	if err != nil || !strings.HasPrefix(version, "v0.0.0-") {
		return false
	}
	startsAtTag := !module.IsPseudoVersion(t.Ranges[0].Introduced)
	return startsAtTag && committed.Year() >= t.year
}

// Fixes lists the versions that end a range.
func (t *Target) Fixes() string {
	var versions []string
	for _, r := range t.Ranges {
		if r.Fixed != "" {
			versions = append(versions, r.Fixed)
		}
	}
	return strings.Join(versions, ", ")
}

// IsGoItself reports whether an advisory's module is Go's library or its tools.
func IsGoItself(path string) bool { return path == "stdlib" || path == "toolchain" }

// ModulesAbove returns an import path, and the paths of the modules that could hold it.
func ModulesAbove(path string) []string {
	paths := []string{path}
	for strings.Count(path, "/") > 2 {
		path = path[:strings.LastIndexByte(path, '/')]
		paths = append(paths, path)
	}
	return paths
}
