package vuln

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index"
)

// A programJudge holds Go programs against one vulnerability.
type programJudge struct {
	targets []target
	redHat  rpmJudges
}

func (pj programJudge) claimsOn(b *build) (claims []Claim) {
	for i := range b.Programs {
		for _, c := range pj.claimsOnProgram(&b.Programs[i], b) {
			c.foreign = b.foreign[i]
			claims = append(claims, c)
		}
	}
	return claims
}

func (pj programJudge) claimsOnProgram(p *index.Program, in *build) (claims []Claim) {
	if p.Problem != "" {
		return []Claim{{Status: Unknown, Basis: ByBinary, Program: p.Path, Why: p.Path + " cannot be read: " + p.Problem}}
	}
	if p.IsOpaque() && slices.ContainsFunc(pj.targets, func(t target) bool { return !isGoItself(t.Path) }) {
		claims = append(claims, Claim{Status: Unknown, Basis: ByBinary, Program: p.Path, Why: p.Path + " lists neither its modules nor its packages"})
	}
	for _, t := range pj.targets {
		c, concerned := t.claimOnModuleIn(p)
		if isGoItself(t.Path) {
			c, concerned = pj.claimOnGo(t, p), true
		}
		if concerned && p.RPM != "" {
			c = pj.asPartOfRPM(c, t, p, in)
		}
		if concerned {
			c.Basis, c.Package, c.Advisory, c.Program = ByBinary, t.Path, t.advisory, p.Path
			claims = append(claims, c)
		}
	}
	return claims
}

// linkage is how much of a target a program has.
type linkage int

const (
	linked        linkage = iota
	notLinked             // none of the target's packages has code in the program
	otherPlatform         // the flaw is only on another system or architecture
	notShown              // the program has no table of its functions that can be read
	maybeInlined          // the table has no function of the module at all
)

// linkageIn goes by the function table. A function that the compiler has reduced to a constant
// is not there, so the table clears no module of which it has no function at all.
func (t *target) linkageIn(p *index.Program, m *index.Module) linkage {
	packages := slices.DeleteFunc(slices.Clone(t.Packages), func(path string) bool { return !t.AffectsOn(path, p.Platform) })
	switch {
	case len(t.Packages) == 0, slices.ContainsFunc(packages, p.Links):
		return linked
	case len(packages) == 0:
		return otherPlatform
	case !p.HasPackages:
		return notShown
	case m != nil && !m.VendorsAny():
		return maybeInlined
	}
	return notLinked
}

func (t *target) claimOnModuleIn(p *index.Program) (c Claim, concerned bool) {
	m := p.Find(t.Path)
	if m == nil {
		return t.claimWithoutModule(p)
	}
	if t.Path != p.Module {
		c = t.claimOnVersion(m.ShippedVersion(), t.linkageIn(p, m))
		if m.ShippedVersion() == "" && m.ReplacePath != "" && c.Status == Unknown {
			c.Why = "is replaced by " + strings.TrimSpace(m.ReplacePath+" "+m.ReplaceVersion) + ", whose version says nothing of the original's"
		}
		return c, true
	}
	// Go numbers a fork's commit by whatever tag it finds, so only a tag itself is a version.
	version := p.Version
	if module.IsPseudoVersion(version) || semver.Build(version) == "+dirty" {
		version = ""
	}
	if c = t.claimOnVersion(version, t.linkageIn(p, m)); version == "" && c.Status == Unknown {
		c.Why = "is the program's own code, and a commit has no version"
	}
	return c, true
}

// claimWithoutModule is for a program that was built in GOPATH mode, and so lists no modules.
func (t *target) claimWithoutModule(p *index.Program) (c Claim, concerned bool) {
	c = Claim{Status: Unknown, Why: "is linked, but the program was built without modules, so its version is not known"}
	if len(t.Packages) > 0 {
		return c, slices.ContainsFunc(t.Packages, func(path string) bool {
			return p.ModuleOf(path) == index.NoModule && p.Links(path) && t.AffectsOn(path, p.Platform)
		})
	}
	for path := range cmp.Or(p.Find(index.NoModule), new(index.Module)).Packages() {
		if path == t.Path || strings.HasPrefix(path, t.Path+"/") {
			return c, true
		}
	}
	return c, false
}

// claimOnVersion judges a version, which may be empty, of something that a program has.
func (t *target) claimOnVersion(version string, link linkage) Claim {
	c := Claim{Status: Unknown, Version: version}
	standing := misnumbered
	if semver.IsValid(version) {
		standing, c.FixedVersion = t.standingOf(version)
	}
	switch {
	case t.advisory == "" && standing == inRange:
		c.Status, c.Why = Affected, "is older"
	case t.advisory == "" && standing != misnumbered:
		c.Status, c.Why = Fixed, "is that version or a later one"
	case standing == pastFix:
		c.Status, c.Why = Fixed, "is outside the advisory's ranges"
	case standing == beforeFlaw:
		c.Status, c.Why = NotAffected, "is from before the flaw came in"
	case link == notLinked:
		c.Status, c.Why = NotAffected, "has none of the advisory's packages linked"
	case link == otherPlatform:
		c.Status, c.Why = NotAffected, "is flawed only on other platforms"
	case !semver.IsValid(version):
		c.Why = "has no version that can be compared"
	case standing == misnumbered:
		c.Why = misnumberedReason
	case t.Vague:
		c.Why = "cannot be judged, for the advisory gives no usable range"
	case len(t.Packages) == 0:
		c.Status, c.WholeModule = Affected, true
		c.Why = "is in range; the advisory names no package, so whether the flawed code is there is not known"
	case link == maybeInlined:
		c.Why = "is in range; none of its functions is left in the program, but the compiler may have inlined them beyond trace"
	case link == notShown:
		c.Status, c.Why = Affected, "is in range; the program does not show which of its packages are linked"
	default:
		c.Status, c.Why = Affected, "is in range, and an affected package is linked; whether its code is reached is not known"
	}
	return c
}

// redHatsGo finds the RPM's version in "go1.22.7 (Red Hat 1.22.7-1.el9_5) X:strictfipsruntime".
var redHatsGo = regexp.MustCompile(`\(Red Hat ([^\s)]+)\)`)

func (pj programJudge) claimOnGo(t target, p *index.Program) Claim {
	version := semverOfGo(p.GoVersion)
	c := t.claimOnVersion(version, t.linkageIn(p, nil))
	if t.Path == "toolchain" && p.Module != "cmd" && !strings.HasPrefix(p.Package, "cmd/") {
		c = t.claimOnTools(c)
	}
	// Only Red Hat's Go has the experiment strictfipsruntime.
	c.vendorMayPatch = strings.Contains(p.GoVersion, "Red Hat") || strings.Contains(p.GoVersion, "strictfipsruntime")
	if !c.vendorMayPatch || c.Status.Clear() || t.advisory == "" {
		return c
	}
	if build := redHatsGo.FindStringSubmatch(p.GoVersion); build != nil {
		word, speaks := pj.redHat.wordOn(index.InstalledRPM{RPM: index.RPM{Name: "golang", Version: build[1]}}, Platform{})
		// Each minor of Go is patched by itself, so a higher one need not have the fix.
		isOwnFix := word.Status == Fixed && semver.MajorMinor(semverOfGo(word.FixedVersion)) == semver.MajorMinor(version)
		if speaks && (isOwnFix || word.Status == NotAffected) {
			c.Status, c.Justification, c.Why = word.Status, word.Justification, "is in range, but is Red Hat's Go: "+word.sentence()
			return c
		}
	}
	c.Why += "; nothing shows that Red Hat's Go is patched"
	return c
}

// claimOnTools is for a flaw of Go's tools, in a program that was only built with them.
func (t *target) claimOnTools(c Claim) Claim {
	mayMiscompile := len(t.Packages) == 0 || slices.ContainsFunc(t.Packages, func(path string) bool { return strings.HasPrefix(path, "cmd/compile") })
	switch standing, _ := t.standingOf(c.Version); {
	case c.Version == "", standing == pastFix, standing == beforeFlaw, t.advisory == "":
	case mayMiscompile:
		c.Status, c.WholeModule, c.Why = Unknown, false, "is in range; the flaw is in Go's tools, which may have left it in what they built"
	default:
		c.Status, c.Why = NotAffected, "is in range, but the flaw is in Go's tools, and not in what they build"
	}
	return c
}

// asPartOfRPM weighs a claim on a program that an RPM installed. Red Hat patches old versions without raising them.
func (pj programJudge) asPartOfRPM(c Claim, t target, p *index.Program, in *build) Claim {
	i := slices.IndexFunc(in.RPMs, func(installed index.InstalledRPM) bool { return installed.Name == p.RPM })
	if i < 0 || c.Status.Clear() || t.advisory == "" {
		return c
	}
	c.vendorMayPatch = true
	word, speaks := pj.redHat.wordOn(in.RPMs[i], in.platform)
	switch {
	case speaks && word.Status != Unknown && in.stream.Product == "ocp":
		c.Status, c.Justification, c.Why = word.Status, word.Justification, "came with an RPM: "+word.sentence()
	case t.Path == p.Module && isNodeProgram(t.Path):
		byRPM := claimOnProgram(in.RPMs[i].RPM, pj.targetsOf(t.Path))
		c.Status, c.Why = byRPM.Status, "came with an RPM: "+byRPM.sentence()
	case c.Status == Affected && !isGoItself(t.Path):
		c.Status, c.Why = Unknown, "is in range, but came with the RPM "+p.RPM+"; Red Hat patches old versions, and the index has no word from Red Hat on it"
	}
	return c
}

func (pj programJudge) targetsOf(path string) []target {
	return slices.DeleteFunc(slices.Clone(pj.targets), func(t target) bool { return t.Path != path })
}

// sentence words a claim on an RPM, whose reason may or may not name the package.
func (c Claim) sentence() string {
	if c.Basis == ByVendor {
		return c.Why
	}
	return c.Package + " " + c.Version + " " + c.Why
}
