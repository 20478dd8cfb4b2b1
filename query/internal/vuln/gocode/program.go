package gocode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
	"github.com/reldex/reldex/query/internal/vuln/redhat"
)

// A ProgramJudge holds Go programs against one vulnerability.
type ProgramJudge struct {
	Targets []Target
	RedHat  redhat.Judges
}

// An Image is what a program was found in. It is zero for a program that stands alone.
type Image struct {
	RPMs      []fact.InstalledRPM
	Platform  redhat.Platform
	IsRedHats bool // OKD's images are not made of RHEL
	// StandsForAllArches is set if it was read for a release of several architectures.
	StandsForAllArches bool
}

// On returns a claim for each of the targets that a program has, or may have.
func (pj ProgramJudge) On(p *fact.Program, in Image) (claims []claim.Claim) {
	blind := claim.Claim{Status: claim.Unknown, Basis: claim.ByBinary, Program: p.Path}
	if p.Problem != "" {
		blind.Why = p.Path + " cannot be read: " + p.Problem
		return []claim.Claim{blind}
	}
	if p.IsOpaque() && slices.ContainsFunc(pj.Targets, func(t Target) bool { return !IsGoItself(t.Path) }) {
		blind.Why = p.Path + " lists neither its modules nor its packages"
		claims = append(claims, blind)
	}
	if in.StandsForAllArches {
		p = new(*p)
		p.Platform, _ = path.Split(p.Platform) // "linux/"
	}
	for _, t := range pj.Targets {
		found := slices.Concat(t.onModule(p), t.onReplacements(p))
		if IsGoItself(t.Path) {
			found = []claim.Claim{pj.onGo(t, p)}
		}
		for _, c := range found {
			if p.RPM != "" {
				c = pj.asPartOfRPM(c, t, p, in)
			}
			c.Basis, c.Package, c.Advisory, c.Program = claim.ByBinary, cmp.Or(c.Package, t.Path), t.Advisory, p.Path
			claims = append(claims, c)
		}
	}
	return claims
}

// presenceInProgram goes by the function table. A function that the compiler has reduced to a constant
// is not there, so the table clears no module of which it has no function at all. m is nil for Go itself.
func (t *Target) presenceInProgram(p *fact.Program, m *fact.Module) presence {
	packages := slices.DeleteFunc(slices.Clone(t.Packages), func(path string) bool { return !t.AffectsOn(path, p.Platform) })
	switch {
	case len(t.Packages) == 0, slices.ContainsFunc(packages, p.Links):
		return linked
	case len(packages) == 0:
		return otherPlatform
	case !p.HasPackages:
		return notShown
	case m == nil:
		return notLinked
	case mayHaveMain(p, m):
		return notShown
	case !m.VendorsAny():
		return maybeInlined
	}
	return notLinked
}

// mayHaveMain reports whether a program's main package may be any of a module's. After
// `go build cmd/x/main.go` a program does not name it, and lists its own module with no version.
func mayHaveMain(p *fact.Program, m *fact.Module) bool {
	return !p.NamesMainPackage() && m.Version == "" && m.ReplacePath == ""
}

func (t *Target) onModule(p *fact.Program) []claim.Claim {
	m := p.Find(t.Path)
	if m == nil {
		return t.onPackagesOfNoModule(p)
	}
	version, whyNone := m.ShippedVersion(), incomparable
	switch {
	case t.Path == p.Module:
		version, whyNone = taggedVersion(p), "is the program's own code, and a commit has no version"
	case m.ReplacePath != "":
		whyNone = whyReplaced(m)
	}
	c := t.onVersion(version, t.presenceInProgram(p, m))
	if version == "" && c.Status == claim.Unknown {
		c.Why = whyNone
	}
	return []claim.Claim{c}
}

// taggedVersion returns a program's own version. Go numbers a fork's commit by whatever tag it finds, so only a tag itself counts.
func taggedVersion(p *fact.Program) string {
	if module.IsPseudoVersion(p.Version) || semver.Build(p.Version) == "+dirty" {
		return ""
	}
	return p.Version
}

// onReplacements finds the target where it stands in for another module, as github.com/moby/moby
// may for github.com/docker/docker. Its packages are then linked under that module's path.
func (t *Target) onReplacements(p *fact.Program) (claims []claim.Claim) {
	for i := range p.Modules {
		m := &p.Modules[i]
		if m.ReplacePath != t.Path || m.Path == t.Path {
			continue
		}
		renamed := *t
		renamed.Packages = nil
		for _, importPath := range t.Packages {
			renamed.Packages = append(renamed.Packages, m.Path+strings.TrimPrefix(importPath, t.Path))
		}
		c := renamed.onVersion(m.ReplaceVersion, renamed.presenceInProgram(p, m))
		c.Package, c.Why = m.Path, "is replaced by "+t.Path+", which "+c.Why
		claims = append(claims, c)
	}
	return claims
}

// onPackagesOfNoModule is for a program that was built in GOPATH mode, and so lists no modules.
func (t *Target) onPackagesOfNoModule(p *fact.Program) []claim.Claim {
	for importPath := range cmp.Or(p.Find(fact.NoModule), new(fact.Module)).Packages() {
		isNamed := slices.Contains(t.Packages, importPath) && t.AffectsOn(importPath, p.Platform)
		isOfWholeModule := len(t.Packages) == 0 && strings.HasPrefix(importPath+"/", t.Path+"/")
		if isNamed || isOfWholeModule {
			return []claim.Claim{{Status: claim.Unknown, Why: "is linked, but the program was built without modules, so its version is not known"}}
		}
	}
	return nil
}

// asPartOfRPM weighs a claim on a program that an RPM installed. Red Hat patches old versions without raising them.
func (pj ProgramJudge) asPartOfRPM(c claim.Claim, t Target, p *fact.Program, in Image) claim.Claim {
	i := slices.IndexFunc(in.RPMs, func(installed fact.InstalledRPM) bool { return installed.Name == p.RPM })
	if i < 0 || c.Status.Clear() || t.Advisory == "" {
		return c
	}
	word, speaks := pj.RedHat.WordOn(in.RPMs[i], in.Platform)
	hasWord := speaks && word.Status != claim.Unknown && in.IsRedHats
	c.VendorMayPatch = !hasWord
	switch {
	case hasWord:
		c.Status, c.Justification, c.Why = word.Status, word.Justification, "came with an RPM: "+sentenceOf(word)
	case t.Path == p.Module && IsNodeProgram(t.Path):
		byRPM := OnNodeRPM(in.RPMs[i].RPM, slices.DeleteFunc(slices.Clone(pj.Targets), func(other Target) bool { return other.Path != t.Path }))
		c.Status, c.Why = byRPM.Status, "came with an RPM: "+sentenceOf(byRPM)
	case c.Status == claim.Affected && !IsGoItself(t.Path):
		c.Status, c.Why = claim.Unknown, "is in range, but came with the RPM "+p.RPM+"; Red Hat patches old versions, and the index has no word from Red Hat on it"
	}
	return c
}

// sentenceOf words a claim on an RPM, whose reason may or may not name the package.
func sentenceOf(c claim.Claim) string {
	if c.Basis == claim.ByVendor {
		return c.Why
	}
	return c.Package + " " + c.Version + " " + c.Why
}
