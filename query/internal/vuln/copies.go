package vuln

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/reldex/reldex/index/fact"
	"github.com/reldex/reldex/query/internal/vuln/claim"
	"github.com/reldex/reldex/query/internal/vuln/gocode"
)

// A ProgramFinding is the worst that is known of one vulnerability in a program.
type ProgramFinding struct {
	*Vulnerability
	Finding
}

// JudgeProgram holds a program that is in no image against every advisory, in the order of their ids.
func (e *Engine) JudgeProgram(p *fact.Program) (findings []ProgramFinding, err error) {
	advisories, err := e.ix.Advisories("")
	if err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, a := range advisories {
		claims := e.claimsOnCopy(&Vulnerability{Advisories: []fact.Advisory{a}}, p, gocode.Image{})
		if slices.ContainsFunc(claims, func(c Claim) bool { return !c.IsBlindSpot() }) {
			for _, id := range listedIDs(a) {
				ids[id] = true
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		v, err := Find(e.ix, id)
		if err != nil {
			return nil, err
		}
		if claims := e.claimsOnCopy(v, p, gocode.Image{}); len(claims) > 0 {
			slices.SortStableFunc(claims, claim.WorseFirst)
			findings = append(findings, ProgramFinding{v, Finding{Claim: claims[0], Others: claims[1:]}})
		}
	}
	return findings, nil
}

func (e *Engine) claimsOnCopy(v *Vulnerability, p *fact.Program, in gocode.Image) []Claim {
	return e.programJudge(v.targets(), v.Flaws).On(p, in)
}

// A Copy is one release's build of a program.
type Copy struct {
	Release int
	Image   string
	// Program is nil if the image was not read, and is only built from the program's repository.
	Program *fact.Program
	// IsSame is set if it is the same build as the program or, if it was not read, from the same commit.
	IsSame bool

	in  *build // if it was read
	pin pin    // if it was not
}

// CopiesOf finds a program in the judged releases. It returns one copy for each that has any, in their order.
func (e *Engine) CopiesOf(p *fact.Program) (copies []Copy) {
	pins := e.pinsOfProgram(p)
	for _, release := range slices.Sorted(slices.Values(e.releases)) {
		if found, ok := e.readCopy(p, release); ok {
			copies = append(copies, found)
			continue
		}
		for _, pin := range pins {
			image := slices.MinFunc(pin.Images, shorterFirst) // cli, and not cli-artifacts
			if slices.Contains(pin.Releases, release) && e.isUnread(image, release) {
				copies = append(copies, Copy{Release: release, Image: image, pin: pin, IsSame: p.Commit != "" && strings.HasPrefix(pin.Commit, p.Commit)})
				break
			}
		}
	}
	return copies
}

func shorterFirst(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// pinsOfProgram returns the pins of the repository that has the program's commit, or else its module's name.
func (e *Engine) pinsOfProgram(p *fact.Program) []pin {
	repo, _, _ := module.SplitPathVersion(p.Module)
	if i := slices.IndexFunc(e.pins, func(at pin) bool { return p.Commit != "" && strings.HasPrefix(at.Commit, p.Commit) }); i >= 0 {
		repo = e.pins[i].repo
	}
	return slices.DeleteFunc(slices.Clone(e.pins), func(at pin) bool { return at.repo == "" || !strings.EqualFold(at.repo, repo) })
}

// readCopy prefers the same build to another, and the image that builds the program to one that takes it.
func (e *Engine) readCopy(p *fact.Program, release int) (best Copy, found bool) {
	if e.read[release] == nil {
		return best, false
	}
	bestRank := 0
	for _, image := range slices.SortedFunc(maps.Keys(e.read[release].builds), shorterFirst) {
		b := e.read[release].builds[image]
		for i := range b.Programs {
			candidate := Copy{Release: release, Image: image, Program: &b.Programs[i], IsSame: isSameBuild(p, &b.Programs[i]), in: b}
			rank := 1
			if candidate.IsSame {
				rank += 2
			}
			if !b.foreign[i] {
				rank++
			}
			if rank > bestRank && isSameProgram(p, candidate.Program) {
				best, bestRank = candidate, rank
			}
		}
	}
	return best, bestRank > 0
}

func isSameProgram(a, b *fact.Program) bool {
	sameName := a.NamesMainPackage() || path.Base(a.Path) == path.Base(b.Path)
	samePlatform := a.Platform == b.Platform || a.Platform == "" || b.Platform == ""
	return b.Problem == "" && a.Package == b.Package && sameName && samePlatform
}

func isSameBuild(a, b *fact.Program) bool {
	return a.GoVersion == b.GoVersion && a.Commit == b.Commit && a.Version == b.Version && slices.Equal(a.Modules, b.Modules)
}

// LaterCopies returns those copies of stable releases that would be an update to a program. They follow
// the first release that has it. If none has, they are those whose modules and Go are not older.
func (e *Engine) LaterCopies(p *fact.Program, copies []Copy) (later []Copy, err error) {
	origin := slices.IndexFunc(copies, func(c Copy) bool { return c.IsSame })
	var ahead []int
	if origin >= 0 {
		for _, t := range e.fixes.Tracks.Ahead(copies[origin].Release) {
			ahead = append(ahead, t.After(copies[origin].Release)...)
		}
	}
	for _, c := range copies {
		isLater := slices.Contains(ahead, c.Release)
		if origin < 0 {
			if isLater, err = e.isNoOlder(c, p); err != nil {
				return nil, err
			}
		}
		if isLater && e.ix.Releases()[c.Release].Stable() {
			later = append(later, c)
		}
	}
	return later, nil
}

// isNoOlder goes by the majority of the versions that a copy shares with a program. An old
// copy would otherwise seem the best, for it has not yet taken up the flawed modules.
func (e *Engine) isNoOlder(c Copy, p *fact.Program) (bool, error) {
	var modules []fact.Module
	compared, balance := 0, 0
	compare := func(theirs, own string) {
		if semver.IsValid(theirs) && semver.IsValid(own) {
			compared, balance = compared+1, balance+semver.Compare(theirs, own)
		}
	}
	if c.Program != nil {
		modules = c.Program.Modules
		compare(gocode.SemverOfGo(c.Program.GoVersion), gocode.SemverOfGo(p.GoVersion))
	} else if list, err := e.ix.Modules(c.pin.repo, c.pin.Commit); err != nil {
		return false, err
	} else if list != nil {
		for _, main := range list.MainsOf(c.Image) {
			modules = append(modules, main.Modules...)
		}
	}
	for _, m := range modules {
		if own := p.Find(m.Path); own != nil {
			compare(m.ShippedVersion(), own.ShippedVersion())
		}
	}
	return compared > 0 && balance >= 0, nil
}

// ClearCopies says of each copy whether it is known to be clear of a vulnerability. One that was
// not read goes by its image's source, which cannot clear it of a flaw in Go itself.
func (e *Engine) ClearCopies(v *Vulnerability, copies []Copy) ([]bool, error) {
	isOpen := func(c Claim) bool { return !c.Status.Clear() }
	unread := map[string]bool{}
	isClear := make([]bool, len(copies))
	for i, c := range copies {
		if c.Program == nil {
			unread[c.Image] = true
		} else {
			isClear[i] = !slices.ContainsFunc(e.claimsOnCopy(v, c.Program, c.in.host), isOpen)
		}
	}
	if len(unread) == 0 || slices.ContainsFunc(v.targets(), func(t gocode.Target) bool { return gocode.IsGoItself(t.Path) }) {
		return isClear, nil
	}
	j := e.newJudgement(func(image string) bool { return unread[image] })
	if err := j.claimVersions(v.targets()); err != nil {
		return nil, err
	}
	for i, c := range copies {
		if c.Program == nil {
			isClear[i] = !slices.ContainsFunc(j.versionClaims(c.Image, c.Release), isOpen)
		}
	}
	return isClear, nil
}
